"""Values of the metrics, by rows and by tallies, against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics as sk

from evalspec.stats import metrics, scoring
from evalspec.stats.intervals import estimate
from evalspec.stats.predictions import Predictions, Sampling
from tests.stats.samples import CLASS_METRICS, NUMBER_METRICS, called, classes, numbers, scored

OF_NUMBERS = {
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
    "r2": sk.r2_score,
}


def expected(metric, target, probability, threshold=0.5):
    count = probability.shape[1]
    binary = count == 2
    guess = (probability[:, 1] >= threshold).astype(int) if binary else probability.argmax(axis=1)
    average = "binary" if binary else "macro"
    truth, score = (target, probability[:, 1]) if binary else (np.eye(count)[target], probability)
    own = [sk.recall_score(target != k, guess != k) for k in ([1] if binary else range(count))]
    return {
        "error": lambda: sk.zero_one_loss(target, guess),
        "accuracy": lambda: sk.accuracy_score(target, guess),
        "balanced-accuracy": lambda: sk.balanced_accuracy_score(target, guess),
        "precision": lambda: sk.precision_score(target, guess, average=average),
        "recall": lambda: sk.recall_score(target, guess, average=average),
        "specificity": lambda: np.mean(own),
        "f1": lambda: sk.f1_score(target, guess, average=average),
        "auc": lambda: sk.roc_auc_score(truth, score),
        "average-precision": lambda: sk.average_precision_score(truth, score),
        "log-loss": lambda: sk.log_loss(target, probability),
        "brier": lambda: sk.brier_score_loss(target, probability, scale_by_half=True),
    }[metric]()


def selection_scores(metric, target, outputs, **options):
    if metric in scoring.RANKED:
        return scoring.ranked_score(metric, target, outputs)
    before = outputs.copy()
    parts = (slice(0, 1), slice(1, 25), slice(25, 25), slice(25, None))
    sums = sum(scoring.tally(metric, target[at], outputs[:, at], **options) for at in parts)
    np.testing.assert_array_equal(outputs, before)
    assert scoring.score(metric, np.stack([sums] * 3)).shape == (3, len(outputs))
    return scoring.score(metric, sums)


@pytest.mark.parametrize("metric", NUMBER_METRICS)
def test_numbers(metric):
    models = numbers()
    target, outputs = models[0].target, np.concatenate([one.predicted for one in models])
    wanted = pytest.approx([OF_NUMBERS[metric](target, one) for one in outputs])
    assert [metrics.value(metric, one) for one in models] == wanted
    assert selection_scores(metric, target, outputs) == wanted


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("metric", CLASS_METRICS)
def test_classes(metric, count):
    models = classes(count)
    target, outputs = models[0].target, np.concatenate([one.probability for one in models])
    wanted = pytest.approx([expected(metric, target, one) for one in outputs])
    assert [metrics.value(metric, one) for one in models] == wanted
    assert selection_scores(metric, target, outputs) == wanted


@pytest.mark.parametrize("metric", ["error", "f1"])
def test_each_candidate_has_its_own_threshold(metric):
    model, _ = classes()
    outputs, thresholds = np.repeat(model.probability, 2, axis=0), np.array([0.2, 0.8])
    assert selection_scores(metric, model.target, outputs, threshold=thresholds) == pytest.approx(
        [expected(metric, model.target, outputs[0], one) for one in thresholds]
    )


@pytest.mark.parametrize("count", [0, 2, 3])
def test_a_failed_candidate_has_no_score_and_spoils_no_other(count):
    models = classes(count) if count else numbers()
    outputs = np.concatenate([one.probability if count else one.predicted for one in models])
    outputs[0, 7] = np.nan
    for metric in CLASS_METRICS if count else NUMBER_METRICS:
        failed, sound = selection_scores(metric, models[0].target, outputs)
        assert np.isnan(failed)
        assert sound == pytest.approx(metrics.value(metric, models[1]))


def test_r2_survives_a_large_offset():
    model, _ = numbers()
    target, outputs = model.target + 1e11, model.predicted + 1e11
    wanted = pytest.approx(sk.r2_score(target - 1e11, outputs[0] - 1e11), rel=1e-9)
    assert selection_scores("r2", target, outputs, centre=1e11 + 2)[0] == wanted
    assert metrics.value("r2", Predictions(target, predicted=outputs)) == wanted


@pytest.mark.parametrize("centre", [0.0, 0.1, 7.0])
def test_r2_of_a_constant_target_is_undefined(centre):
    target, outputs = np.full(30, 0.1), np.linspace(0, 1, 30)[None]
    assert np.isnan(selection_scores("r2", target, outputs, centre=centre)).all()
    assert "the same" in estimate("r2", Predictions(target, predicted=outputs)).undefined


def test_macro_averages_leave_out_absent_classes():
    # Class 1 is never predicted, class 2 is predicted but never occurs, and class 3 is neither.
    model = called([[6, 0, 2, 0], [4, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    worked_by_hand = {
        "recall": (6 / 8 + 0) / 2,
        "precision": (6 / 10 + 0 + 0) / 3,
        "f1": (12 / 18 + 0 + 0) / 3,
        "specificity": (0 + 1 + 10 / 12) / 3,
    }
    for metric, wanted in worked_by_hand.items():
        assert metrics.value(metric, model) == pytest.approx(wanted)
        sums = scoring.tally(metric, model.target, np.eye(4)[model.predicted])
        assert scoring.score(metric, sums) == pytest.approx([wanted])


def test_macro_auc_leaves_out_an_absent_class():
    model, _ = classes(3)
    model = model.take(np.flatnonzero(model.target != 1))
    own = [sk.roc_auc_score(model.target == k, model.probability[0, :, k]) for k in (0, 2)]
    assert metrics.value("auc", model) == pytest.approx(np.mean(own))


def test_confident_mistakes_have_bounded_losses():
    wrong = Predictions(np.array([0, 1]), 3, probability=np.eye(3)[None, [2, 2]])
    assert metrics.value("brier", wrong) == 1
    assert metrics.value("log-loss", wrong) == pytest.approx(-np.log(1e-15))


@pytest.mark.parametrize("metric", ["error", "recall", "auc", "average-precision", "log-loss"])
def test_repeats_are_averaged(metric):
    model, _ = classes(repeats=3)
    each = [expected(metric, model.target, one) for one in model.probability]
    assert metrics.value(metric, model) == pytest.approx(np.mean(each))


def test_cross_validated_auc_ranks_rows_within_their_fold():
    model, _ = classes(tied=False)
    folds = np.arange(60) % 4
    score = model.probability[0, :, 1] + folds
    each = [sk.roc_auc_score(model.target[folds == k], score[folds == k]) for k in range(4)]
    found = estimate("auc", scored(model.target, score), Sampling(k=4, folds=folds[None]))
    assert (found.value, found.weak) == (pytest.approx(np.mean(each)), None)


def test_confusion_and_roc():
    model, _ = classes(3)
    guess = model.probability[0].argmax(axis=1)
    assert (metrics.confusion(model) == sk.confusion_matrix(model.target, guess)).all()
    positive, score = model.target == 2, model.probability[0, :, 2]
    wanted = sk.roc_curve(positive, score, drop_intermediate=False)[:2]
    np.testing.assert_allclose(metrics.roc_curves(model)[2], wanted)


def test_a_thinned_roc_curve_keeps_its_ends_and_area():
    model, _ = classes(rows=5000, tied=False)
    false, true = metrics.roc_curves(model, points=100)[1]
    assert len(false) <= 100
    assert (false[0], true[0], false[-1], true[-1]) == (0, 0, 1, 1)
    assert sk.auc(false, true) == pytest.approx(metrics.value("auc", model), abs=1e-3)


@pytest.mark.parametrize(
    ("metric", "goal", "threshold"),
    [("recall", 0.75, 0.5), ("recall", 1, 0.2), ("precision", 0.75, 0.5), ("precision", 1, 0.8)],
)
def test_choose_threshold(metric, goal, threshold):
    positive = np.array([1, 1, 0, 1, 0, 0, 1, 0], dtype=bool)
    probability = np.array([0.9, 0.8, 0.7, 0.5, 0.4, 0.3, 0.2, 0.1])
    assert metrics.choose_threshold(positive, probability, metric, goal) == threshold


def test_a_precision_out_of_reach_has_no_threshold():
    positive, probability = np.array([False, True]), np.array([0.9, 0.1])
    assert metrics.choose_threshold(positive, probability, "precision", 0.9) is None
