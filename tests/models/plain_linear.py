"""Awkward tables, and textbook refits of the linear families that share no code with ours."""

from itertools import combinations_with_replacement, pairwise

import numpy as np

from evalspec.data.dataset import Dataset, Feature
from evalspec.families import FAMILIES
from evalspec.models.path import Unions
from evalspec.plan import Learner


def dataset(target, classes=0, **columns):
    """Integer columns are categories, with one more level than any row has."""
    features, numbers, codes = [], [], []
    for name, column in columns.items():
        column = np.asarray(column)
        if column.dtype.kind == "i":
            levels = tuple(f"v{level}" for level in range(column.max() + 2))
            features.append(Feature(name, len(codes), levels))
            codes.append(column)
        else:
            features.append(Feature(name, len(numbers)))
            numbers.append(column)
    rows = len(target)
    return Dataset(
        tuple(features),
        np.array(numbers, float).reshape(-1, rows).T,
        np.array(codes, int).reshape(-1, rows).T,
        np.asarray(target, int if classes else float),
        np.arange(rows, dtype=np.uint64),
        classes,
    )


def learner(family, *candidates):
    defaults = {parameter.name: parameter.default for parameter in FAMILIES[family].parameters}
    return Learner(family, tuple(defaults | own for own in candidates or [{}]))


def sweep(family, name, values, **fixed):
    return learner(family, *({name: value, **fixed} for value in values))


def awkward(rows, seed=0, gaps=True, dependent=True):
    """Ties, gaps, an offset, a constant, a copy, rare levels, and two levels that vie for first."""
    random = np.random.default_rng(seed)
    a, b = random.normal(size=rows), random.integers(0, 3, rows) * 1.0
    far = random.integers(0, 4096, rows) / 1024
    shop = random.choice(4, rows, p=[0.4, 0.4, 0.15, 0.05])
    shop[rows // 2] = 4
    target = 1e4 + a + a**2 + a * far + b - far + shop % 2 + random.normal(size=rows)
    columns = {"a": a, "shop": shop, "b": b, "far": far + 2.0**20}
    if gaps:
        columns["far"][random.random(rows) < 0.2] = np.nan
        columns["late"] = np.where(np.arange(rows) < rows // 3, np.nan, random.normal(size=rows))
    if dependent:
        columns |= {"same": np.full(rows, 0.1), "twice": 2 * a + 1, "region": shop // 2}
    return dataset(target, **columns)


def folds(rows, count, scattered=False):
    """Every block but one, and all of them."""
    cuts = np.linspace(0, rows, count + 1).astype(int)
    blocks = [slice(start, stop) for start, stop in pairwise(cuts)]
    if scattered:
        blocks = [np.arange(start, rows, count) for start in range(count)]
    return Unions(tuple(blocks), np.vstack([~np.eye(count, dtype=bool), np.ones(count, bool)]))


def prefixes(rows, count):
    return Unions(folds(rows, count).blocks, np.tri(count - 1, count, dtype=bool))


def single_rows(rows, count):
    blocks = (*(np.array([row]) for row in range(count)), slice(count, rows))
    return Unions(blocks, ~np.eye(count, count + 1, dtype=bool))


def training_sets(data, unions):
    positions = np.arange(len(data))
    for member in unions.members:
        own = [positions[block] for block, taken in zip(unions.blocks, member) if taken]
        yield data.take(np.concatenate(own))


def feature_columns(train, new, drop_reference):
    """For each feature: its columns over the training and then the new rows, and its top power."""
    found = []
    for _, at, levels in train.features:
        if levels:
            codes = np.concatenate([train.codes[:, at], new.codes[:, at]])
            seen, counts = np.unique(train.codes[:, at], return_counts=True)
            seen = np.delete(seen, counts.argmax()) if drop_reference else seen
            found.append(([1.0 * (codes == level) for level in seen], 0))
            continue
        x = np.concatenate([train.numbers[:, at], new.numbers[:, at]])
        known = x[: len(train)][~np.isnan(x[: len(train)])]
        x = np.where(np.isnan(x), known.mean(), x) if len(known) else np.zeros(len(x))
        power = len(np.unique(x[: len(train)])) - 1 if len(set(known)) > 1 else 0
        found.append(([standard(x, len(train))] if power else [], power))
    return found


def standard(column, rows):
    return (column - column[:rows].mean()) / column[:rows].std()


def matrices(train, new, degree=1, interactions=False, drop_reference=True):
    """The training and the new rows' columns, the ones first."""
    found = feature_columns(train, new, drop_reference)
    columns = [np.ones(len(train) + len(new))]
    columns += [column for own, _ in found for column in own] if degree else []
    numeric = [place for place, (_, power) in enumerate(found) if power]
    for total in range(2, degree + 1):
        for term in combinations_with_replacement(numeric, total):
            supported = all(term.count(place) <= found[place][1] for place in term)
            if supported and (interactions or len(set(term)) == 1):
                product = np.prod([found[place][0][0] for place in term], axis=0)
                if np.ptp(product[: len(train)]) > 1e-9:
                    columns.append(standard(product, len(train)))
    return np.split(np.column_stack(columns), [len(train)])


def independent_columns(matrix):
    kept, directions = [], np.empty((len(matrix), 0))
    for place, column in enumerate(matrix.T):
        left = column - directions @ (directions.T @ column)
        left -= directions @ (directions.T @ left)
        if np.linalg.norm(left) > 1e-8 * np.linalg.norm(column):
            kept.append(place)
            directions = np.column_stack([directions, left / np.linalg.norm(left)])
    return kept


def least_squares(train, new, params):
    penalty = params.get("lambda")
    degree, interactions = params.get("degree", 1), params.get("interactions")
    x, z = matrices(train, new, degree, interactions, drop_reference=not penalty)
    centre = train.target.mean()
    if penalty:
        x = np.vstack([x, np.sqrt(penalty) * np.eye(x.shape[1])[1:]])
    target = np.concatenate([train.target - centre, np.zeros(len(x) - len(train))])
    kept = slice(None) if penalty else independent_columns(x)
    return centre + z[:, kept] @ np.linalg.lstsq(x[:, kept], target)[0]


def forward(train, new, params):
    groups = [own for own, _ in feature_columns(train, new, True)]
    target = train.target - train.target.mean()

    def refit(chosen):
        columns = [np.ones(len(train) + len(new)), *(c for g in chosen for c in groups[g])]
        x, z = np.split(np.column_stack(columns), [len(train)])
        kept = independent_columns(x)
        weights = np.linalg.lstsq(x[:, kept], target)[0]
        error = np.sum((target - x[:, kept] @ weights) ** 2) / (target @ target)
        return round(error, 10), z[:, kept] @ weights

    chosen = []
    for _ in range(min(params["size"], len(groups))):
        left = [group for group in range(len(groups)) if group not in chosen]
        chosen.append(min(left, key=lambda group: refit([*chosen, group])[0]))
    return train.target.mean() + refit(chosen)[1]
