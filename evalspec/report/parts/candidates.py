"""Tables of candidates and their selection scores."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import nsmallest

from evalspec.plan import Plan
from evalspec.report import wording
from evalspec.report.document import MOST_ROWS, Table
from evalspec.report.numbers import Rounding, column
from evalspec.report.sweeps import setting
from evalspec.report.text import backticked, capital, code, strong
from evalspec.results.evaluation import Candidate, ModelResult
from evalspec.vocabulary import METRICS

_BEST_SHOWN = 50
_STATUS = {"ok": "", "not-converged": "did not converge", "separated": "classes separated"}


def table(plan: Plan, model: ModelResult) -> Table:
    shown: Sequence[int] = range(len(model.candidates))
    caption = f"Every candidate of {code(model.name)}"
    if len(shown) > MOST_ROWS:
        best = nsmallest(_BEST_SHOWN, shown, key=lambda i: _loss(plan, model.candidates[i]))
        caption = (
            f"The best {_BEST_SHOWN} of the {len(shown):,} candidates of {code(model.name)}; "
            f"{code('results.json')} has all"
        )
        shown = sorted({*best, model.selected or 0})
    header, numbers = number_columns(plan, [model.candidates[i] for i in shown], with_se=True)
    rows = []
    for i, cells in zip(shown, numbers):
        name = code(setting(model.plan, i, model.plan.swept))
        rows.append([strong(name) if i == model.selected else name, *cells, _note(model, i)])
    return Table(caption, ["Candidate", *header, "Note"], rows, "l" + "r" * len(header) + "l")


def number_columns(
    plan: Plan, candidates: Sequence[Candidate | None], with_se: bool = False
) -> tuple[list[str], list[list[str]]]:
    """The headings and each candidate's cells: training, selection and any true score."""
    label = wording.metric_label(plan.metric)
    known = [c or Candidate({}, None, None, None) for c in candidates]
    of_score = score_rounding(plan, known)
    of_metric = of_score
    if not wording.score_metric(plan):
        of_metric = column((c.train for c in known), plan.metric)
    columns = {
        f"Training {label}": [of_metric(c.train) for c in known],
        capital(wording.score_label(plan)): [of_score(c.score) for c in known],
    }
    if with_se and any(c.se is not None for c in known):
        columns["Standard error"] = [of_score(c.se) for c in known]
    if any("true" in c.extras for c in known):
        columns[f"True {label}"] = [of_metric(c.extras.get("true")) for c in known]
    return list(columns), [list(cells) for cells in zip(*columns.values())]


def score_rounding(plan: Plan, candidates: Sequence[Candidate]) -> Rounding:
    """Three digits of the best score, or four if that is what tells it from the next."""
    if plan.protocol.method != "vc" and not wording.score_metric(plan):
        return Rounding(1)
    best = [c.score for c in nsmallest(2, candidates, key=lambda c: _loss(plan, c))]
    rounded = column(best[:1] if best and best[0] else best, wording.score_metric(plan))
    finer = rounded.finer()
    apart = len({rounded(score) for score in best}) < len({finer(score) for score in best})
    return replace(finer if apart else rounded, most=4)


def _loss(plan: Plan, candidate: Candidate) -> float:
    metric = wording.score_metric(plan)
    if candidate.score is None:
        return float("inf")
    return -candidate.score if metric and METRICS[metric].higher_is_better else candidate.score


def _note(model: ModelResult, position: int) -> str:
    candidate = model.candidates[position]
    status = _STATUS.get(candidate.status, candidate.status)
    if candidate.status == "failed" and candidate.message:
        status += f": {backticked(candidate.message)}"
    return "; ".join(filter(None, ["selected" if position == model.selected else "", status]))
