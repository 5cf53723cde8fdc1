"""Compare two saved reports."""
