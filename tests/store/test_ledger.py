import json
from concurrent.futures import ThreadPoolExecutor

from evalspec.store.ledger import Entry, Look


def entry(folder, plan, target="y"):
    look = Look("a.csv", target, plan)
    return Entry(folder / "evalspec.ledger", look, json.dumps({"format": 1, **look._asdict()}))


def test_runs_at_once_lose_no_line(tmp_path):
    entries = [entry(tmp_path, f"plan{n}") for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        counts = list(pool.map(lambda one: one.record(print), entries))
    assert sorted(counts) == list(range(1, 41))
    assert entries[0].path.read_text().splitlines() == sorted(one.line for one in entries)
    assert list(tmp_path.iterdir()) == [entries[0].path]


def test_a_merged_ledger_may_be_unsorted_with_repeats_and_the_next_line_tidies_it(tmp_path):
    a, b, c, other = *(entry(tmp_path, plan) for plan in "abc"), entry(tmp_path, "a", "z")
    merged = "\r\n".join([c.line, a.line, "", other.line, c.line]).encode()
    a.path.write_bytes(merged)
    assert a.record(print) == 2
    assert a.path.read_bytes() == merged
    assert b.record(print) == 3
    assert a.path.read_text().splitlines() == [a.line, b.line, c.line, other.line]
