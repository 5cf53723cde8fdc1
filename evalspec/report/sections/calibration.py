"""Whether predicted probabilities come true as often as they say."""

from evalspec.phrases import count, listing
from evalspec.report.charts import Axis, Chart, Intervals, Line, Mark, chart_name
from evalspec.report.document import Block, Figure, Paragraph, Section, Table
from evalspec.report.numbers import column, percent
from evalspec.report.sections import panels
from evalspec.report.text import code
from evalspec.report.wording import interval_heading
from evalspec.results.evaluation import Results
from evalspec.results.sections import Bin, Calibration, Reliability

_RATE = "error"  # any metric that is shown as a percentage


def section(results: Results) -> Section:
    found: Calibration = results.sections["calibration"]
    plan, everyone = results.plan, found.models | found.hypotheses
    event = f"{code(plan.positive)}" if plan.positive else "the class that is predicted"
    blocks: list[Block] = [
        Paragraph(
            f"Rows are sorted into bins by their probability of {event}.",
            "In a calibrated model, the rows given 70% come true 70% of the time.",
            "Models are judged on held-out training rows." if found.models else "",
            "Hypotheses are judged on the rows that they are scored on."
            if found.hypotheses
            else "",
            "A draft keeps the test rows shut, so it says nothing of hypotheses."
            if results.is_shut and bool(plan.hypotheses)
            else "",
        )
    ]
    if not everyone:
        return Section("Calibration", blocks)
    names = list(everyone)
    charts = [_chart(name, everyone[name], len(names) > 1) for name in panels.drawn(names)]
    caption = [
        *(_verdict(name, everyone[name]) for name in panels.drawn(names)),
        f"Whiskers are {percent(plan.level)} intervals, and calibrated bins lie on the diagonal.",
        panels.left_out(names),
    ]
    blocks.append(Figure(charts, caption, _table(everyone, plan.level)))
    if off := [name for name, own in everyone.items() if any(part.off for part in own.bins)]:
        advice = (
            f"Where a bin is off, do not read the probabilities of {listing(map(code, off))} as "
            "chances, though they may still rank rows well."
        )
        remedy = (
            f"Selecting by {code('metric log-loss')} favours candidates whose probabilities hold."
        )
        proper = plan.metric in ("log-loss", "brier")
        selectable = not proper and not set(off).isdisjoint(found.models)
        blocks.append(Paragraph(advice, remedy * selectable))
    return Section("Calibration", blocks)


def _chart(name: str, found: Reliability, titled: bool) -> Chart:
    # Rare events would crowd into one corner of the whole square.
    top = min(1.1 * max(max(p.predicted, p.observed.high or 0, 0.01) for p in found.bins), 1)
    marks: list[Mark] = [Line([0, top], [0, top], "dotted", colour="grey")]
    for off, colour, marker, label in (
        (False, "blue", "o", ""),
        (True, "red", "s", "beyond chance"),
    ):
        if bins := [part for part in found.bins if part.off == off]:
            value, low, high = zip(*((s.value, s.low, s.high) for _, s, _ in bins))
            at = [part.predicted for part in bins]
            marks.append(Intervals(at, value, low, high, marker, True, label=label, colour=colour))
    alt = f"How often the predictions of {name} came true, against their probability."
    x, y = (
        Axis(label, percent=True) for label in ("predicted probability", "share that came true")
    )
    return Chart(chart_name("calibration", name), alt, x, y, marks, name * titled, "half", True)


def _verdict(name: str, found: Reliability) -> str:
    off = [part for part in found.bins if part.off]
    if not off:
        return f"No bin of {code(name)} is further from the diagonal than chance allows."
    worst = max(off, key=_miss)
    rounded = column([worst.predicted, worst.observed.value], _RATE, digits=2)
    return (
        f"{code(name)} is off in {len(off)} of {count(len(found.bins), 'bin')}: where it says "
        f"{rounded(worst.predicted)}, {rounded(worst.observed.value)} come true."
    )


def _miss(part: Bin) -> float:
    return abs(part.predicted - (part.observed.value or 0))


def _table(everyone: dict[str, Reliability], level: float) -> Table:
    rows = []
    for name, found in everyone.items():
        rounded = column((part.predicted for part in found.bins), _RATE, digits=2)
        rows += [
            [
                code(name),
                f"{seen.rows:,}",
                rounded(predicted),
                rounded(seen.value),
                rounded.between(seen.low, seen.high),
            ]
            for predicted, seen, _ in found.bins
        ]
    header = ["Name", "Rows", "Predicted", "Came true", interval_heading(level)]
    return Table("The bins", header, rows)
