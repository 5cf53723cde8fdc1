"""Plain scikit-learn refits, on a design that shares no code with ours."""

from dataclasses import replace

import numpy as np

from tests.models.plain_linear import awkward


def with_classes(data, classes):
    """The target, cut into classes of equal size; 0 leaves it a number."""
    if not classes:
        return data
    cuts = np.quantile(data.target, np.arange(1, classes) / classes)
    return replace(data, target=np.searchsorted(cuts, data.target), classes=classes)


def train_and_new(rows, classes=0, **options):
    data = with_classes(awkward(rows + 60, **options), classes)
    return data.take(slice(rows)), data.take(slice(rows, None))


def columns(train, new, standardise):
    """The training and the new rows: gaps filled with the mean, and a column for each level."""
    found = []
    for _, at, levels in train.features:
        if levels:
            codes = np.concatenate([train.codes[:, at], new.codes[:, at]])
            found += [1.0 * (codes == level) for level in np.unique(train.codes[:, at])]
            continue
        x = np.concatenate([train.numbers[:, at], new.numbers[:, at]])
        known = x[: len(train)][~np.isnan(x[: len(train)])]
        x = np.where(np.isnan(x), known.mean() if len(known) else 0, x)
        if standardise:
            own = x[: len(train)]
            x = (x - own.mean()) / own.std() if len(set(known)) > 1 else 0 * x
        found.append(x)
    return np.split(np.column_stack(found), [len(train)])


def outputs(model, matrix, classes):
    if not classes:
        return model.predict(matrix)
    shares = np.zeros((len(matrix), classes))
    shares[:, model.classes_] = model.predict_proba(matrix)
    return shares


def refit(model, train, new, standardise):
    x, z = columns(train, new, standardise)
    return outputs(model.fit(x, train.target), z, train.classes)
