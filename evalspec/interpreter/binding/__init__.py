"""Bind a spec to its data, and raise every mistake that needs no fit. Start at `bind`."""
