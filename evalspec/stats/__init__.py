"""Metrics, intervals and tests: pure functions on arrays."""
