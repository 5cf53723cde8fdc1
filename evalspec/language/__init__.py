"""Text to a checked spec, and the formatter."""
