"""The report of a run: as files, as a notebook shows it, and as matplotlib figures."""

from uuid import uuid4

from matplotlib.figure import Figure

from evalspec.report import pages
from evalspec.report.charts import Axis, Chart, Line
from evalspec.report.document import Document
from evalspec.report.drawing import draw, house_style
from evalspec.report.outline import document
from evalspec.report.svg import inline, svg_file
from evalspec.results.evaluation import Results


def render(results: Results) -> dict[str, str]:
    """The text of each file, by its path in the report's folder."""
    report = document(results)
    drawings = _drawings(report)
    inlined = {name: inline(svg, name) for name, svg in drawings.items()}
    return {
        "report.html": pages.html(report, inlined, page=True),
        "report.md": pages.markdown(report),
        **{f"figures/{name}.svg": svg for name, svg in drawings.items()},
    }


def fragment(results: Results) -> str:
    """HTML for a notebook. Its ids are new each time, since a page may show one result twice."""
    report = document(results)
    inlined = {name: inline(svg, f"e{uuid4().hex[:10]}") for name, svg in _drawings(report).items()}
    return pages.html(report, inlined, page=False)


def figures(results: Results) -> dict[str, Figure]:
    """By the names of their files."""
    with house_style():
        return {chart.name: draw(chart) for chart in document(results).charts()}


def warm_up() -> None:
    """Pay what a first report costs extra, in a process that is waiting for the results."""
    pages.template("html")
    pages.template("md")
    sample = Line([0, 1], [0, 1], marker="o", label="sample")
    with house_style():
        inline(svg_file(Chart("sample", "", Axis("x"), Axis("y"), [sample])), "sample")


def _drawings(report: Document) -> dict[str, str]:
    with house_style():
        return {chart.name: svg_file(chart) for chart in report.charts()}
