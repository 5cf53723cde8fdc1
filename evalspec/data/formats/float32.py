"""float32 as the short decimals it stands for: 0.1, and not 0.10000000149.

Numbers with one exponent are evenly spaced. Of the two powers of ten around that spacing, the
coarser has at most one multiple that stands for a given number, and the finer has at least one.
So there are two roundings to try, as in Giulietti's Schubfach.
"""

import numpy as np

from evalspec.arrays import Floats, blocks, threaded

_EXACT_POWERS = 10.0 ** np.arange(23)
# For each sign and exponent, the decimal places of the coarser power.
_PLACES = -np.floor(np.log10(2.0) * (np.arange(512) % 256 - 150)).astype(np.intp) - 1
_SCALES = np.where((_PLACES >= 0) & (_PLACES < 20), 10.0**_PLACES, np.nan)
_SCALES[::256] = 1  # zero


def shorten(wide: Floats) -> None:
    """In place, for float32 numbers that were copied to float64."""
    with np.errstate(all="ignore"):
        threaded(lambda rows: _shorten(wide[rows]), blocks(len(wide), width=8), 8 * len(wide))


def _shorten(values: Floats) -> None:
    narrow = values.astype(np.float32)
    scale = _SCALES.take(narrow.view(np.uint32) >> 23, mode="wrap")
    short = values * scale
    np.divide(np.rint(short, out=short), scale, out=short)
    scale *= (short.astype(np.float32) != narrow).view(np.uint8) * np.uint8(9) + np.uint8(1)
    values *= scale
    np.divide(np.rint(values, out=values), scale, out=values)
    if (left := np.flatnonzero(values.astype(np.float32) != narrow)).size:
        values[left] = _digit_by_digit(narrow[left].astype(np.float64))


def _digit_by_digit(values: Floats) -> Floats:
    """For very large and very small numbers, and powers of two, which are unevenly spaced."""
    whole_digits = np.floor(np.log10(np.abs(values))) + 1
    left = np.flatnonzero((whole_digits > -14) & (whole_digits < 29))
    for digits in (6, 7, 8, 9):
        # Only whole powers of ten are exact, so one of the two is 1.
        places = digits - whole_digits[left].astype(np.intp)
        up, down = _EXACT_POWERS.take([places, -places], mode="clip")
        short = np.rint(values[left] * up / down) * down / up
        same = short.astype(np.float32) == values[left]
        values[left[same]] = short[same]
        left = left[~same]
    return values
