"""Arguments and exit status. The only code that prints."""
