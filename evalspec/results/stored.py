"""Results as the plain values of `results.json`. docs/formats.md describes every key."""

from math import isfinite
from typing import Any

import numpy as np

from evalspec.plan import Plan
from evalspec.results.evaluation import (
    Comparison,
    Estimates,
    Evidence,
    HypothesisResult,
    ModelResult,
    Results,
    Verdict,
)
from evalspec.stats.estimates import Estimate, Textbook

FORMAT = 1
GENERATOR = "evalspec"
DIGITS = 12

Stored = dict[str, Any]


def to_dict(results: Results, spec_text: str | None = None) -> Stored:
    """What `results.json` holds, exactly as a JSON parser gives it back.

    `spec_text` is the spec in canonical form, to store in place of the text as written.
    """
    plan, on = results.plan, results.plan.estimated_on
    with_coefficients = "coefficients" in plan.sections
    stored = {
        "format": FORMAT,
        "generator": GENERATOR,
        "title": plan.title,
        "draft": results.draft,
        "data": _data(results),
        "split": {
            "train": plan.train,
            "validation": plan.validation,
            "test": plan.test,
            "looks": results.looks,
        },
        "selection": {
            "method": plan.protocol.selection,
            "metric": plan.metric,
            "winner": results.winner,
        },
        "estimates": _estimates(results.estimates, on),
        "noise": results.noise,
        "models": {
            name: _model(model, on, with_coefficients) for name, model in results.models.items()
        },
        "hypotheses": {name: _hypothesis(h) for name, h in results.hypotheses.items()},
        "names": results.aliases,
        "comparisons": [_comparison(comparison) for comparison in results.comparisons],
        "against_baseline": results.against_baseline and _comparison(results.against_baseline),
        "possibly_best": results.possibly_best,
        "slices": [
            {
                "column": part.column,
                "value": part.value,
                "rows": part.rows,
                "small": part.small,
                "estimates": _estimates(part.estimates, on),
                "by_name": {
                    name: _estimates(own, on if name in results.models else "test")
                    for name, own in part.by_name.items()
                },
            }
            for part in results.slices
        ],
        "requirements": [_requirement(verdict) for verdict in results.requirements],
        "findings": [{"code": found.code, "message": found.message} for found in results.findings],
        "plan": _plan(plan),
        "spec": (spec_text or results.spec.text).splitlines(),
    }
    stored = plain(stored)
    for section in results.sections.values():
        _merge(stored, plain(section.stored()))
    return stored


def _plan(plan: Plan) -> Stored:
    protocol = plan.protocol
    return {
        "key": plan.key,
        "seed": plan.seed,
        "split": protocol.split,
        "stratified": protocol.stratified,
        "folds": protocol.folds,
        "repeats": protocol.repeats,
        "outer_folds": protocol.outer_folds,
        "one_se": protocol.one_se,
        "group": protocol.group,
        "copies_together": protocol.copies_together,
        "order": protocol.order,
        "identity": protocol.identity,
        "estimated_on": plan.estimated_on,
        "metrics": plan.metrics,
        "level": plan.level,
        "sections": plan.sections,
    }


def _data(results: Results) -> Stored:
    plan, data = results.plan, results.data
    return {
        "source": data.source,
        "rows_read": data.rows_read,
        "rows_used": data.rows_used,
        "dropped": data.dropped,
        "target": plan.target,
        "task": plan.task,
        "features": plan.features,
        "classes": plan.classes,
        "positive": plan.positive,
        "class_counts": data.class_counts,
        "groups": data.groups,
        "fingerprint": data.fingerprint,
    }


def _model(model: ModelResult, on: str, with_coefficients: bool) -> Stored:
    plan = model.plan
    stored = {
        "family": plan.learner.family,
        "declared": plan.declared,
        "features": plan.features,
        "selected": None if model.selected is None else plan.params(model.selected),
        "threshold": model.threshold,
        "candidates": [
            {"params": c.params, "train": c.train, "score": c.score, "se": c.se, **c.extras}
            | ({} if c.status == "ok" else {"status": c.status, "message": c.message})
            for c in model.candidates
        ],
        "fold_scores": model.fold_scores,
        "estimates": _estimates(model.estimates, on),
    }
    return stored | ({"coefficients": model.coefficients} if with_coefficients else {})


def _hypothesis(hypothesis: HypothesisResult) -> Stored:
    return {
        "form": hypothesis.form,
        "estimates": _estimates(hypothesis.estimates, "test"),
        **_textbook(hypothesis.textbook),
    }


def _estimates(estimates: Estimates, on: str) -> Stored:
    return {
        metric: {"value": estimate.value, **interval(estimate), "on": on}
        for metric, estimate in estimates.items()
    }


def interval(estimate: Estimate) -> Stored:
    """All of an estimate but its value. The remarks appear only where there are any."""
    remarks = {name: getattr(estimate, name) for name in ("allows_for", "undefined", "weak")}
    return {
        "low": estimate.low,
        "high": estimate.high,
        "level": estimate.level,
        "method": estimate.method,
        "rows": estimate.rows,
        **{name: remark for name, remark in remarks.items() if remark},
    }


def _comparison(comparison: Comparison) -> Stored:
    difference = comparison.difference
    return {
        "a": comparison.a,
        "b": comparison.b,
        "metric": comparison.metric,
        "difference": difference.value,
        **interval(difference),
        "paired": difference.paired,
        "p": difference.p,
        "p_adjusted": comparison.p_adjusted,
        "better": comparison.better,
        **_textbook(comparison.textbook),
    }


def _textbook(textbook: Textbook | None) -> Stored:
    if textbook is None:
        return {}
    names = ("counts", "value", "se", "z", "low", "high", "conditions_hold")
    return {"textbook": {name: getattr(textbook, name) for name in names}}


def _requirement(verdict: Verdict) -> Stored:
    needed = [part.rows_needed for part in verdict.evidence if part.rows_needed is not None]
    return {
        "text": verdict.text,
        "outcome": verdict.outcome,
        "rows_needed": max(needed, default=None) if verdict.outcome == "undecided" else None,
        "evidence": [_evidence(part) for part in verdict.evidence],
    }


def _evidence(evidence: Evidence) -> Stored:
    return {
        "metric": evidence.metric,
        "subject": evidence.subject,
        "subgroup": evidence.subgroup,
        "value": evidence.estimate.value,
        **interval(evidence.estimate),
        "bound": evidence.bound,
        "outcome": evidence.outcome,
        "rows_needed": evidence.rows_needed,
    }


def _merge(whole: Stored, piece: Stored) -> None:
    for key, value in piece.items():
        if isinstance(value, dict) and isinstance(whole.get(key), dict):
            _merge(whole[key], value)
        else:
            whole[key] = value


def plain(value: Any) -> Any:
    """A copy in JSON's types, with floats rounded and None for those that are undefined."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return float(f"{value:.{DIGITS}g}") + 0.0 if isfinite(value) else None  # never -0.0
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value
