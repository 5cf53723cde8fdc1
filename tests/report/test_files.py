"""What holds for the files of every report."""

import os
import re
import subprocess
import sys
from difflib import unified_diff
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure

from evalspec.report.files import figures, render
from evalspec.report.markup import anchor
from evalspec.report.outline import document
from evalspec.report.summary import summary
from tests.report import gallery

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def cells(html):
    """The text of every table cell."""
    found = re.findall(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", html)
    return [
        re.sub(r"<[^>]+>", "", cell).replace("&#34;", "&quot;").replace("&#39;", "'")
        for cell in found
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", gallery.SPECS)
def test_every_shape_of_result_gives_a_whole_report(name):
    files = gallery.files(name)
    markdown, html = files["report.md"], files["report.html"]
    charts = [chart.name for chart in document(gallery.results(name)).charts()]
    linked = re.findall(r"\]\((figures/[^)]+)\)", markdown)
    assert linked == [f"figures/{chart}.svg" for chart in charts] == list(files)[2:]
    assert html.count("<svg") == len(charts)
    for path in linked:
        assert ElementTree.fromstring(files[path]).findtext("{*}title")
    for text in (markdown, summary(gallery.results(name))):
        assert not re.search(r"\b(None|nan|inf|equal)\b|[\ufdd0\ufdd1]|p = 0\b(?!\.)", text)
    ids = re.findall(r'<[^>]* id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'<[^>]* href="#([^"]+)"', html)) <= set(ids)


@pytest.mark.parametrize("name", gallery.SPECS)
def test_markdown_renders_to_the_tables_and_headings_of_the_html(name):
    files = gallery.files(name)
    rendered = MARKDOWN.render(files["report.md"])
    assert cells(rendered) == cells(files["report.html"])
    headings = [anchor(title) for title in re.findall("<h2>(.*)</h2>", rendered)]
    assert re.findall('<a href="#(.*?)"', rendered) == headings
    assert "**" not in rendered


def test_users_text_makes_no_element_and_no_control_code():
    files = gallery.files("hostile")
    for page in (files["report.html"], MARKDOWN.render(files["report.md"])):
        assert not re.search(r"<(script|b|em)\b|<img src=x|<a href=\"[^#]", page)
        assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ 7*7 }} *b* [x](y)" in page
    assert not any("\x1b" in text for text in files.values())


def test_a_new_title_changes_only_the_lines_that_show_it():
    text, table = gallery.SPECS["headline"]
    after = render(gallery.run(text.replace("Does it bend?", "Is it straight?"), table()))
    before = gallery.files("headline")
    lines = unified_diff(before["report.md"].splitlines(), after["report.md"].splitlines(), n=0)
    assert sum(line.startswith("+") for line in list(lines)[2:]) == 2
    assert [name for name in before if before[name] != after[name]] == ["report.html", "report.md"]


def test_a_new_model_leaves_the_lines_and_figures_of_the_others():
    text, table = gallery.SPECS["models"]
    before, after = gallery.files("models"), render(gallery.run(text + "; model linear", table()))
    kept = set(after["report.md"].splitlines())
    lines = before["report.md"].splitlines()
    assert sum(line not in kept for line in lines) < 0.1 * len(lines)
    assert before["figures/selection-knn.svg"] == after["figures/selection-knn.svg"]


def test_the_bytes_do_not_depend_on_the_users_surroundings(tmp_path):
    (tmp_path / "matplotlibrc").write_text("font.size: 20\nlines.linewidth: 9\nsvg.fonttype: path")
    script = (
        "import sys; from tests.report import gallery; "
        "sys.stdout.buffer.write(''.join(gallery.files('headline').values()).encode())"
    )
    theirs = {
        "TZ": "Asia/Kathmandu",
        "LC_ALL": "C",
        "PYTHONHASHSEED": "7",
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | theirs,
        capture_output=True,
        check=True,
    )
    assert done.stdout.decode() == "".join(gallery.files("headline").values())


def test_figures_come_back_under_the_names_of_their_files():
    drawn = figures(gallery.results("headline"))
    assert [f"figures/{name}.svg" for name in drawn] == list(gallery.files("headline"))[2:]
    assert all(isinstance(figure, Figure) for figure in drawn.values())
    assert drawn["fit-poly"].axes[0].get_xlabel() == "x"
    assert drawn["fit-poly"]._repr_png_().startswith(b"\x89PNG")


def test_the_summary_loads_no_drawing_or_template_library():
    script = (
        "import sys, evalspec.report.summary; "
        "sys.exit(bool({'matplotlib', 'jinja2'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
