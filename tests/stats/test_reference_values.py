"""Every case of reference_values.json. Each names its source: mostly R, pROC and ratesci."""

import json

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression

from evalspec.stats import criteria, decomposition, mcnemar
from evalspec.stats.comparisons import difference, holm
from evalspec.stats.distributions import quantile
from evalspec.stats.intervals import estimate
from evalspec.stats.means import mean_pivot
from evalspec.stats.predictions import Counts, Predictions, Sampling
from evalspec.stats.textbook import worked
from tests.stats.samples import called, discordant, grades, scored


def shown(found, **more):
    return {"estimate": found.value, "lower": found.low, "upper": found.high, **more}


def rate(method):
    def run(x, n, level):
        found = estimate("error", Counts(x, n), level=level, method=method)
        return shown(found, se=worked([Counts(x, n)], level).se)

    return run


def separate(method):
    def run(x1, n1, x2, n2, level):
        return shown(difference("error", Counts(x1, n1), Counts(x2, n2), Sampling(), level, method))

    return run


def from_cells(metric):
    def run(tp, fp, fn, level, tn=9):
        return shown(estimate(metric, called([[tn, fp], [fn, tp]]), level=level))

    return run


def mcnemar_tests(b, c):
    pair = discordant(b, c, 50)
    lead = 1 if b > c else -1  # one more row of lead undoes the continuity correction
    return {
        "p_cc": difference("grade", *pair).p,
        "p_exact": difference("grade", *pair, method="mcnemar-exact").p,
        "p_chi2": mcnemar.corrected_p(b + lead / 2, c - lead / 2),
    }


def mean(method):
    def run(values, level, k=0, groups=None):
        sampling = Sampling(None if groups is None else np.array(groups), k=k)
        ours, zeros = grades(values), grades([0] * len(values))
        found = estimate("grade", ours, sampling, level, method)
        p = difference("grade", ours, zeros, sampling, level, method).p
        return shown(found, p_vs_zero=p, **spread(values, sampling))

    return run


def spread(values, sampling):
    _, pivot = mean_pivot(np.array(values), 1, "grade", sampling, None, 0)
    return {"df": pivot.df, "se": pivot.se}


def folded_rate(x, n, k, level):
    return shown(estimate("error", called([[n - x, x], [0, 0]]), Sampling(k=k), level))


def corrected_t(fold_values, test_over_train, level):
    k = round(1 / test_over_train) + 1
    sampling = Sampling(k=k, folds=np.repeat(np.arange(k), 3)[None])
    ours, zeros = grades(np.repeat(fold_values, 3)), grades([0] * 3 * k)
    found = difference("grade", ours, zeros, sampling, level, "corrected-t")
    return shown(estimate("grade", ours, sampling, level, "corrected-t"), p_vs_zero=found.p)


def auc(method):
    def run(y, score, level):
        found = estimate("auc", scored(y, score), level=level, method=method)
        variance = ((found.high - found.value) / quantile(1 - level)) ** 2
        return shown(found, auc=found.value, variance=variance)

    return run


def two_aucs(y, score1, score2):
    found = difference("auc", scored(y, score1), scored(y, score2), method="delong")
    return {"p": found.p, "z": found.value / (found.high - found.value) * quantile(0.05)}


def gaussian(x, y, degree):
    design, y, n = np.vander(x, degree + 1), np.array(y, dtype=float), len(y)
    hat = design @ np.linalg.pinv(design)
    residuals = y - hat @ y
    held_out = Predictions(y, predicted=(y - residuals / (1 - hat.diagonal()))[None])
    rss = n * estimate("mse", Predictions(y, predicted=(hat @ y)[None])).value
    found = criteria.least_squares(rss, n * y.var(), n, degree + 1)
    return found | {
        "rss": rss,
        "gmdl": found["mdl"],
        "loglik": degree + 2 - found["aic"] / 2,
        "r_extractAIC": found["aic"] - n * (np.log(2 * np.pi) + 1) - 2,
        "loo_mse": estimate("mse", held_out).value,
    }


def logistic(x, y):
    x, y = np.array(x)[:, None], np.array(y)
    probability = LogisticRegression(alpha=0, tol=1e-12).fit(x, y).predict_proba(x)
    loss = len(y) * estimate("log-loss", Predictions(y, 2, probability=probability[None])).value
    return criteria.logistic(loss, 0.1, len(y), 2) | {"loglik": -loss}


def ridge(x1, x2, y, alpha):
    x, y = np.array([x1, x2]).T, np.array(y) - np.mean(y)
    x -= x.mean(axis=0)
    hat = x @ np.linalg.solve(x.T @ x + alpha * np.eye(2), x.T)
    rss, df = ((y - hat @ y) ** 2).sum(), 1 + hat.trace()
    return criteria.least_squares(rss, y @ y, len(y), df) | {"df": df, "rss": rss}


def coverage(interval, n, p, level):
    method = interval.replace("_", "-")
    found = [estimate("error", Counts(x, n), level=level, method=method) for x in range(n + 1)]
    return {"coverage": binom.pmf(range(n + 1), n, p) @ [one.low <= p <= one.high for one in found]}


def squared(predictions, f, noise_variance):
    parts = decomposition.squared(np.array(predictions, float), np.array(f), noise_variance)
    share = parts.variance / len(predictions)
    return {
        "bias2_debiased": parts.bias,
        "variance_debiased": parts.variance,
        "expected_loss": parts.loss,
        "bias2": parts.bias + share,
        "variance": parts.variance - share,
    }


def domingos(predictions, y):
    predictions, y = np.array(predictions), np.array(y)
    parts = decomposition.zero_one(predictions, y, 2)
    biased = np.round(predictions.mean(axis=0)) != y
    among = [
        decomposition.zero_one(predictions[:, some], y[some], 2).variance * some.mean()
        for some in (~biased, biased)
    ]
    return {
        "loss": parts.loss,
        "bias": parts.bias,
        "variance_unbiased": among[0],
        "variance_biased": -among[1],
    }


METHODS = {
    "clopper_pearson": rate(None),
    "wilson": rate("wilson"),
    "wald": rate("wald"),
    "mover_cp": separate(None),
    "newcombe_hybrid": separate("newcombe"),
    "f1_cp": from_cells("f1"),
    "balanced_accuracy_mover_cp": from_cells("balanced-accuracy"),
    "mcnemar": mcnemar_tests,
    "tango_cc": lambda b, c, n, level: shown(
        difference("grade", *discordant(b, c, n), level=level)
    ),
    "skew_t": mean(None),
    "t": mean("t"),
    "cv_corrected_rows": mean(None),
    "grouped_skew_t": mean(None),
    "cv_corrected_rows_01": folded_rate,
    "corrected_resampled_t": corrected_t,
    "auc_delong_wald": auc("delong"),
    "auc_envelope": auc(None),
    "auc_delong_paired_z": two_aucs,
    "holm": lambda p: {"adjusted": holm(p)},
    "gaussian_ic": gaussian,
    "gaussian_aicc_mdl_vc": gaussian,
    "logistic_ic": logistic,
    "ridge_ic": ridge,
    "z": lambda levels: {"z": [worked([Counts(12, 40)], level).z for level in levels]},
    "exact_coverage": coverage,
    "bias_variance": squared,
    "domingos": domingos,
}


@pytest.fixture(scope="module")
def cases(shared):
    return json.loads((shared / "reference_values.json").read_text())


def test_every_method_of_the_reference_is_run(cases):
    assert {case["method"] for case in cases} == set(METHODS)


@pytest.mark.parametrize("method", METHODS)
def test_reference_values(cases, method):
    for case in (case for case in cases if case["method"] == method):
        found = METHODS[method](**case["inputs"])
        for key, expected in case["expected"].items():
            assert found[key] == pytest.approx(expected, abs=case["tolerance"]), (case["name"], key)
