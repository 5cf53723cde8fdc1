"""Typed columns, from files, frames and simulations."""
