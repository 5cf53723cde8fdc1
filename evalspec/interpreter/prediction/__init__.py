"""Apply a spec's winner to new rows."""
