"""Least squares, which is the polynomial of degree 1."""

from evalspec.models.poly import fit, fit_unions, footprint, leave_one_out

__all__ = ["fit", "fit_unions", "footprint", "leave_one_out"]
