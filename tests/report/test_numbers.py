"""Expected strings follow from the rules of rounding, worked by hand."""

import pytest

from evalspec.phrases import exact
from evalspec.report import numbers
from evalspec.stats.estimates import Difference, Estimate


def estimate(value, low, high, kind=Estimate):
    return kind(value, low, high, 0.95, "skew-t", 100)


@pytest.mark.parametrize(
    ("ends", "metric", "shown"),
    [
        ((19.1234, 13.0411, 28.3999), "mse", "19.1 (13.0 to 28.4)"),
        ((0.3, 0.16563, 0.46532), "error", "30% (17% to 47%)"),
        ((0.91234, 0.90611, 0.91822), "accuracy", "91.23% (90.61% to 91.82%)"),
        ((0.0, 0.0, 0.0881), "error", "0.0% (0.0% to 8.8%)"),
        ((0.7314, 0.6012, 0.8288), "auc", "0.731 (0.601 to 0.829)"),
        ((123456.7, 101234.5, 156789.1), "mse", "123,000 (101,000 to 157,000)"),
        ((1.3612e9, 8.54e8, 1.949e9), "mse", "1,360 million (850 million to 1,950 million)"),
        ((19.12, 13.04, 4.1234567e15), "mse", "19.1 (13.0 to 4.123×10¹⁵)"),
        ((3.2345e12, 2.1e12, 5.55e12), "mse", "3.2×10¹² (2.1×10¹² to 5.6×10¹²)"),
        ((2.345e-9, 1.2e-9, 4.51e-9), "mse", "2.3×10⁻⁹ (1.2×10⁻⁹ to 4.5×10⁻⁹)"),
        ((1.23456, None, None), "mae", "1.23"),
        ((None, None, None), "r2", "–"),
    ],
)
def test_an_estimate_is_rounded_to_what_its_interval_supports(ends, metric, shown):
    assert numbers.bracketed(estimate(*ends), metric) == shown


def test_an_end_that_clears_zero_does_not_round_to_zero():
    assert numbers.interval(estimate(1.5, 0.004, 3.1, Difference), "mse") == "0.004 to 3.100"


def test_an_end_does_not_round_onto_the_bound_it_is_judged_by():
    assert "89.96%" in numbers.stated(estimate(0.95, 0.8996, 0.98), "accuracy", bound=0.9)


def test_a_rate_short_of_all_is_not_100_percent():
    assert numbers.interval(estimate(0.9, 0.555, 0.9997), "accuracy") == "55.50% to 99.97%"


def test_a_difference_of_rates_is_in_points():
    stated = numbers.stated(estimate(0.1, -0.0269, 0.2239, Difference), "error")
    assert stated == "10 percentage points (95% interval −3 to 22)"


def test_there_is_no_negative_zero():
    assert numbers.Rounding(3)(-0.0001) == "0.000"
    assert exact(-0.0) == "0"


@pytest.mark.parametrize(
    ("p", "shown"),
    [
        (0.0, "p < 0.001"),
        (0.016157, "p = 0.016"),
        (0.0496, "p = 0.0496"),
        (0.05004, "p = 0.05004"),
        (0.997, "p > 0.99"),
        (1.0, "p = 1"),
    ],
)
def test_a_p_value_is_never_zero_and_stays_on_its_side_of_alpha(p, shown):
    assert numbers.p_clause(p) == shown


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.0012345, "0.00123"),
        (-56.94, "−56.9"),
        (99.96, "100"),
        (12345.6, "12,346"),
        (1.2345e-12, "1.23×10⁻¹²"),
        (1.5e308, "1.50×10³⁰⁸"),
        (float("nan"), "–"),
    ],
)
def test_a_lone_number_has_three_digits(value, shown):
    assert numbers.number(value) == shown
