"""Bind a spec to data, then select, assess, compare and diagnose."""
