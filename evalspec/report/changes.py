"""The wording of a diff, for a terminal or a pull request."""

from typing import Any

from evalspec.phrases import count, listing
from evalspec.plan import setting_text
from evalspec.report import numbers
from evalspec.report.markup import markdown
from evalspec.report.text import backticked, code, literal, strong, with_ticks
from evalspec.results.changes import Change, Changes, Move
from evalspec.vocabulary import METRICS

_MOST_LINES = 40

_VERDICTS = {
    "better": "Better, by more than noise",
    "worse": "Worse, by more than noise",
    "unclear": "Not enough data to tell a change from noise",
    "same": "No change in the score",
    "unknown": "The scores cannot be compared",
}


def as_text(changes: Changes) -> str:
    blocks = [f"From {changes.old} to {changes.new}"]
    blocks += ["\n".join(with_ticks(line) for line in answer) for answer in _answers(changes)]
    for title, items in _sections(changes).items():
        blocks.append("\n  ".join([title, *(with_ticks(item) for item in items)]))
    if lines := _spec_lines(changes):
        blocks.append("\n  ".join(["Spec", *lines]))
    return "\n\n".join(blocks)


def as_markdown(changes: Changes) -> str:
    blocks = ["### " + markdown(f"From {code(changes.old)} to {code(changes.new)}")]
    blocks += ["\n".join(map(markdown, answer)) for answer in _answers(changes)]
    for title, items in _sections(changes).items():
        blocks += [f"#### {title}", "\n".join(f"- {markdown(item)}" for item in items)]
    if lines := _spec_lines(changes):
        # Each line starts with a sign, so none can end the fence.
        blocks += ["#### Spec", "\n".join(["```diff", *lines, "```"])]
    return "\n\n".join(blocks) + "\n"


def _answers(changes: Changes) -> list[list[str]]:
    unchanged = not (_sections(changes) or _spec_lines(changes))
    if unchanged and all(move.verdict == "same" for move in changes.moves):
        return [[strong("Nothing changed.")]]
    moved_first = sorted(changes.moves, key=lambda move: move.verdict == "same")
    answers = [_answer(move, changes) for move in moved_first]
    answers = answers or [["They have no winner or hypothesis in common, so no score is compared."]]
    return [*answers, *filter(None, [_about_rows(changes)])]


def _answer(move: Move, changes: Changes) -> list[str]:
    metric = move.metric
    label = METRICS[metric].label if metric in METRICS else code(metric)
    sentences = [strong(_VERDICTS[move.verdict] + (":" if move.reason else "."))]
    if move.reason:
        sentences[0] += f" {backticked(move.reason)}."
    if move.old and move.new:
        was, now = (numbers.bracketed(estimate, metric) for estimate in (move.old, move.new))
        whose = "" if move.old_name == move.new_name else f"that of {code(move.new_name)} "
        change = (
            f"is still {now}" if (was, whose) == (now, "") else f"was {was} and {whose}is {now}"
        )
        sentences.append(f"The {label} of {code(move.old_name)} {change}.")
    difference = move.difference
    rows = count(changes.overlap.shared, "row" if changes.cross_validated else "test row")
    if difference is None:
        return sentences
    if move.verdict == "same":
        return [*sentences, f"It is the same, row for row, on the {rows} that both share."]
    where = f"Paired on the {rows} that both share" if difference.paired else "As separate samples"
    p = numbers.p_clause(move.p_adjusted, 1 - difference.level)
    adjusted = " after adjustment" if move.p_adjusted != difference.p else ""
    tested = f", {p}{adjusted}" if move.p_adjusted is not None else ""
    direction = "higher" if METRICS[metric].higher_is_better else "lower"
    sentences.append(
        f"{where}, the change is {numbers.stated(difference, metric)}{tested}; "
        f"{direction} is better."
    )
    if difference.allows_for:
        sentences.append(f"The interval allows for {listing(difference.allows_for)}.")
    if difference.weak:
        sentences.append(f"It may be too narrow: {backticked(difference.weak)}.")
    return sentences


def _about_rows(changes: Changes) -> list[str]:
    overlap, sentences = changes.overlap, []
    if overlap.reshuffled:
        kept = f"only {overlap.shared:,}" if overlap.shared else "none"
        sentences += [
            strong("The split was reshuffled:")
            + f" {kept} of the {count(overlap.old, 'old test row')} can be found among the new.",
            "The two reported scores are of different rows, so they would differ by luck alone.",
        ]
    elif overlap.moved:
        sentences.append(f"Of the rows scored before, {overlap.moved:,} left the test set.")
    if overlap.by_position:
        sentences.append("The columns changed, so rows were matched by their place in the file.")
    if overlap.reshuffled and any(c.what == "columns that identify a row" for c in changes.plan):
        sentences.append(f"With {code('id COLUMN')}, a new column leaves the split as it is.")
    if overlap.relabelled and any(move.difference for move in changes.moves):
        sentences.append(f"It leaves out {count(overlap.relabelled, 'row')} whose target changed.")
    return sentences


def _sections(changes: Changes) -> dict[str, list[str]]:
    plan, data = [*map(_change, changes.plan)], [*map(_change, changes.data)]
    winner = changes.winner
    if changes.new_plan and not plan:
        plan = ["it changed in a way that the spec's lines show"]
    sections = {
        "Winner": [f"{_fit(winner.old)} → {_fit(winner.new)}"] if winner else [],
        "Requirements": [
            f"{code(change.what)}: {change.old or 'new'} → {change.new or 'removed'}"
            for change in changes.requirements
        ],
        "Findings": [
            f"new, {code(found.what)}: {backticked(found.new)}"
            if found.new
            else f"gone: {code(found.what)}"
            for found in changes.findings
        ],
        "Plan": plan,
        "Data": ["its content changed", *data] if changes.new_data else data,
    }
    return {title: items for title, items in sections.items() if items}


def _change(change: Change) -> str:
    old, new = change.old, change.new
    if isinstance(old or new, list):
        before, after = dict.fromkeys(old or ()), dict.fromkeys(new or ())
        added = [code(item) for item in after if item not in before]
        removed = [code(item) for item in before if item not in after]
        parts = [f"added {listing(added)}"] if added else []
        if removed:
            parts.append(f"removed {listing(removed)}")
        return f"{change.what}: {'; '.join(parts) or 'in another order'}"
    return f"{change.what}: {_value(old)} → {_value(new)}"


def _value(value: Any) -> str:
    if isinstance(value, str):
        return code(value)
    return "none" if value is None else f"{value:,}"


def _fit(winner: dict[str, Any] | None) -> str:
    if winner is None:
        return "none"
    settings = ", ".join(f"{n} {setting_text(value)}" for n, value in winner["selected"].items())
    return f"{code(winner['name'])} at {code(settings)}" if settings else code(winner["name"])


def _spec_lines(changes: Changes) -> list[str]:
    lines = [f"- {line}" for line in changes.removed_lines[:_MOST_LINES]]
    lines += [f"+ {line}" for line in changes.added_lines[:_MOST_LINES]]
    more = len(changes.removed_lines) + len(changes.added_lines) - len(lines)
    return [*map(literal, lines)] + ([f"… and {count(more, 'more line')}"] if more else [])
