"""The textbook interval with the numbers put in, so that it can be checked by hand."""

from math import floor, log10

from evalspec.phrases import count, listing
from evalspec.report.document import Block, Items, Paragraph, Section, Table
from evalspec.report.numbers import Rounding, number, percent
from evalspec.report.text import code, strong
from evalspec.report.wording import interval_heading
from evalspec.results.evaluation import Results
from evalspec.stats.estimates import Textbook


def section(results: Results) -> Section:
    worked = [
        *(([name], h.textbook) for name, h in results.hypotheses.items()),
        *(([c.a, c.b], c.textbook) for c in results.comparisons),
    ]
    blocks: list[Block] = [_worked(names, textbook) for names, textbook in worked if textbook]
    return Section("The textbook interval", blocks)


def in_brief(results: Results) -> list[str]:
    """For a lone hypothesis, whose owner is likely to have worked it by hand."""
    worked = [hypothesis.textbook for hypothesis in results.hypotheses.values()]
    if len(worked) > 1 or not worked or (textbook := worked[0]) is None:
        return []
    holds = "" if textbook.conditions_hold else ", but its conditions do not hold"
    ends = _rounding(textbook).between(textbook.low, textbook.high)
    return [f"The textbook (Wald) interval of the error is {ends}{holds}."]


def _worked(names: list[str], textbook: Textbook) -> Section:
    rounded = _rounding(textbook)
    single = len(names) == 1
    marks = [""] if single else ["₁", "₂"]
    steps = [
        Paragraph(
            f"{code(name)} makes {count(errors, 'error')} in {count(rows, 'row')}, so its sample "
            f"error is {code(f'p{mark} = {errors}/{rows} = {rounded(rate)}')}."
        )
        for name, mark, (errors, rows), rate in zip(names, marks, textbook.counts, textbook.rates)
    ]
    value, z = rounded(textbook.value), f"{textbook.z:.3f}".removesuffix("0")
    if not single:
        difference = " − ".join(map(rounded, textbook.rates))
        steps.append(
            Paragraph(f"The difference is {code(f'd = p₁ − p₂ = {difference} = {value}')}.")
        )
    formula = " + ".join(f"p{m}(1 − p{m})/n{m}" for m in marks)
    filled = " + ".join(
        f"{rounded(rate)} × {rounded(1 - rate)} / {rows}"
        for rate, (_, rows) in zip(textbook.rates, textbook.counts)
    )
    se = rounded.finer()(textbook.se)
    margin = rounded(textbook.z * textbook.se)
    working = f"{'p' if single else 'd'} ± z × se = {value} ± {z} × {se} = {value} ± {margin}"
    steps += [
        Paragraph(f"The standard error is {code(f'se = √({formula}) = √({filled}) = {se}')}."),
        Paragraph(
            f"For {percent(textbook.level)}, the normal distribution gives {code(f'z = {z}')}."
        ),
        Paragraph(
            f"The interval is {code(working)}, "
            f"which is {strong(rounded.between(textbook.low, textbook.high))}."
        ),
    ]
    exact = textbook.exact
    table = Table(
        "Beside an interval that needs no conditions.",
        ["Method", interval_heading(textbook.level)],
        [
            [f"Textbook ({code('wald')})", rounded.between(textbook.low, textbook.high)],
            [
                f"{'Exact' if single else 'From exact limits'} ({code(exact.method)})",
                rounded.between(exact.low, exact.high),
            ],
        ],
    )
    title = f"The error of {code(names[0])}" if single else " minus ".join(map(code, names))
    return Section(title, [Items(steps), Paragraph(*_conditions(textbook)), table])


def _conditions(textbook: Textbook) -> list[str]:
    sizes = listing(f"{rows:,}" for _, rows in textbook.counts)
    variances = listing(map(number, textbook.variances))
    each = " in each sample" if len(textbook.counts) > 1 else ""
    outside = textbook.low < (-1 if each else 0) or textbook.high > 1
    return [
        f"The formula needs {code('n ≥ 30')} and {code('np(1 − p) ≥ 5')}{each}.",
        f"Here {code('n')} is {sizes}, and {code('np(1 − p)')} is {variances}, so "
        + (
            f"{strong('the conditions hold')}."
            if textbook.conditions_hold
            else f"{strong('the conditions do not hold')}, and the textbook interval is unreliable."
        ),
        "It even reaches values that are impossible." if outside else "",
    ]


def _rounding(textbook: Textbook) -> Rounding:
    """Three decimals, as in a textbook, or more for a small standard error."""
    return Rounding(max(3, 1 - floor(log10(textbook.se))) if textbook.se > 0 else 3)
