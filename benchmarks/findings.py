"""How often findings cry wolf on sound evaluations, and how often they catch a planted fault.

Run `python -m benchmarks.findings`.
"""

import argparse
from collections import Counter

import numpy as np

import evalspec

ALARMS = {"target-leak", "looks-grouped", "looks-ordered", "underfit", "overfit"}


def features(rng, rows, width):
    return {f"x{i}": rng.normal(size=rows) for i in range(width)}


def signal(rng, table):
    columns = np.column_stack(list(table.values()))
    total = columns @ rng.normal(size=columns.shape[1])
    return total / total.std()


def noise(rng, rows):
    draws = [rng.normal(size=rows), rng.standard_t(4, rows) / 1.4, rng.exponential(size=rows) - 1]
    return draws[rng.integers(len(draws))] * rng.uniform(0.3, 1.5)


def coins(rng, logit):
    return np.where(rng.random(len(logit)) < 1 / (1 + np.exp(-logit)), "yes", "no")


def linear_table(rng, rows):
    table = features(rng, rows, rng.integers(2, 8))
    return table | {"y": signal(rng, table) + noise(rng, rows)}


def days(rows):
    return np.datetime64("2020-01-01") + np.arange(rows, dtype="timedelta64[D]")


def drift(rng, rows):
    memory = rng.uniform(0.7, 0.98)
    steps = rng.normal(size=rows) * np.sqrt(1 - memory**2)
    return np.convolve(steps, memory ** np.arange(200))[:rows]


def sound_linear(rng, rows):
    return rng.choice(["model linear", "model ridge", "model lasso"]), linear_table(rng, rows)


def sound_curve(rng, rows):
    x = rng.uniform(0, 1, rows)
    table = {"x": x, "y": np.sin(2 * np.pi * x) + 0.4 * noise(rng, rows)}
    if rng.random() < 0.5:
        table = {name: values[x.argsort()] for name, values in table.items()}
    return rng.choice(["model poly degree 1..12", "model knn k 1..40", "model tree"]), table


def sound_classes(rng, rows):
    table = features(rng, rows, rng.integers(2, 6))
    logit = signal(rng, table) * rng.uniform(1, 3) - rng.uniform(0, 2)
    return rng.choice(["model logistic", "model logistic lambda 1"]), table | {
        "y": coins(rng, logit)
    }


def sound_mixed(rng, rows):
    age, shop = rng.integers(18, 80, rows), rng.integers(0, 6, rows)
    y = (age - 50) / 20 + rng.normal(size=6)[shop] + noise(rng, rows)
    return "model ridge", {
        "customer_id": np.arange(rows) + 1000,
        "joined": rng.permutation(days(rows)),
        "store": rng.integers(0, 25, rows),
        "age": np.where(rng.random(rows) < 0.05, np.nan, age),
        "shop": np.array(list("abcdef"))[shop],
        "y": y,
    }


def sound_groups(rng, rows):
    return "keep together patient; model ridge", grouped(rng, rows, "patient")[1]


def sound_series(rng, rows):
    return "order by date; model ridge", ordered(rng, rows, dated=True)[1]


def leak(rng, rows):
    table = linear_table(rng, rows)
    y, jitter = table["y"], rng.normal(size=rows)
    match rng.integers(4):
        case 0:
            table["z"] = 3 * y + jitter * y.std() * rng.uniform(0, 0.2)
        case 1:
            table |= {"a": jitter, "b": y - jitter}
        case 2:
            table["z"] = np.exp(y / y.std())
        case _:
            table["y"] = np.where(y > 0, "yes", "no")
            table["status"] = np.where((y > 0) ^ (rng.random(rows) < 0.005), "closed", "open")
    return "", table


def grouped(rng, rows, name=None):
    table, member = linear_table(rng, rows), np.arange(rows) // rng.integers(4, 10)
    table["y"] = table["y"] + rng.normal(size=rows)[member] * table["y"].std()
    name = name or rng.choice(["patient", "subject_id", "farm", "g"])
    labels = np.char.add("p", member.astype(str)) if rng.random() < 0.5 else member
    order = rng.permutation(rows)
    return "model ridge", {n: v[order] for n, v in ({name: labels} | table).items()}


def ordered(rng, rows, dated=None):
    table = features(rng, rows, 3)
    table["y"] = signal(rng, table) + 2 * drift(rng, rows) + 0.3 * rng.normal(size=rows)
    return "model linear", {"date": days(rows)} | table if dated or rng.random() < 0.7 else table


def underfit(rng, rows):
    table = features(rng, rows, 3)
    a, b = table["x0"], table["x1"]
    missed = [a**2, a * b, 2 * np.sin(2.5 * a)][rng.integers(3)]
    return "model linear", table | {"y": b + missed + 0.5 * noise(rng, rows)}


def overfit(rng, rows):
    if rng.random() < 0.3:
        table = features(rng, 60, 35)
        return "model linear", table | {"y": table["x0"] + rng.normal(size=60)}
    return rng.choice(["model tree depth 25", "model knn k 1"]), linear_table(rng, rows)


def copies(rng, rows):
    table, again = linear_table(rng, rows), rng.integers(0, rows, rows // 10)
    return "", {name: np.concatenate([values, values[again]]) for name, values in table.items()}


def coded(rng, rows):
    table, kind = linear_table(rng, rows), rng.integers(0, 8, rows)
    effects = np.array([0, 2, -1, 1.5, -2, 1, -1.5, 0.5]) * table["y"].std()
    return "", table | {"kind": kind, "y": table["y"] + effects[kind]}


def short_range(rng, rows):
    x = rng.uniform(-1, 1, rows)
    return "model poly degree 1..3", {"x": x, "y": np.sin(4 * x) + 0.2 * rng.normal(size=rows)}


SOUND = [sound_linear, sound_curve, sound_classes, sound_mixed, sound_groups, sound_series]
PLANTED = {
    "target-leak": leak,
    "looks-grouped": grouped,
    "looks-ordered": ordered,
    "underfit": underfit,
    "overfit": overfit,
    "duplicate-rows": copies,
    "looks-categorical": coded,
    "edge-of-range": short_range,
}


def codes(make, seed, sizes):
    rng = np.random.default_rng(seed)
    spec, table = make(rng, int(rng.choice(sizes)))
    result = evalspec.run(f"predict y; {spec}", table, cache=False)
    return {finding["code"] for finding in result.to_dict()["findings"]}


def false_alarms(runs, seed=0):
    """The alarms of each sound evaluation."""
    return [
        codes(SOUND[run % len(SOUND)], [seed, run], [60, 150, 400, 2000]) & ALARMS
        for run in range(runs)
    ]


def caught(code, runs, seed=0):
    found = [code in codes(PLANTED[code], [seed, run], [200, 400, 2000]) for run in range(runs)]
    return sum(found) / runs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="for each fault and each sound kind")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    alarms = false_alarms(options.runs * len(SOUND), options.seed)
    raised = Counter(code for found in alarms for code in found)
    print(
        f"Sound evaluations with an alarm: {sum(map(bool, alarms))} of {len(alarms)}", dict(raised)
    )
    for code in PLANTED:
        print(f"{code}: caught in {caught(code, options.runs, options.seed):.0%}")


if __name__ == "__main__":
    main()
