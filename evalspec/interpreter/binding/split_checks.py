"""Refuse parts and folds that would leak, or that leave too little to train on."""

import numpy as np

from evalspec.arrays import Integers
from evalspec.diagnostics import Span, mistake
from evalspec.expressions import ColumnRef, Node
from evalspec.interpreter.binding.used import UsedRows, at_rows, examples, labelling
from evalspec.interpreter.splits import splitting
from evalspec.interpreter.splits.folds import Folds
from evalspec.interpreter.splits.sample import Sample
from evalspec.phrases import count
from evalspec.spec import Spec

TRAIN, VALIDATION, TEST = range(3)


def check_given_parts(
    spec: Spec, used: UsedRows, sample: Sample, part: Integers, span: Span | None
) -> None:
    if sample.times is not None:
        for later in (VALIDATION, TEST):
            early = (part == later) & (sample.times <= sample.times[part < later].max())
            if early.any():
                raise at_rows(
                    f"{count(int(early.sum()), 'held-back row')} would come no later than "
                    "rows that train",
                    used.table,
                    np.sort(sample.rows[early]),
                    span,
                    "hold back the last rows, or remove `order by`",
                )
    elif spec.group:
        _refuse_cut_groups(used, spec.group, sample, part, "parts", span)


def check_given_folds(spec: Spec, used: UsedRows, training: Sample, column: ColumnRef) -> None:
    assert training.given_folds is not None
    if spec.order:
        raise mistake(
            "given folds would train on the future",
            column.span,
            "write `select by 10-fold cv`, whose folds follow `order by`",
        )
    if training.given_folds.min() == training.given_folds.max():
        raise mistake(
            f"`{column.name}` has one value in the training rows, and folds need two",
            column.span,
            "name a column that numbers the folds, or write `select by 10-fold cv`",
        )
    if spec.group:
        _refuse_cut_groups(used, spec.group, training, training.given_folds, "folds", column.span)


def _refuse_cut_groups(
    used: UsedRows, group: ColumnRef, sample: Sample, side: Integers, sides: str, span: Span | None
) -> None:
    assert sample.groups is not None
    _, first, of_row = np.unique(sample.groups, return_index=True, return_inverse=True)
    if len(cut := np.sort(sample.rows[side != side[first][of_row]])):
        raise at_rows(
            f"the given {sides} cut through groups of `{group.name}`: "
            f"{examples(labelling(used.table, group), cut)}",
            used.table,
            cut,
            span,
            "put each group wholly on one side",
        )


def too_few(spec: Spec, sample: Sample, node: Node | None, job: str, most: int = 0) -> Exception:
    unit = "time" if spec.order else "group" if spec.group else "row"
    if sample.groups is not None and unit == "row":
        unit = "distinct row"
    return mistake(
        f"{count(splitting.Units.of(sample).count, unit)} to train on: too few to {job}",
        node.span if node else Span(str(spec.path)) if spec.path else None,
        f"write `select by {most}-fold cv`, or add rows" if most > 1 else "add rows",
    )


def check_purged(spec: Spec, folds: Folds) -> None:
    kept = [len(folds.training(fold)) for fold in range(folds.count)]
    before = sum(int((folds.fold < fold).sum()) for fold in range(folds.count))
    refuse_heavy_loss(spec, before - sum(kept) if min(kept) else before, before)


def refuse_heavy_loss(spec: Spec, lost: int, rows: int) -> None:
    if spec.group and 2 * lost > rows:
        raise mistake(
            f"groups of `{spec.group.name}` last so long that keeping them apart from later rows "
            "would cost over half the training rows",
            spec.group.span,
            "remove `keep together` to predict the future of known groups, "
            "or `order by` to predict new groups",
        )
