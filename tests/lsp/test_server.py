import os

import pytest


def place(found):
    start, end = found.start, found.end
    return (start.line, start.character, end.line, end.character)


def test_a_mistake_comes_and_goes_as_you_type(editor):
    [found] = editor.type("predict mpg\nmodel ploy")
    assert place(found.range) == (1, 6, 1, 10)
    assert found.message == "there is no model family `ploy`\nhelp: did you mean `poly`?"
    assert editor.type("predict mpg\nmodel poly") == []


def test_positions_count_utf16_units_and_only_the_protocol_s_line_ends(editor):
    [found] = editor.type('note "\u2028"\r\ntitle "😀"; metric rsme')
    assert place(found.range) == (1, 19, 1, 23)


def test_a_repeated_statement_points_to_the_first(editor):
    [found] = editor.type("seed 1\nseed 2")
    assert place(found.related_information[0].location.range) == (0, 0, 0, 6)


def test_columns_are_checked_against_the_data(editor):
    [found] = editor.type("predict mpg from horsepwer")
    assert place(found.range) == (0, 17, 0, 26)
    assert "did you mean `horsepower`?" in found.message


def test_columns_of_a_hypothesis_s_file_and_of_a_simulation(editor):
    [found] = editor.type('id mpg\nhypothesis h = grades mgp in "cars.csv"')
    assert place(found.range) == (1, 22, 1, 25)
    [found] = editor.type("simulate 1e12 rows x ~ normal(0, 1), y ~ normal(x, 1)\npredict z")
    assert place(found.range) == (1, 8, 1, 9)


def test_trouble_with_the_file_is_shown_at_its_name(editor, tmp_path):
    (tmp_path / "short.csv").write_text("a,b\n1,2\n3\n4,5\n6,7\n")
    for line in (0, 1):
        [found] = editor.type("\n" * line + 'data "short.csv"')
        assert place(found.range) == (line, 5, line, 16)
        assert found.message.startswith("short.csv:3: ")
    [found] = editor.type('data "absent.csv"')
    assert "absent.csv" in found.message


def test_the_data_is_read_again_only_when_it_changes(editor, tmp_path):
    data = tmp_path / "cars.csv"
    assert editor.type("predict mpg") == []
    before = data.stat()
    data.write_text(data.read_text().replace("mpg", "kpl"))
    os.utime(data, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert editor.type("predict mpg ") == []
    os.utime(data, (1, 1))
    assert len(editor.type("predict mpg")) == 1


def test_a_spec_that_was_never_saved(editor):
    editor.open("untitled:Untitled-1")
    assert editor.type("predict y") == []
    assert len(editor.type("model ploy")) == 1


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("|", {"model", "predict", "require"}, {"from", "poly"}),
        ("seed 1; mo|", {"model"}, set()),
        ("model |", {"poly", "forest"}, {"model"}),
        ("model t = tree depth 3 min-|", {"min-leaf", "leaves", "from"}, {"depth", "k"}),
        ("metric rmse,\n  |", {"mae", "log-loss"}, {"model"}),
        ("select by |", {"loocv", "aic", "folds"}, {"test"}),
        ("select by 10-f|", {"fold"}, set()),
        ("predict mpg from |", {"horsepower", "net price", "all", "sqrt"}, {"model"}),
        ('title "😀"; predict mpg from mpg-h|', {"horsepower"}, {"all"}),
        ("predict mpg |", {"from", "as"}, {"mpg"}),
        ("simulate 9 rows x ~ normal(0, 1)\npredict |", {"x"}, {"mpg"}),
        ("compare |\nmodel a = knn", {"a", "winner", "all"}, {"knn"}),
        ("compare all by |", {"mcnemar"}, {"wilson"}),
        ("forbid |", {"target-leak", "accuracy"}, set()),
        ('data "cars.csv" |', {"separator"}, set()),
        ("# model |", set(), {"poly", "model"}),
        ('title "a |', set(), {"model"}),
    ],
)
def test_completion(editor, text, offered, withheld):
    labels = editor.complete(text).keys()
    assert offered <= labels
    assert not withheld & labels


def test_columns_are_offered_while_the_data_statement_is_far_away(editor, tmp_path):
    (tmp_path / "other.csv").write_text("a;b\n1;2\n3;4\n")
    assert "b" in editor.complete('predict |\ndata "other.csv"')


@pytest.mark.parametrize(("text", "end"), [("predict ne|", 10), ("predict `net p|`", 15)])
def test_a_column_is_completed_with_its_backticks(editor, text, end):
    edit = editor.complete(text)["net price"].text_edit
    assert (edit.new_text, place(edit.range)) == ("`net price`", (0, 8, 0, end))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sp|lit 80/20", "shares of training"),
        ("select |by aic", "how the best candidate is chosen"),
        ("model k|nn", "nearest training rows"),
        ("model tree min-|leaf 2", "`1` by default"),
        ("metric |mae", "lower is better"),
        ("predict |MPG", "a number column of cars.csv"),
        ("predict sq|rt(mpg)", "square root"),
    ],
)
def test_hover(editor, text, words):
    assert words in editor.hover(text)


def test_no_hover_over_a_number(editor):
    assert editor.hover("seed |1") is None


def test_formatting(editor):
    editor.type("MODEL knn k=5;seed 1\n# 😀")
    [edit] = editor.format()
    assert (edit.new_text, place(edit.range)) == ("model knn k 5\nseed 1\n# 😀\n", (0, 0, 1, 4))
    editor.type("model knn k [")
    assert editor.format() == []


def test_highlighting_follows_the_parser(editor):
    editor.type('title "😀" # c\nid model; model knn k 5')
    data = editor.colours()
    tokens = [(*data[i : i + 3], editor.legend[data[i + 3]]) for i in range(0, len(data), 5)]
    assert tokens == [
        (0, 0, 5, "keyword"),
        (0, 6, 4, "string"),
        (0, 5, 3, "comment"),
        (1, 0, 2, "keyword"),
        (0, 3, 5, "variable"),
        (0, 7, 5, "keyword"),
        (0, 6, 3, "type"),
        (0, 4, 1, "parameter"),
        (0, 2, 1, "number"),
    ]


def test_no_half_typed_spec_stops_the_server(editor):
    text = 'data "cars.csv"\npredict mpg from log(`net price`),\n mpg in [1]\nmodel m = knn k 1..3'
    for end in range(len(text) + 1):
        editor.complete(text[:end] + "|")
        editor.hover(text[: max(end - 1, 0)] + "|" + text[max(end - 1, 0) : end])
        editor.colours()
        editor.format()
    assert editor.type("model ploy")
