"""Sets of rows, and their division into parts and folds. Nothing here knows a model."""
