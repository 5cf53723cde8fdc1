"""Fit and rank candidates on the training rows alone. Start at `select`."""
