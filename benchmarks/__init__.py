"""Measurements of evalspec's speed, and studies of its intervals and findings."""
