from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from evalspec.models import fitting, tree
from evalspec.randomness import derive, generator
from tests.models.plain_learners import columns, outputs, refit, train_and_new
from tests.models.plain_linear import dataset, learner, sweep

TASKS = pytest.mark.parametrize("classes", [0, 2, 3])


def near_zero(data):
    """Without the offsets, which scikit-learn's float32 could not take."""
    numbers = data.numbers.copy(order="F")
    numbers[:, 2] -= 2.0**20
    return replace(data, numbers=numbers, target=data.target - (0 if data.classes else 1e4))


def plain_tree(classes, **options):
    return (DecisionTreeClassifier if classes else DecisionTreeRegressor)(**options)


def cut(model, matrix, depth):
    """Walks each row down a fitted tree, for at most `depth` splits."""
    nodes, values = model.tree_, []
    for row in matrix.astype(np.float32):
        node = 0
        for _ in range(depth or nodes.max_depth):
            if nodes.children_left[node] > 0:
                left = row[nodes.feature[node]] <= nodes.threshold[node]
                node = (nodes.children_left if left else nodes.children_right)[node]
        values.append(nodes.value[node, 0])
    return np.array(values).squeeze()


def draws(seed):
    return np.random.RandomState(np.random.PCG64(seed))


@TASKS
@pytest.mark.parametrize("staged_rows", [2000, 20])
def test_each_candidate_is_a_plain_refit(classes, staged_rows, monkeypatch):
    monkeypatch.setattr(tree, "STAGED_ROWS", staged_rows)
    train, new = train_and_new(1500, classes, dependent=False)
    grid = [
        {"depth": depth, "leaves": leaves, "min-leaf": least}
        for depth in (5, 1, None, 4, 9)
        for leaves in (None, 7, 2)
        for least in (25, 60)
    ]
    found = fitting.fit(train, learner("tree", *grid)).predict(new)
    x, z = columns(near_zero(train), near_zero(new), False)
    for params, ours in zip(grid, found):
        options = dict(zip(["max_depth", "max_leaf_nodes", "min_samples_leaf"], params.values()))
        # Equally good splits are chosen by the seed, so a row may agree with any refit.
        plain = [
            outputs(
                plain_tree(classes, random_state=seed, **options).fit(x, train.target), z, classes
            )
            for seed in range(8)
        ]
        assert np.abs(plain - ours).min(axis=0).max() < 1e-9


def test_a_depth_is_the_fully_grown_tree_cut_there():
    train, new = map(near_zero, train_and_new(200, 3))
    depths = [3, 1, 6, 40, None]
    x, z = columns(train, new, False)
    full = plain_tree(3, random_state=draws(derive(0, "tree") % 2**32)).fit(x, train.target)
    found = fitting.fit(train, sweep("tree", "depth", depths)).predict(new)
    assert_allclose(found, [cut(full, z, depth) for depth in depths])


@pytest.mark.parametrize("unit", [1e-30, 1.0, 1e60])
@pytest.mark.parametrize("offset", [0, 1e12])
def test_no_unit_offset_or_outlier_merges_values(unit, offset):
    steps = np.arange(50.0)
    x, y = (offset + np.append(steps[:-1], 1e14)) * unit, (offset + steps % 2) * unit
    data = dataset(y, x=x)
    found = fitting.fit(data, learner("tree")).predict(data)[0]
    assert np.abs(found - y).max() < unit / 100


@pytest.mark.parametrize(
    ("family", "classes", "tried"), [("bagging", 0, 9), ("forest", 0, 3), ("forest", 3, 3)]
)
def test_an_ensemble_is_the_mean_of_plain_trees_on_bootstrap_samples(family, classes, tried):
    train, new = map(near_zero, train_and_new(120, classes, dependent=False))
    train = replace(train, target=train.target if classes else np.rint(train.target))
    x, z = columns(train, new, False)
    seed, members = derive(0, family) % 2**32, []
    for member in range(6):
        model = plain_tree(
            classes, max_features=tried, random_state=draws(derive(seed, "splits", member))
        )
        drawn = generator(seed, "sample", member).integers(120, size=120)
        members.append(model.fit(x, train.target, np.bincount(drawn, minlength=120)))
    grid = [{"trees": trees, "depth": depth} for trees in (6, 1, 4) for depth in (None, 9)]
    expected = [
        np.mean([cut(member, z, params["depth"]) for member in members[: params["trees"]]], axis=0)
        for params in grid
    ]
    assert_allclose(fitting.fit(train, learner(family, *grid)).predict(new), expected, atol=1e-9)


@pytest.mark.parametrize("depth", [2, None])
def test_a_forest_is_as_near_to_scikit_learns_as_another_seed_is(depth):
    train, new = map(near_zero, train_and_new(200, 2))
    ours = fitting.fit(train, learner("forest", {"trees": 200, "depth": depth})).predict(new)[0]
    one, other = (
        refit(
            ensemble.RandomForestClassifier(200, max_depth=depth, random_state=s), train, new, False
        )
        for s in (0, 1)
    )
    assert np.std(ours - one) < 1.5 * np.std(other - one)


@TASKS
def test_each_round_of_boosting_is_a_plain_refit(classes):
    train, new = map(near_zero, train_and_new(250, classes, dependent=False))
    grid = [
        {"rounds": rounds, "depth": depth, "rate": rate}
        for rounds in (7, 1)
        for depth, rate in [(2, 0.1), (2, 0.5), (None, 0.1)]
    ]
    kind = getattr(ensemble, f"HistGradientBoosting{'Classifier' if classes else 'Regressor'}")
    expected = [
        refit(
            kind(
                max_iter=rounds,
                max_depth=depth,
                learning_rate=rate,
                min_samples_leaf=5,
                max_leaf_nodes=None,
            ),
            train,
            new,
            False,
        )
        for rounds, depth, rate in map(dict.values, grid)
    ]
    found = fitting.fit(train, learner("boosting", *grid)).predict(new)
    assert_allclose(found, expected, atol=1e-6)


def test_boosting_splits_a_dozen_rows():
    data = dataset(np.arange(12) // 6, 2, x=np.arange(12.0))
    shares = fitting.fit(data, learner("boosting", {"rounds": 50})).predict(data)[0]
    assert_array_equal(shares[:, 1].round(1), data.target)


@TASKS
@pytest.mark.parametrize(
    ("family", "size"), [("tree", "leaves"), ("forest", "trees"), ("boosting", "rounds")]
)
def test_no_candidate_depends_on_the_others(family, size, classes, monkeypatch):
    monkeypatch.setattr(tree, "STAGED_ROWS", 20)
    train, new = train_and_new(150, classes)
    sizes = (None, 2, 9) if family == "tree" else (2, 5)
    grid = [{size: value, "depth": depth} for value in sizes for depth in (2, 3, 6, 10, None)]
    together = fitting.fit(train, learner(family, *grid)).predict(new)
    alone = [fitting.fit(train, learner(family, params)).predict(new)[0] for params in grid]
    assert_array_equal(together, alone)
