"""Predict held-out rows, and judge the predictions. Start at `assess`."""
