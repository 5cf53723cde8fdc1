"""Apply a spec's protocol to the used rows: their parts and their folds."""

from dataclasses import dataclass, replace

import numpy as np

from evalspec.arrays import Flags, Integers
from evalspec.data.identity import exact_keys
from evalspec.data.labels import as_labels
from evalspec.data.table import Column
from evalspec.diagnostics import mistake
from evalspec.expressions import ColumnRef, Expression
from evalspec.interpreter.binding.sources import Stacked
from evalspec.interpreter.binding.split_checks import (
    TEST,
    TRAIN,
    VALIDATION,
    check_given_folds,
    check_given_parts,
    check_purged,
    refuse_heavy_loss,
    too_few,
)
from evalspec.interpreter.binding.target import Target
from evalspec.interpreter.binding.used import UsedRows, at_rows, examples, labelling, require_filled
from evalspec.interpreter.splits import splitting
from evalspec.interpreter.splits.folds import Folds
from evalspec.interpreter.splits.sample import Sample
from evalspec.limits import require_memory
from evalspec.phrases import count
from evalspec.plan import Protocol
from evalspec.randomness import derive
from evalspec.spec import File, Select, Spec, Split

DEFAULT_FOLDS = 10
OUTER_FOLDS = 5
_BYTES_A_REPEAT = 10  # for each row: its fold, and at least one held-out prediction


@dataclass(frozen=True, eq=False)
class Parts:
    protocol: Protocol
    training: Sample  # every row outside the test set, fold by fold
    test: Sample
    both: Sample  # the one and then the other, in the same memory
    folds: tuple[Folds, ...]  # of each repeat
    fold_labels: tuple[str, ...] = ()  # of `folds in`
    purged: int = 0  # training rows dropped because their group goes on into the test set
    copied: int = 0  # rows that repeat an earlier one, and stay with it


def _whole_sample(spec: Spec, used: UsedRows, target: Target | None) -> tuple[Sample, int]:
    """Every used row, in order of identity, and how many are copies to be kept together."""
    keys, times = used.keys(), None
    groups = exact_keys(_filled(used, spec.group)) if spec.group else None
    if spec.order:
        column = require_filled(used.table, used.column(spec.order), spec.order.span)
        if column.kind == "text":
            raise mistake(
                f"`{column.name}` is text, which has no order in time: {examples(column, [0])}",
                spec.order.span,
                'order by a number or a date; `data "…" dates "%d/%m/%Y"` says how dates are spelt',
            )
        times = column.values
    copies = used.copies(keys) if groups is None and times is None else None
    sample = Sample(
        np.arange(len(keys)),
        keys,
        np.zeros(len(keys)) if target is None else target.values,
        0 if target is None else len(target.classes),
        copies if groups is None else groups,
        times,
    )
    return sample.take(keys.argsort()), 0 if copies is None else int((keys != copies).sum())


def _filled(used: UsedRows, column: ColumnRef) -> Column:
    return require_filled(used.table, labelling(used.table, column), column.span)


def divide(spec: Spec, used: UsedRows, target: Target | None) -> Parts:
    sample, copied = _whole_sample(spec, used, target)
    protocol = _unsplit(spec, used, sample, copied)
    if not spec.fits_models:
        return Parts(protocol, sample.take(slice(0, 0)), sample, sample, (), copied=copied)
    select = spec.select or Select("cv")
    split, name = _shares(spec, select)
    if spec.select is None and (split.validation or spec.validation):
        select = Select("validation")
    part = _parts(spec, used, sample, split)
    labels: tuple[str, ...] = ()
    if select.column:
        sample, labels = _with_given_folds(used, sample, part, select.column)
    if (part == VALIDATION).any():
        sample = replace(sample, validation=part == VALIDATION)
    training, test = (sample.take(np.flatnonzero(rows)) for rows in (part != TEST, part == TEST))
    before = len(training)
    if spec.order and training.groups is not None and test.groups is not None:
        training = training.take(np.flatnonzero(~np.isin(training.groups, test.groups)))
        refuse_heavy_loss(spec, before - len(training), before)

    protocol = replace(
        protocol,
        split=name,
        method=select.method,
        folds=_fold_count(spec, select, training),
        repeats=select.repeats,
        fold_column=labelling(used.table, select.column).name if select.column else None,
        one_se=select.one_se,
    )
    require_memory(
        _BYTES_A_REPEAT * len(training) * select.repeats,
        f"repeating the folds {select.repeats:,} times",
        "use fewer repeats",
        select.span,
    )
    order, folds = splitting.arrange(training, protocol, spec.seed)
    training = training.take(order)
    if select.column:
        check_given_folds(spec, used, training, select.column)
    if spec.group and spec.order:
        check_purged(spec, folds[0])
    protocol = replace(protocol, folds=folds[0].count)
    both, cut = training.followed_by(test), len(training)
    training, test = both.take(slice(0, cut)), both.take(slice(cut, None))
    return Parts(protocol, training, test, both, folds, labels, before - cut, copied)


def _unsplit(spec: Spec, used: UsedRows, sample: Sample, copied: int) -> Protocol:
    """What holds of the rows however they are divided."""
    identity = [used.table.columns[position] for position in used.identity]
    if spec.id:
        identity = [labelling(used.table, spec.id)]
    return Protocol(
        split="all",
        method=None,
        stratified=bool(sample.classes) and not spec.order,
        group=labelling(used.table, spec.group).name if spec.group else None,
        copies_together=bool(copied),
        order=used.column(spec.order).name if spec.order else None,
        identity=tuple(column.name for column in identity),
    )


def _with_given_folds(
    used: UsedRows, sample: Sample, part: Integers, column: ColumnRef
) -> tuple[Sample, tuple[str, ...]]:
    """The sample with the folds of `folds in`, and their labels. A test row needs no fold."""
    given, rows = as_labels(labelling(used.table, column)), np.sort(sample.rows[part != TEST])
    require_filled(replace(used.table, lines=used.table.lines[rows]), given.take(rows), column.span)
    return replace(sample, given_folds=given.values[sample.rows]), tuple(given.labels)


def _shares(spec: Spec, select: Select) -> tuple[Split, str]:
    """The shares of the rows that no `test on` or `validate on` claims, and the split's name."""
    given = spec.test or spec.validation
    carved = select.method == "validation" and not spec.validation
    if spec.split and spec.split.test:
        if spec.test or (spec.validation and spec.split.validation):
            raise mistake(
                f"`split` and `{'test' if spec.test else 'validate'} on` both say which rows "
                "are held back",
                spec.split.span,
                "remove one of them",
            )
        split = spec.split
    elif spec.split:
        return spec.split, "none"
    elif spec.test:
        held = splitting.VALIDATION_SHARE if carved else 0.0
        split = Split(1 - held, held, 0)
    else:
        split = Split(0.6, 0.2, 0.2) if carved else Split(0.8, 0, 0.2)
    return split, "given" if given else "/".join(f"{100 * s:.6g}" for s in split.shares if s)


def _parts(spec: Spec, used: UsedRows, sample: Sample, split: Split) -> Integers:
    part = np.zeros(len(sample), np.int8)
    for code, name, rule in (
        (VALIDATION, "validation", spec.validation),
        (TEST, "test", spec.test),
    ):
        if rule is not None:
            rows = _given_rows(used, name, rule)[sample.rows]
            if len(both := sample.rows[rows & (part > 0)]):
                message = f"{count(len(both), 'row')} would both validate and test"
                raise at_rows(
                    message, used.table, np.sort(both), rule.span, "make the two disjoint"
                )
            part[rows] = code
    free = np.flatnonzero(part == TRAIN)
    rule = spec.test or spec.validation
    if not len(free):
        raise mistake(
            "no rows are left to train on", rule.span if rule else None, "hold fewer rows back"
        )
    rest = sample if rule is None else sample.take(free)
    if split.train < 1:
        if spec.order and spec.validation and split.test:  # the test set is the last rows of all
            free, rest = np.arange(len(sample)), sample
        cut = splitting.cut(rest, split.shares, derive(spec.seed, "split"))
        part[free] = np.where(cut > TRAIN, cut, part[free])
        if not (part == TRAIN).any():
            raise too_few(spec, sample, spec.split, "split into training and test rows")
    if rule is not None:
        check_given_parts(spec, used, sample, part, rule.span)
    return part


def _given_rows(used: UsedRows, part: str, rule: File | Expression) -> Flags:
    if isinstance(rule, File):
        assert isinstance(used.table, Stacked)
        rows = used.table.rows_of(part)
    else:
        rows = used.condition(rule)
    if not rows.any():
        raise mistake(f"the {part} set has no rows", rule.span, "check it against the data")
    return rows


def _fold_count(spec: Spec, select: Select, training: Sample) -> int:
    most = splitting.most_folds(training)
    fewest = 2 if training.times is None else 1  # in time order, the first block only trains
    if most < fewest:
        raise too_few(spec, training, spec.select, "hold any out for selection")
    if select.folds is None:
        if spec.metrics and spec.metrics[0].text == "auc" and training.classes:
            rows = np.bincount(training.target)
            most = min(most, max(int(rows[rows > 0].min()), 2))
        return min(DEFAULT_FOLDS, most)
    if select.folds > most:
        raise too_few(spec, training, select, f"make {select.folds:,} folds", most)
    return select.folds


def nest(spec: Spec, training: Sample) -> Folds:
    """The outer folds, in each of which a whole selection must be possible."""
    outer = splitting.outer_folds(training, OUTER_FOLDS, spec.seed)
    if spec.group and spec.order:
        check_purged(spec, outer)
    if splitting.Units.of(training.take(outer.training(0))).count < 2:
        raise too_few(spec, training, spec.split, "repeat the selection inside outer folds")
    return outer
