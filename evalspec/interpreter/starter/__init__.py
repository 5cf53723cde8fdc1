"""Write a first spec for a table."""
