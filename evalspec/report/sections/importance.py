"""How much each model relies on each feature."""

from dataclasses import replace

from evalspec.phrases import count, listing
from evalspec.report.charts import Rule, chart_name
from evalspec.report.document import Block, Figure, Paragraph, Section, Table
from evalspec.report.estimate_charts import interval_chart, metric_axis
from evalspec.report.numbers import interval, point, stated
from evalspec.report.sections import panels
from evalspec.report.text import code
from evalspec.report.wording import fitted, interval_heading, metric_label
from evalspec.results.evaluation import Results
from evalspec.results.sections import Importance
from evalspec.stats.estimates import Difference
from evalspec.vocabulary import METRICS

_MOST_DRAWN = 20


def section(results: Results) -> Section:
    found: Importance = results.sections["importance"]
    names = list(found.losses)
    blocks: list[Block] = [
        Paragraph(
            f"On {count(found.rows, 'held-out training row')}, each feature in turn was given "
            f"another row's value, to see how much worse the {metric_label(results.plan.metric)} "
            "gets.",
            "That shows what a model relies on, which need not be a cause.",
            "Features that move together can stand in for each other, so before you drop one, "
            f"compare a model without it: {code('model lean = … from all except x')}.",
            panels.left_out(names),
        )
    ]
    blocks += [_figure(results, name, found.losses[name]) for name in panels.drawn(names)]
    return Section("Importance of the features", blocks)


def _figure(results: Results, name: str, losses: dict[str, Difference]) -> Figure:
    plan, ranked = results.plan, list(losses.items())
    metric, shown = plan.metric, ranked[:_MOST_DRAWN]
    change = f"{'fall' if METRICS[metric].higher_is_better else 'rise'} in {metric_label(metric)}"
    doubtful = [place for place, (_, loss) in enumerate(ranked) if not (loss.low or 0) > 0]
    chart = interval_chart(
        chart_name("importance", name),
        f"The {change} of {name} when each feature is shuffled; {ranked[0][0]} comes first.",
        replace(metric_axis(metric), label=f"{change} when shuffled"),
        shown,
        doubtful,
        [Rule(x=0)],
    )
    model, (first, most) = fitted(results.models[name]), ranked[0]
    takeaway = (
        f"{model} is not shown to rely on any one feature."
        if len(doubtful) == len(ranked)
        else f"{model} relies most on {code(first)}: the {change} is {stated(most, metric)}."
    )
    unsure = listing((code(ranked[place][0]) for place in doubtful), most=5)
    caption = [
        takeaway,
        f"A grey square marks a feature whose effect may be chance: {unsure}."
        if 0 < len(doubtful) < len(ranked)
        else "",
        f"The chart shows the first {len(shown)} of {len(ranked):,}."
        if len(shown) < len(ranked)
        else "",
    ]
    rows = [
        [code(feature), point(loss, metric), interval(loss, metric)] for feature, loss in ranked
    ]
    unit = ", in percentage points" if chart.x.percent else ""
    header = ["Feature", "Change", interval_heading(plan.level)]
    return Figure([chart], caption, Table(f"The {change} of {code(name)}{unit}", header, rows))
