"""Selection criteria, for all candidates at once. Lower is better, and NaN is undefined.

k counts the coefficients with the intercept. AIC and BIC follow R, for which the variance of the
noise in least squares is one more parameter.
"""

import numpy as np
from numpy.typing import ArrayLike

from evalspec.arrays import Floats

_VC_RISK = 0.05


@np.errstate(all="ignore")
def least_squares(rss: ArrayLike, tss: float, n: int, k: ArrayLike) -> dict[str, Floats]:
    rss, k = np.broadcast_arrays(np.asarray(rss, dtype=float), np.asarray(k, dtype=float))
    # An exact fit leaves only rounding error, whose size must not choose among exact fits.
    rss = np.where(k < n, np.maximum(rss, tss * 1e-26), np.nan)
    noise = rss / (n - k)
    f = (tss - rss) / ((k - 1) * noise)
    mdl = np.where(
        np.isfinite(rss) & ((k <= 1) | (f <= 1)),
        (n - 1) / 2 * np.log(np.divide(tss, n - 1)) + np.log(n - 1) / 2,
        (n - 1) / 2 * np.log(noise) + (k - 1) / 2 * np.log(f) + np.log(n - 1),
    )
    p = k / n
    divisor = 1 - np.sqrt(p - p * np.log(p) + np.log(n) / (2 * n))
    vc = np.where(divisor > 0, rss / n / divisor, np.nan)
    deviance = n * np.log(2 * np.pi * rss / n) + n
    return _finite(_information(deviance, n, k + 1) | {"mdl": mdl, "vc": vc})


@np.errstate(all="ignore")
def logistic(
    log_loss_sum: ArrayLike, error_rate: ArrayLike, n: int, k: ArrayLike
) -> dict[str, Floats]:
    k = np.asarray(k, dtype=float)
    criteria = _information(2 * np.asarray(log_loss_sum, dtype=float), n, k)
    margin = np.sqrt((k * (np.log(2 * n / k) + 1) + np.log(4 / _VC_RISK)) / n)
    return _finite(criteria | {"mdl": criteria["bic"] / 2, "vc": np.asarray(error_rate) + margin})


def _information(deviance: Floats, n: int, parameters: Floats) -> dict[str, Floats]:
    aic = deviance + 2 * parameters
    spare = n - parameters - 1
    return {
        "aic": aic,
        "aicc": np.where(spare > 0, aic + 2 * parameters * (parameters + 1) / spare, np.nan),
        "bic": deviance + parameters * np.log(n),
    }


def _finite(criteria: dict[str, Floats]) -> dict[str, Floats]:
    return {name: np.where(np.isfinite(value), value, np.nan) for name, value in criteria.items()}
