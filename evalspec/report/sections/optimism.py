"""How far each kind of score flatters the winner, over many simulated draws."""

from dataclasses import replace

from evalspec.phrases import count, listing
from evalspec.report.charts import HELD_OUT, TRAINING, TRUTH, Axis, Chart, Histogram, Rule
from evalspec.report.document import Block, Figure, Paragraph, Section, Table
from evalspec.report.estimate_charts import metric_axis
from evalspec.report.numbers import Rounding, bracketed, column, percent
from evalspec.report.text import capital
from evalspec.report.wording import metric_label
from evalspec.results.evaluation import Results
from evalspec.results.sections import Flattery, Optimism

_COLOURS = {"train": TRAINING, "selection": HELD_OUT, "test": TRUTH}
_SHARE = Rounding(0, percent=True, unit="%")


def section(results: Results) -> Section:
    found: Optimism = results.sections["optimism"]
    plan, label = results.plan, metric_label(results.plan.metric)
    if not found.kinds:
        unscored = f"The {label} is undefined in nearly every draw; simulate more rows."
        return Section("Optimism", [Paragraph(unscored)])
    names = {"train": "training", "selection": "held-out" if plan.criterion else "selection"}
    kinds = {names.get(name, name): kind for name, kind in found.kinds.items()}
    opening = Paragraph(
        f"The rows were drawn afresh {found.draws} times, and each time a winner was selected and "
        f"then scored on {count(found.test_rows, 'new test row')}.",
        f"A score's optimism is how much better it looks than that winner's true {label}.",
    )
    top = 1.05 * max(float(kind.chances.max()) for kind in kinds.values())
    charts = [
        Chart(
            f"optimism-{key}",
            f"The optimism of the {name} {label} over the draws, on either side of zero.",
            replace(metric_axis(plan.metric), label="optimism"),
            Axis("share of draws", 0, top, percent=True),
            [Histogram(kind.edges, kind.chances, colour=_COLOURS[key]), Rule(x=0, colour="ink")],
            name,
            "third",
        )
        for key, (name, kind) in zip(found.kinds, kinds.items())
    ]
    shares = listing(f"{_SHARE(kind.share)} for the {name} score" for name, kind in kinds.items())
    caption = [
        f"The share of draws that look better than the truth is {shares}.",
        "Bars to the right of zero flatter the winner; the most extreme draws are left off.",
    ]
    blocks: list[Block] = [opening, Figure(charts, caption), _table(results, found, kinds)]
    return Section("Optimism", [*blocks, Paragraph(*_lessons(results, found))])


def _table(results: Results, found: Optimism, kinds: dict[str, Flattery]) -> Table:
    metric, label = results.plan.metric, metric_label(results.plan.metric)
    rounded = column([found.true], metric)
    rows = [
        [
            capital(name),
            rounded(kind.mean_score),
            bracketed(kind.mean, metric),
            rounded(kind.median),
        ]
        for name, kind in kinds.items()
    ]
    mean = f"Mean optimism ({percent(results.plan.level)} interval)"
    return Table(
        f"Over the draws, the winner's true {label} is {rounded(found.true)} on average.",
        ["Score", f"Mean {label}", mean, "Median optimism"],
        rows,
    )


def _lessons(results: Results, found: Optimism) -> list[str]:
    if results.plan.candidates == 1:
        selecting = "With one candidate there is no luck to select for."
    elif found.kinds["selection"].flatters:
        selecting = "The selection score flatters it, since the winner is partly the luckiest."
    else:
        selecting = (
            "The selection score is not shown to flatter it: the luck of picking the best is "
            "small here, or offset by fitting to fewer rows."
        )
    skewed = any(kind.flatters and not (kind.mean.low or 0) > 0 for kind in found.kinds.values())
    return [
        "A few draws with a ruinous winner widen the intervals of the means, so read the medians."
        * skewed,
        "The training score flatters the winner, which was fitted to those very rows."
        if found.kinds["train"].flatters
        else "The training score is not shown to flatter the winner here.",
        selecting,
        "The test rows had no part in any choice, so their score errs only by chance: it is the "
        "one to quote.",
    ]
