"""Results and the cell magic in a real Jupyter kernel."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

CELLS = {
    "setup": "%load_ext evalspec\nimport pandas as pd\n"
    "cars = pd.DataFrame({'x': range(40), 'y': [n * n % 11 + n for n in range(40)]})",
    "first": "%%evalspec cars --as kept\npredict y\nmodel straight = linear",
    "second": "%%evalspec cars --draft\npredict y\nmodel poly degree 1..2",
    "kept": "kept.winner",
    "figure": "next(iter(kept.figures.values()))",
    "no frame": "%%evalspec carz\npredict y",
    "no column": "%%evalspec cars\npredict yy",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "EVALSPEC_CACHE"):
            patch.setenv(name, str(folder))
        NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute(cwd=folder)
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells)}


def test_a_cell_shows_its_report_and_nothing_else(outputs):
    [shown] = outputs["first"]
    assert "straight" in shown.data["text/html"]
    assert "<html" not in shown.data["text/html"]
    assert outputs["kept"][0].data["text/plain"] == "'straight'"


def test_two_results_share_no_id(outputs):
    first, second = (
        set(re.findall(r'\sid="([^"]+)"', outputs[name][0].data["text/html"]))
        for name in ("first", "second")
    )
    assert not first & second


def test_a_figure_shows_as_a_picture(outputs):
    assert "image/png" in outputs["figure"][0].data


def test_a_mistake_fails_the_cell_with_its_message_and_no_traceback(outputs):
    assert outputs["no frame"][0].traceback == [
        "error: there is no frame named `carz`",
        "help: did you mean `cars`?",
    ]
    assert outputs["no column"][0].traceback[0] == "error: there is no column named `yy`"
