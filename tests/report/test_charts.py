import re
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from evalspec.report.charts import Axis, Chart, Line, ceiling, chart_name
from evalspec.report.drawing import draw, house_style
from evalspec.report.files import figures
from evalspec.report.svg import inline, svg_file
from tests.report import gallery


def line_chart(x, y, label="y", **axis):
    return Chart("test", "alt", Axis("x", **axis), Axis(label), [Line(x, y, marker="o")])


def svg(chart):
    with house_style():
        return svg_file(chart)


def test_one_ruinous_candidate_does_not_flatten_the_curve():
    assert 24 < ceiling([24, 19, 19.5, 20, 21, 1e9]) < 40


def test_an_ordinary_curve_is_shown_whole():
    assert ceiling([60, 24, 19, 19.5, 20, 27]) is None


def test_a_million_points_draw_as_small_as_a_thousand_and_keep_their_extremes():
    y = np.random.default_rng(0).normal(size=1_000_000)
    y[777_777] = 9
    assert len(svg(line_chart(np.arange(len(y)), y))) < 20_000
    with house_style():
        drawn = draw(line_chart(np.arange(len(y)), y))
    assert drawn.axes[0].lines[0].get_ydata().max() == 9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "y",
    [
        [None, None],
        [0, 0],
        [5, 5],
        [1e308, -1e308],
        [1e-300, 2e-300],
        [1e15, 1e15 + 1],
        [1, np.inf],
    ],
)
def test_degenerate_values_draw_without_a_warning(y):
    assert not re.search(r"\b(nan|inf)\b", svg(line_chart([1, 1], y)))


def test_a_log_axis_has_plain_text_labels():
    drawn = svg(line_chart([1e-8, 1e8], [1, 2], log=True))
    assert ">10⁻⁶<" in drawn
    assert "tspan" not in drawn


@pytest.mark.filterwarnings("error")
def test_a_label_is_neither_math_nor_markup_and_is_not_tidied():
    drawn = inline(svg(line_chart([1, 2], [1, 2], '$\\x$ <b> id="1.2345" 日本')), "page")
    assert '>$\\x$ &lt;b&gt; id="1.2345" 日本</text>' in drawn


def test_the_users_matplotlib_settings_change_nothing_and_survive():
    chart = line_chart([1, 2], [1, 2])
    expected = svg(chart)
    theirs = {"font.size": 30, "axes.grid": True, "text.usetex": True, "path.sketch": (1, 9, 2)}
    with matplotlib.rc_context(theirs):
        assert svg(chart) == expected
        assert matplotlib.rcParams["font.size"] == 30


def test_file_names_are_safe_and_distinct_on_a_disk_that_ignores_case():
    names = [chart_name("fit", name) for name in ("a", "A", "../a", "日本", "中国", "a" * 300)]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch("[a-z0-9_-]{1,60}", name) for name in names)


@pytest.mark.parametrize("name", ["headline", "models", "classes", "crowded", "criterion"])
def test_no_label_overlaps_another_or_leaves_its_figure(name):
    for title, figure in figures(gallery.results(name)).items():
        renderer = FigureCanvasAgg(figure).get_renderer()
        figure.draw(renderer)
        texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
        boxes = {text: text.get_window_extent(renderer).padded(-2) for text in texts}
        for text, box in boxes.items():
            assert all(figure.bbox.contains(*corner) for corner in box.corners()), (title, text)
        for a, b in combinations(texts, 2):
            assert not boxes[a].overlaps(boxes[b]), (title, a, b)
