"""Each saved form must give the cells that were typed into CLEAN, or name the line at fault."""

import gzip

import pytest

from evalspec import limits
from evalspec.data.reading import read_table
from tests.data.tables import contents, read, refusal, texts

CLEAN = "x,town,y\n1,Köln,0.5\n2,New York,1.25\n3,Oslo,-2\n4,Oslo,7\n5,Köln,\n"
CELLS = {
    "x": ("number", ["1", "2", "3", "4", "5"]),
    "town": ("text", ["Köln", "New York", "Oslo", "Oslo", "Köln"]),
    "y": ("number", ["0.5", "1.25", "-2", "7", ""]),
}
BODY = CLEAN.partition("\n")[2]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SPACED = CLEAN.replace("New York", '"New York"').replace(",\n", ",NA\n")

FORMS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr cr lf": CLEAN.replace("\n", "\r\r\n"),
    "no final newline": CLEAN.rstrip("\n"),
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": CLEAN.replace("0.5", '"0,5"').replace("1.25", '"1,25"'),
    "bars": CLEAN.replace(",", "|"),
    "spaces": SPACED.replace(",", "   ").replace("\n", " \n  "),
    "spaces and tabs": SPACED.replace(",", "\t", 4).replace(",", " "),
    "spaces and decimal commas": SPACED.replace(",", " ").replace(".", ","),
    "space before quotes": SPACED.replace(",", " , "),
    "excel's hint": "sep=;\r\n" + EUROPEAN,
    "title": "Trial\n" + CLEAN,
    "padded title": "Trial,,\n,,\n" + CLEAN,
    "title with a comma": "Trial, spring\n" + CLEAN,
    "title as wide as the table": "Trial, north field, spring\n\n" + CLEAN,
    "title wider than the table": "Trial, a, b, c, d\n" + CLEAN,
    "title with a year": "Trial,2024\n\n" + CLEAN,
    "title with an inch mark": 'Pots of 5" depth\n' + CLEAN,
    "title in another separator": "Trial, north, spring\n" + EUROPEAN,
    "two titles": "Trial\nSource:,Lab,\n\n" + CLEAN,
    "facts above": "Rows,5,\nVersion,2,beta\nBy,me,you\n\n" + CLEAN,
    "numpy's header": "# " + SPACED.replace(",", " "),
    "comments": "# made by hand\n# a, b, c\n" + CLEAN,
    "note": CLEAN + "\nSource: the lab, 2024\nAll weights in grams\n",
    "remark right below": CLEAN + "Source: the lab\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "no-break space": CLEAN.replace(" ", "\u00a0"),
    "padded note": CLEAN + ",,\nSource: the lab,,\n",
    "empty rows": "\n\n" + CLEAN.replace("\n3", "\n,,\n \n3") + ",,\n\n",
    "an empty row after each": CLEAN.replace("\n", "\n\n"),
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in CLEAN.splitlines()),
    "trailing separator in the header": CLEAN.replace("y\n", "y,\n", 1),
    "trailing separator in the rows": "x,town,y\n" + BODY.replace("\n", ",\n"),
    "outer spaces": CLEAN.replace(",", " , "),
    "unicode minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_table(tmp_path, form):
    assert contents(read(tmp_path, FORMS[form])) == CELLS


MISTAKES = {
    "short row": (CLEAN.replace("3,Oslo,-2", "3,Oslo"), "line 4 has 2 cells, but the header has 3"),
    "long row": (CLEAN.replace("New York", "York, UK"), "line 3 has 4 cells, but the header has 3"),
    "long row that ends in a gap": (CLEAN.replace("5,K", "5,5,K"), "line 6 has 4 cells"),
    "short first row": (CLEAN.replace("1,Köln,0.5", "1"), "line 2 has 1 cell,"),
    "cut off after an empty row": (CLEAN + "\n6,Os", "line 8 has 2 cells"),
    "header too short": ("x,y\n" + BODY, "line 2 has 3 cells, but the header has 2"),
    "header too long": ("x,town,y,z\n" + BODY, "line 2 has 3 cells, but the header has 4"),
    "no header": (BODY, "`columns [a, b, c]`"),
    "no header, below a title": ("Trial\n" + BODY, "line 2 looks like data"),
    "no header, all text": ("a,u\nb,v\na,v\nb,u\n", "line 1 looks like data"),
    "header again": (CLEAN + CLEAN, "line 7 repeats the header"),
    "units": ("x,town,y\ncm,,kg\n" + BODY, "line 2 has units or dashes"),
    "rule": ("x,town,y\n--,--,--\n" + BODY, "line 2 has units or dashes"),
    "totals": (CLEAN + "Total,,6.75\n", "line 7 is a totals row"),
    "totals in a text column": (CLEAN + "15,Total sales,6.75\n", "line 7 is a totals row"),
    "totals without a label": (CLEAN + "15,,6.75\n", "line 7 is a totals row"),
    "averages": (CLEAN + "3,Average,1.6875\n", "line 7 is a totals row"),
    "totals and averages": (CLEAN + "15,Total,6.75\n3,Mean,1.7\n", "line 7 is a totals row"),
    "a rounded mean": (CLEAN + "Mean,,1.7\nSD,,3.8\n", "line 7 is a totals row"),
    "subtotals": (CLEAN + ("15,North total,6.75\n" + BODY) * 2, "line 7 is a totals row"),
    "open quote": (CLEAN.replace("3,Oslo", '3,"Oslo'), "a quote opens a cell on line 4"),
    "stray cell": (CLEAN.replace("\n", ",\n").replace("7,", "7,8"), "line 5 has `8` to the right"),
    "empty": ("", "t.csv has no rows of data"),
    "only a header": ("x,y\n", "t.csv has no rows of data"),
    "binary": (bytes(range(256)) * 4, "text"),
    "old workbook": (b"\xd0\xcf\x11\xe0" + bytes(99), "an old `.xls` workbook"),
    "web page": ("<!DOCTYPE html>\n<p>a,b</p>\n", "a web page"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-9], "damaged or unfinished gzip"),
    "cut parquet": (b"PAR1" + bytes(99), "damaged or unfinished Parquet"),
    "cut workbook": (b"PK\x03\x04" + bytes(99), "damaged workbook"),
}


@pytest.mark.parametrize("case", MISTAKES)
def test_a_mistake_is_named(tmp_path, case):
    content, expected = MISTAKES[case]
    assert expected in refusal(read, tmp_path, content)


def test_lines_are_the_files_own(tmp_path):
    table = read(tmp_path, 'Title\n\nx,note\n1,"a,\nb"\n\n2,c\n\nSource: me\n')
    assert table.lines.tolist() == [4, 7]
    assert table.notes == (
        "separated by commas",
        "skipped line 1, above the table",
        "skipped line 9, below the table",
        "skipped 1 empty line",
    )


def test_loose_quotes_are_part_of_the_cell(tmp_path):
    table = read(tmp_path, 'x,s\n1,5\'10"\n2,"Al" Smith\n3,"say \\"a, b\\""\n4,6\'1"\n')
    assert texts(table.columns[1]) == ["5'10\"", '"Al" Smith', 'say "a, b"', "6'1\""]


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_r_leaves_its_row_names_without_a_header(tmp_path, separator):
    table = read(tmp_path, '"a" "b"\n"1" 5 6\n"2" 7 8.5\n"3" 5 1\n'.replace(" ", separator))
    assert [column.name for column in table.columns] == ["", "a", "b"]
    assert texts(table.columns[2]) == ["6", "8.5", "1"]


@pytest.mark.parametrize("header", ["town,2019,2020", "0,1,2", ",a,b", "#,a,b"])
def test_unusual_headers_are_headers(tmp_path, header):
    table = read(
        tmp_path,
        header + "\n7,1.5,2.5\n8,3.5,9.5\n9,5.5,6.5\n".replace("\n", "\nt", 3 * ("town" in header)),
    )
    assert [column.name for column in table.columns] == header.split(",")


@pytest.mark.parametrize("cells", [["New York", "Oslo", "Rome"], ["1", "2.5", "3"]])
def test_one_column(tmp_path, cells):
    assert texts(read(tmp_path, "\n".join(["v", *cells])).columns[0]) == cells


def test_commas_in_names_and_numbers_are_no_separators(tmp_path):
    table = read(tmp_path, "Mass, kg;Height, m\n1,5;2,5\n3,5;4,5\n5,5;1,5\n")
    assert [column.name for column in table.columns] == ["Mass, kg", "Height, m"]


def test_wavelengths_are_names(tmp_path):
    rows = "400.5,401,402,403,404,405,406,407\n" + "3,1,4,1,5,9,2,6\n" * 2
    assert read(tmp_path, rows).columns[0].name == "400.5"


def test_a_bad_last_row_is_no_note(tmp_path):
    assert len(read(tmp_path, CLEAN + "\n6o,Oslo,1\n")) == 6


def test_a_label_that_only_sounds_like_a_total_is_a_row(tmp_path):
    assert len(read(tmp_path, CLEAN + "6,Total Recall,3\n")) == 6


def test_options_settle_a_file(tmp_path):
    assert contents(read(tmp_path, BODY, columns=("x", "town", "y"))) == CELLS
    assert contents(read(tmp_path, CLEAN.replace(",", ":"), separator=":")) == CELLS
    assert list(contents(read(tmp_path, BODY, columns=()))) == ["column1", "column2", "column3"]
    polish = read(tmp_path, "x,t\n1,Łódź\n".encode("cp1250"), encoding="cp1250")
    assert texts(polish.columns[1]) == ["Łódź"]


def test_options_that_do_not_fit_are_refused(tmp_path):
    assert "3 cells, but `columns` names 2" in refusal(read, tmp_path, BODY, columns=("a", "b"))
    assert "remove `columns" in refusal(read, tmp_path, CLEAN, columns=("a", "b", "c"))
    assert "line 2 is not text" in refusal(read, tmp_path, FORMS["cp1252"], encoding="utf-8")
    assert "no encoding `klingon`" in refusal(read, tmp_path, CLEAN, encoding="klingon")


def test_a_repeated_name_is_a_fault_of_both_columns(tmp_path):
    first, second, other = read(tmp_path, "x,x,y\n1,2,3\n4,5,7\n").columns
    assert first.fault.message == "the header on line 1 has 2 columns named `x`"
    assert second.fault and not other.fault


def test_paths(tmp_path):
    assert contents(read(tmp_path, CLEAN, name="run [1].xlsx")) == CELLS
    assert "is a folder" in refusal(read_table, tmp_path)
    assert "did you mean `run [1].xlsx`" in refusal(read_table, tmp_path / "run [2].xlsx")


def test_a_compressed_file_too_large_for_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 1e9)
    packed = gzip.compress(b"1,2\n" * 2**22) * 600  # 10 GB
    assert "reading `t.csv` needs about" in refusal(read, tmp_path, packed)
