"""What was guessed, dropped, filled in or kept together before any fit."""

from collections.abc import Iterator

from evalspec.expressions import column_text
from evalspec.interpreter.binding.gathering import Gathered
from evalspec.interpreter.binding.used import GROUP_APART, INCOMPLETE, NO_TARGET
from evalspec.interpreter.problem import Problem
from evalspec.phrases import count, listing, ticked
from evalspec.results.evaluation import Finding


def preparation_findings(problem: Problem, features: Gathered, copied: int) -> tuple[Finding, ...]:
    return tuple(_findings(problem, features, copied))


def _findings(problem: Problem, features: Gathered, copied: int) -> Iterator[Finding]:
    plan, summary = problem.plan, problem.summary
    if plan.target_guessed:
        yield Finding(
            "target-guessed",
            f"The spec names no target, so the last column, `{plan.target}`, is predicted.",
            f"Add {ticked('predict ' + column_text(plan.target or ''))} to confirm it, "
            "or name another.",
        )
    dropped = [
        f"{count(summary.dropped[reason], 'row')} {reason}"
        for reason in (NO_TARGET, INCOMPLETE, GROUP_APART)
        if reason in summary.dropped
    ]
    if dropped:
        yield Finding(
            "rows-dropped",
            f"Of {count(summary.rows_read, 'row')} read, the evaluation leaves out "
            f"{listing(dropped)}.",
            "The results hold for rows like those that remain: check that the others are alike.",
        )
    gaps = {
        column.name: column.gaps
        for column in features.columns.values()
        if column.kind != "text" and column.gaps
    }
    if gaps:
        most_first = sorted(gaps, key=lambda name: -gaps[name])
        yield Finding(
            "values-imputed",
            "Missing numbers were filled with the mean of each fit's training rows: "
            f"{listing([f'{gaps[name]:,} in `{name}`' for name in most_first])}.",
            "Write `drop missing` to leave those rows out, or add a feature such as "
            f"{ticked(f'{_written(most_first[0], features)} is missing')} "
            "if a gap means something.",
        )
    if features.left_out:
        yield Finding(
            "columns-left-out",
            "`all` leaves out "
            f"{listing([f'`{name}` ({reason})' for name, reason in features.left_out.items()])}.",
            "To use one, name it after `from all,`. To confirm, write `from all except […]`.",
        )
    if copied:
        yield Finding(
            "duplicate-rows",
            f"{copied:,} of {count(summary.rows_used, 'row')} repeat an earlier row, far more "
            "than chance would give. Copies are kept together wherever evalspec splits the rows, "
            "and the intervals allow for them.",
            "Write `drop duplicates` if they are mistakes, or `id COLUMN` if they are separate "
            "cases.",
        )


def _written(name: str, features: Gathered) -> str:
    plain = any(t.position is not None and c.name == name for t, c in features.columns.items())
    return column_text(name) if plain else name
