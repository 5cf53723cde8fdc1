"""What changed between two saved reports."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from evalspec.interpreter.diff.movement import score_moves
from evalspec.interpreter.diff.pairing import pair
from evalspec.results.changes import Change, Changes, SavedReport
from evalspec.results.stored import Stored


def changes(old: SavedReport, new: SavedReport) -> Changes:
    before, after = old.stored, new.stored
    removed, added = changed_lines(before["spec"], after["spec"])
    winners = _winner(before), _winner(after)
    findings = _changed(_findings(before), _findings(after))
    pairing = pair(old, new)
    return Changes(
        old=old.name,
        new=new.name,
        removed_lines=removed,
        added_lines=added,
        new_plan=before["plan"]["key"] != after["plan"]["key"],
        plan=_changed(_plan(before), _plan(after)),
        new_data=before["data"]["fingerprint"] != after["data"]["fingerprint"],
        data=_changed(_data(before), _data(after)),
        winner=Change("winner", *winners) if winners[0] != winners[1] else None,
        findings=tuple(change for change in findings if None in (change.old, change.new)),
        requirements=_changed(_requirements(before), _requirements(after)),
        cross_validated=pairing.sampling.k > 0,
        overlap=pairing.overlap,
        moves=score_moves(old, new, pairing),
    )


def changed_lines(old: Sequence[str], new: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """The lines that only the old spec has, and those that only the new one has."""
    # The formatter lines up `=` and comments, so a line can shift when its neighbour changes.
    before, after = (Counter(" ".join(line.split()) for line in lines) for lines in (old, new))
    return tuple(filter(None, before - after)), tuple(filter(None, after - before))


def _changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> tuple[Change, ...]:
    pairs = (Change(what, old.get(what), new.get(what)) for what in {**old, **new})
    return tuple(change for change in pairs if change.old != change.new)


def _plan(stored: Stored) -> dict[str, Any]:
    data, plan = stored["data"], stored["plan"]
    models = {name: model for name, model in stored["models"].items() if model["declared"]}
    return {
        "target": data["target"],
        "task": data["task"],
        "positive class": data["positive"],
        "features": data["features"] or None,
        "seed": plan["seed"],
        "split": plan["split"],
        "kept together": plan["group"],
        "time order": plan["order"],
        "columns that identify a row": sorted(plan["identity"]) or None,
        "selection": stored["selection"]["method"],
        "metric": stored["selection"]["metric"],
        "level": plan["level"],
        "models": [f"{name} ({_family(model)})" for name, model in models.items()] or None,
        "hypotheses": list(stored["hypotheses"]) or None,
        "looks at the test set": stored["split"]["looks"],
    }


def _family(model: Stored) -> str:
    candidates = len(model["candidates"])
    return f"{model['family']}, {candidates:,} candidates" if candidates > 1 else model["family"]


def _data(stored: Stored) -> dict[str, Any]:
    data = stored["data"]
    return {
        "file": data["source"],
        "rows read": data["rows_read"],
        "rows used": data["rows_used"],
        "test rows": stored["split"]["test"],
        "classes": sorted(data["classes"]) or None,
    }


def _winner(stored: Stored) -> Stored | None:
    name = stored["selection"]["winner"]
    selected = stored["models"].get(name, {}).get("selected")
    return None if name is None else {"name": name, "selected": selected or {}}


def _findings(stored: Stored) -> dict[str, str]:
    return {found["code"]: found["message"] for found in reversed(stored["findings"])}


def _requirements(stored: Stored) -> dict[str, str]:
    return {required["text"]: required["outcome"] for required in stored["requirements"]}
