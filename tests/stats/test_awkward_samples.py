"""Whatever the sample, there is a sound answer or a reason, and no warning."""

from dataclasses import replace
from math import isfinite

import numpy as np
import pytest

from evalspec.stats.claims import rows_needed
from evalspec.stats.comparisons import difference
from evalspec.stats.intervals import estimate, estimates
from evalspec.stats.predictions import Predictions, Sampling
from evalspec.vocabulary import COMPARISON_METHODS, INTERVAL_METHODS, METRICS
from tests.stats.samples import CLASS_METRICS, NUMBER_METRICS, ends, grades, numbers, samplings

pytestmark = pytest.mark.filterwarnings("error")


def awkward(random):
    """Two models' predictions, their metrics, and how the rows came about."""
    rows = random.choice([0, 1, 2, 2, 3, 4, 5, 8, 15, 40])
    repeats, count = random.choice([1, 1, 2]), random.choice([-1, 0, 0, 2, 2, 2, 3, 6])
    sampling = random.choice(
        [
            *samplings(rows, repeats).values(),
            Sampling(random.integers(random.choice([1, 2, 3, 9]), size=rows)),
            Sampling(times=random.integers(random.choice([1, 2, 30]), size=rows)),
        ]
    )

    def values(*shape):
        drawn = random.choice(random.normal(size=random.choice([1, 2, 99])), shape)
        drawn = drawn > 0 if random.random() < 0.3 else drawn
        return drawn * scale

    def spoilt(outputs):
        if rows and random.random() < 0.05:
            outputs[0, 0] = random.choice([np.nan, np.inf] if count < 2 else [np.nan])
        return outputs

    def probability():
        lift = random.choice([0, 1, 50]) * np.eye(count)[target]
        weights = np.exp(lift + random.choice([0, 1, 30]) * values(repeats, rows, count))
        return spoilt(weights / weights.sum(axis=-1, keepdims=True))

    scale = 1.0 if count > 0 else random.choice([1, 1, 1e150, 1e-150, 1e200, 1e-200])
    if count < 0:
        pair = [Predictions(grade=spoilt(values(repeats, rows))) for _ in "ab"]
        return pair, ["grade"], sampling
    if count == 0:
        target = values(rows)
        pair = [
            Predictions(target, 0, spoilt(random.integers(2) * target + values(repeats, rows)))
            for _ in "ab"
        ]
        return pair, NUMBER_METRICS, sampling
    target = random.choice(count, rows, p=random.dirichlet(np.ones(count)))
    pair = [Predictions(target, count, probability=probability()) for _ in "ab"]
    return pair, CLASS_METRICS, sampling


def is_sound(found):
    if found.low is None:
        return found.high is None and bool(found.undefined)
    finite = all(type(one) is float and isfinite(one) for one in (found.value, *ends(found)))
    return finite and found.low <= found.value <= found.high and not found.undefined


@pytest.mark.parametrize("seed", range(4))
def test_awkward_samples(seed):
    random = np.random.default_rng(seed)
    for _ in range(150):
        (a, b), metrics, sampling = awkward(random)
        level = float(random.choice([0.47, 0.8, 0.95, 0.95, 0.999999]))
        interval, test = (
            random.choice([None] * 9 + list(named))
            for named in (INTERVAL_METHODS, COMPARISON_METHODS)
        )
        for metric, own in estimates(metrics, a, sampling, level, interval).items():
            assert is_sound(own), (metric, own)
            if own.low is not None:
                assert METRICS[metric].low <= own.low and own.high <= METRICS[metric].high
                assert own.low < own.high or own.weak, (metric, own)
                rows_needed(own, (own.value + own.high) / 2)
            found = difference(metric, a, b, sampling, level, test)
            assert is_sound(found), (metric, found)
            if found.low is not None:
                assert 0 <= found.p <= 1, (metric, found)
                assert (found.p < 1 - level) != (found.low <= 0 <= found.high), (metric, found)
                assert found.low < found.high or found.value == 0, (metric, found)


@pytest.mark.parametrize("scale", [1e-150, 1e150])
@pytest.mark.parametrize(("metric", "power"), [("mse", 2), ("rmse", 1), ("mae", 1), ("r2", 0)])
def test_the_scale_of_the_target_changes_nothing(metric, power, scale):
    plain = numbers()
    scaled = [Predictions(one.target * scale, 0, one.predicted * scale) for one in plain]
    for sampling in samplings(60).values():
        for find in (lambda a, b, how: estimate(metric, a, how), lambda *s: difference(metric, *s)):
            found = np.divide(ends(find(*scaled, sampling)), scale**power)
            assert found == pytest.approx(ends(find(*plain, sampling)))


def test_an_offset_in_grades_changes_no_difference():
    a, b = np.random.default_rng(0).integers(5, size=(2, 200))
    wanted = difference("grade", grades(a), grades(b))
    found = difference("grade", grades(a + 1e9), grades(b + 1e9))
    assert (*ends(found), found.p) == pytest.approx((*ends(wanted), wanted.p), rel=1e-5)


def test_very_many_classes_and_groups_fit_in_memory():
    random = np.random.default_rng(0)
    target = random.integers(50_000, size=100_000)
    a = Predictions(target, 50_000, np.where(random.random(100_000) < 0.7, target, 0)[None])
    b = replace(a, predicted=np.where(random.random(100_000) < 0.6, target, 1)[None])
    found = difference("recall", a, b, Sampling(random.integers(100_000, size=100_000)))
    assert found.low < 0.1 < found.high
