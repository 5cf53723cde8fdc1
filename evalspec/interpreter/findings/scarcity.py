"""Too few rows: of a class, of a category, or in the test set."""

from collections.abc import Iterator

import numpy as np

from evalspec.data.dataset import Dataset, Feature
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.splits.folds import Folds
from evalspec.phrases import count, listing, names
from evalspec.results.evaluation import Finding

_FEWEST_OF_A_CLASS, _ENOUGH_OF_A_CLASS = 5, 10
_SMALL_TEST_ROWS, _SMALL_TEST_GROUPS = 50, 10


def scarcity_findings(problem: Problem, shut: bool) -> Iterator[Finding]:
    yield from _rare_classes(problem)
    if problem.folds:
        yield from _unseen_categories(problem, shut)
    if problem.plan.has_test_set:
        yield from _small_test_set(problem, shut)


def _rare_classes(problem: Problem) -> Iterator[Finding]:
    plan = problem.plan
    if not plan.classes:
        return
    sample, noun = (problem.training, "training row") if problem.folds else (problem.test, "row")
    rows = np.bincount(sample.target, minlength=len(plan.classes)).tolist()
    enough = np.clip(plan.protocol.folds, _FEWEST_OF_A_CLASS, _ENOUGH_OF_A_CLASS)
    if rare := [
        f"`{name}` has {count(n, noun)}" for name, n in zip(plan.classes, rows) if n < enough
    ]:
        yield Finding(
            "rare-class",
            f"Some classes are too rare to learn or to score well: {listing(rare)}.",
            "Add rows, or merge or leave out those classes, as with `drop rows where …`.",
        )


def _unseen_categories(problem: Problem, shut: bool) -> Iterator[Finding]:
    phrases = {}
    for model in problem.plan.models:
        training, test = (s.datasets[model.name] for s in (problem.training, problem.test))
        for feature in training.features:
            if feature.levels is not None and feature.name not in phrases:
                unseen = _unseen(feature, training, problem.folds[0], None if shut else test)
                labels = names(feature.levels[i] for i in np.flatnonzero(unseen))
                rows = count(int(unseen.sum()), "row")
                phrases[feature.name] = f"{rows} of `{feature.name}` ({labels})" if labels else ""
    if found := [phrase for phrase in phrases.values() if phrase]:
        yield Finding(
            "unseen-category",
            f"Some held-out rows have a category that their fit never saw: {listing(found)}. "
            "They were predicted with all of that feature's 0/1 columns at zero.",
            "If such rows are many, merge rare categories or leave the feature out.",
        )


def _unseen(feature: Feature, training: Dataset, folds: Folds, test: Dataset | None) -> np.ndarray:
    """For each level, the held-out rows that have it while their training rows do not."""
    codes, levels = training.codes[:, feature.position], len(feature.levels or ())
    fold = folds.fold.astype(np.int32)
    first, last = np.full(levels, folds.count, np.int32), np.full(levels, -1, np.int32)
    np.minimum.at(first, codes, fold)
    np.maximum.at(last, codes, fold)
    alone = (first >= 0) & ((first == last) | folds.ordered)
    rows = np.flatnonzero(alone[codes])
    unseen = np.bincount(codes[rows[fold[rows] == first[codes[rows]]]], minlength=levels)
    if test is not None:
        unseen += np.bincount(test.codes[:, feature.position], minlength=levels) * (
            first == folds.count
        )
    return unseen


def _small_test_set(problem: Problem, shut: bool) -> Iterator[Finding]:
    test, plan = problem.test, problem.plan
    size = None
    if len(test) < _SMALL_TEST_ROWS:
        size = count(len(test), "row")
    elif plan.protocol.group and test.groups is not None and not plan.protocol.order:
        groups = len(np.unique(test.groups))
        size = count(groups, "group") if groups < _SMALL_TEST_GROUPS else None
    if size is None and plan.positive and not shut:
        rows = np.bincount(test.target, minlength=2)
        if rows.min() < _ENOUGH_OF_A_CLASS:
            size = f"{count(int(rows.min()), 'row')} of class `{plan.classes[rows.argmin()]}`"
    if size:
        yield Finding(
            "small-test-set",
            f"The test set has only {size}, so its estimates are loose.",
            "Write `split none` to score every row by cross-validation.",
        )
