"""What was found, as frozen values."""
