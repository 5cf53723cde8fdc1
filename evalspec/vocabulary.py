"""The metrics, methods, sections and findings that a spec can name, each with its meaning."""

from math import inf
from typing import Literal, NamedTuple


class Metric(NamedTuple):
    label: str
    meaning: str
    # What a row must bring. A probability is also a score, and gives a class.
    needs: Literal["number", "class", "score", "probability", "grade"]
    higher_is_better: bool
    low: float
    high: float

    @property
    def is_share(self) -> bool:
        """Whether it lies between 0 and 1, so that `%` makes sense."""
        return (self.low, self.high) == (0, 1)


def _share(label: str, meaning: str, needs: Literal["class", "score"] = "class") -> Metric:
    return Metric(label, meaning, needs, True, 0, 1)


METRICS = {
    "mse": Metric("MSE", "the mean squared error", "number", False, 0, inf),
    "rmse": Metric("RMSE", "the root mean squared error", "number", False, 0, inf),
    "mae": Metric("MAE", "the mean absolute error", "number", False, 0, inf),
    "r2": Metric("R²", "the share of the target's variance explained", "number", True, -inf, 1),
    "error": Metric("error rate", "the share of rows given the wrong class", "class", False, 0, 1),
    "accuracy": _share("accuracy", "the share of rows given the right class"),
    "balanced-accuracy": _share("balanced accuracy", "the mean of the classes' recalls"),
    "precision": _share("precision", "the share of rows called positive that are positive"),
    "recall": _share("recall", "the share of positive rows that are called positive"),
    "specificity": _share("specificity", "the share of negative rows that are called negative"),
    "f1": _share("F1", "the harmonic mean of precision and recall"),
    "auc": _share("AUC", "the chance that a positive row ranks above a negative one", "score"),
    "average-precision": _share(
        "average precision", "the area under the precision-recall curve", "score"
    ),
    "log-loss": Metric(
        "log-loss", "minus the mean log-probability of the true class", "probability", False, 0, inf
    ),
    "brier": Metric(
        "Brier score", "the mean squared error of the probabilities", "probability", False, 0, 1
    ),
    "grade": Metric("grade", "the mean of the rows' grades", "grade", True, -inf, inf),
}

# The least probability that counts as positive, unless the spec has a `threshold`.
EVEN_ODDS = 0.5

CRITERIA = {
    "aic": "Akaike's information criterion",
    "aicc": "AIC corrected for small samples",
    "bic": "the Bayesian information criterion",
    "mdl": "minimum description length",
    "vc": "the Vapnik-Chervonenkis bound",
}

INTERVAL_METHODS = {
    "clopper-pearson": "the exact interval for a rate",
    "wald": "the textbook interval for a rate",
    "wilson": "Wilson's score interval for a rate",
    "skew-t": "a t interval for a mean loss, widened for skew and heavy tails",
    "t": "Student's t interval for a mean loss",
    "bootstrap": "the studentised bootstrap for a mean loss",
    "envelope": "the hull of a logit-scale and a score interval, for AUC and average precision",
    "delong": "DeLong's interval for AUC",
    "corrected-t": "a t interval over fold scores, corrected for their overlap",
}

COMPARISON_METHODS = {
    "square-and-add": "the limits of the two estimates, squared and added",
    "wald": "the textbook interval for a difference of rates",
    "newcombe": "Wilson's limits of two rates on separate samples, combined",
    "mcnemar": "the corrected McNemar test with Tango's interval, for rates on the same rows",
    "mcnemar-exact": "the exact McNemar test, for rates on the same rows",
    "skew-t": "a t test on the rows' differences, widened for skew and heavy tails",
    "t": "the paired t test",
    "bootstrap": "the studentised bootstrap of the rows' differences",
    "delong": "DeLong's paired test for AUC",
    "corrected-t": "a t test over fold scores, corrected for their overlap",
}

SECTIONS = {
    "fits": "pictures of the selected fit, and of a stiffer and a looser one",
    "bias-variance": "each candidate's error, split into bias, variance and noise",
    "learning-curve": "error against the number of training rows",
    "criteria": "what each criterion would select, beside cross-validation",
    "coefficients": "the fitted coefficients, in the data's units",
    "importance": "how much worse the model does when a feature is shuffled",
    "calibration": "whether predicted probabilities come true as often as they say",
    "sampling": "the spread of the estimate over other test sets",
    "optimism": "how far training and selection error fall below the true error",
}

FINDINGS = {
    "target-guessed": "the spec names no target, so the last column was taken",
    "rows-dropped": "rows were left out for a missing value or to keep groups apart",
    "values-imputed": "missing numbers were filled with the training mean",
    "columns-left-out": "`all` left out dates, constants, ids or free text",
    "duplicate-rows": "rows are copies of each other, and were kept together",
    "target-leak": "a column, or a linear combination of columns, all but gives the target",
    "rare-class": "a class has too few rows to learn or to score",
    "unseen-category": "scored rows have categories that training lacked",
    "looks-categorical": "a number column looks like a code for labels",
    "looks-grouped": "rows seem to come in groups that the split cuts through",
    "looks-ordered": "rows seem to follow each other in time",
    "edge-of-range": "the selected value is at the end of the range tried",
    "tie": "several candidates share the best score",
    "degree-unsupported": "the data cannot determine a polynomial of that degree",
    "extrapolation": "most of the error is in a few rows beyond the training range",
    "separation": "the features split the classes perfectly, so no best logistic fit exists",
    "not-converged": "a fit failed or stopped before it converged",
    "undefined-metric": "a metric has no value on these rows",
    "underfit": "the model misses a pattern that is in the data",
    "overfit": "the model follows the noise of its training rows",
    "no-better-than-baseline": "the winner is not shown to beat the baseline",
    "small-test-set": "the test set is too small for a useful interval",
    "weak-interval": "an interval may cover less often than its level says",
    "test-reused": "more than one plan has been scored on this test set",
}
