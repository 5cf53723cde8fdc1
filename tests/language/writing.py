"""Random specs for the property tests and the fuzzer: sound in every style, or broken."""

COLUMNS = ["x", "y", "model", "year", "from", "in", "by", "log", "größe", "मूल्य", "`a b`", "`x`"]
COLUMNS += ["`all`", "`a``b`", "rows", "as", "except", "and", "missing"]
NUMBERS = ["0", "1", "2", "0.5", ".25", "1e-3", "1E3", "10", "1_000", "1e300"]
STRINGS = ['"a"', "'b # c'", "“c; d”", "‘it’s’", "'say \"hi\"'", '"2020-01-02"', '""']
OPERATORS = ["+", "-", "–", "*", "/", "^", "**", "==", "=", "!=", "<", "≥", "AND", "or"]
FUNCTIONS = ["log", "LOG10", "exp", "sqrt", "abs", "sin", "logistic", "year", "category"]
SCRAPS = [*"()[],;#\"'`“”-.=%~\n\r\t \\\0\u00a0\u0301\u2028😀", "..", "1e999", "9" * 400, "all"]
SCRAPS += ["none", "not", "model", "step", "log", "lag(x, 1)", "-1", "0", "1e-400", "1.5", "by"]


def expression(rng, depth=3, columns=COLUMNS):
    def inner():
        return expression(rng, depth - 1, columns)

    def grouped():
        gap = rng.choice(["", "", "", "", "\n", " # why\n"])
        return f"({gap}{inner()}{gap})"

    if depth == 0 or rng.random() < 0.2:
        return rng.choice([*columns, *columns, *NUMBERS, *STRINGS[:3], "pi", "TRUE"])
    return rng.choice(
        [
            lambda: f"{grouped()} {rng.choice(OPERATORS)} {grouped()}",
            lambda: f"{rng.choice(columns)}{rng.choice('+-*/^')}{grouped()}",
            lambda: f"{rng.choice(['-', '- -', 'not '])}{grouped()}",
            lambda: f"{rng.choice(FUNCTIONS)}{grouped()}",
            lambda: f"max({inner()}{comma(rng)}{inner()})",
            lambda: f"{grouped()} is {rng.choice(['', 'not '])}missing",
            lambda: f"{grouped()} {rng.choice(['', 'not '])}in [{literals(rng)}]",
        ]
    )()


def comma(rng):
    return rng.choice([",", ", ", ", ", " ,\n  ", ", # and\n", ",\n\n# more\n"])


def literals(rng):
    chosen = rng.sample([*NUMBERS[:5], *STRINGS, "-3", "true"], rng.randint(1, 3))
    return comma(rng).join(chosen) + rng.choice(["", "", ",", ", # last\n"])


def statements(rng):
    """One of each kind that can go in one spec."""
    pick = rng.choice

    def column():
        return pick(COLUMNS)

    def formula():
        return f"{column()} + ({expression(rng)})"

    def features():
        start = pick(["", "all,", f"all except {column()},", f"ALL except [{column()}, x],"])
        return start + comma(rng).join(formula() for _ in range(rng.randint(1, 3)))

    def gap():
        return pick([" ", "  ", "\u00a0", comma(rng)])

    equals = pick([" ", "=", " = "])
    return [
        f"Title {pick(STRINGS)}",
        f"note{pick(STRINGS)}",
        f"seed {pick(['7', '1e3', '007'])}",
        f'data "a.csv"{gap()}Separator{equals}\';\'{gap()}missing [NA, - 200, "n/d"]',
        f"predict {formula()} {pick(['', 'as class', 'AS NUMBER'])} from {features()}",
        f"positive {pick(['1', '- 1', '1.0', 'Yes', 'true', *STRINGS])}",
        f"{pick(['keep', 'DROP'])} rows where {formula()}",
        pick(["drop missing", "drop  duplicates"]),
        f"{pick(['id', 'keep together'])} {column()}",
        pick(["split 80 / 20", "split 60%/20%/20%", "split NONE", "test on 't.csv'"]),
        "select by "
        + pick(["5 fold", "5-FOLDS cv repeated 2 times", "cv", "loocv", f"folds in {column()}"])
        + pick(["", " with one-se", " with ONE–SE rule"]),
        f"metric Accuracy{gap()}log-loss{gap()}f1",
        pick(["threshold .3", "threshold 30 %", "threshold for Recall 80%"]),
        f"model KNN K{equals}{pick(['5', '1 .. 9 step 2', '[1..3, 7,]', '1...100 log 3'])}",
        f"model Near-2=tree{gap()}depth [none, 3]{gap()}min-leaf 2 on log scale from {features()}",
        f"model estimator “a.B” C{equals}[{literals(rng)}]{gap()}step -1..1",
        f"hypothesis old = {pick(['1 errors in', '3 error out of', '9 Correct in'])} 40",
        f"hypothesis p = predictions {formula()}{gap()}probability {column()}",
        f"report {pick(['ci', 'CI 90%', 'ci Wald'])}{comma(rng)}Fits{comma(rng)}by {formula()}",
        pick([f"compare winner{gap()}Baseline by T", "compare ALL", "compare h1 h2"]),
        f"require Accuracy of winner ≥ 90 % {pick(['', f'for each {column()}'])}",
        pick(["forbid Target-Leak", "forbid Baseline beats winner by 1%"]),
        "require winner trails baseline by under .01",
    ]


def sound_spec(rng):
    first, *others = statements(rng)[::-1]
    chosen = [first, *rng.sample(others, rng.randint(0, 6)), "model linear"]
    ends = ["\n", "\n", "\r\n", "\r", "; ", ";\n", "\n\n\n", " # note \n", "; #x\n", "\n  # y\n"]
    return rng.choice(["", "\ufeff", "\n# top\n"]) + "".join(s + rng.choice(ends) for s in chosen)


def broken_spec(rng):
    text = sound_spec(rng)
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        words = text.split() or [""]
        scrap = rng.choice([rng.choice(SCRAPS), f" {rng.choice(words)} ", "", "\n"])
        text = text[:start] + scrap + text[start + rng.choice([0, 0, 1, 3, 12]) :]
    return text
