"""The hash by which the ledger tells one look at a test set from another."""

from dataclasses import replace
from hashlib import sha256

from evalspec.expressions import Expression, to_text
from evalspec.plan import Plan
from evalspec.spec import File, Spec

# Not `DEFAULT_FOLDS`: a later change of that default must leave old keys as they are.
_UNWRITTEN_FOLDS = 10


def plan_key(spec: Spec, plan: Plan) -> str:
    """It covers what decides the test predictions, and nothing that appended rows can change.

    So a default sweep or number of folds counts as written, and names count for nothing. Ledgers
    outlive releases: a change to what is hashed here turns every rerun into a second look.
    """
    settings = {
        model.name: sorted((s.parameter, sorted(map(repr, s.values))) for s in model.settings)
        for model in spec.models
    }
    declared = plan.declared
    models = [
        (
            model.learner.family,
            model.learner.estimator,
            model.learner.log_scale,
            settings.get(model.name, []),
            sorted(feature.casefold() for feature in model.features),
        )
        for model in declared
    ]
    hypotheses = [
        (h.counts, *map(_text, (h.predictions, h.probability, h.scores, h.grades, h.file)))
        for h in spec.hypotheses
    ]
    protocol = replace(plan.protocol, folds=(spec.select and spec.select.folds) or _UNWRITTEN_FOLDS)
    lone = len(declared) == 1
    selects = not lone or len(declared[0].learner.grid) > 1
    facts = [
        sorted(map(repr, models)),
        sorted(map(repr, hypotheses)),
        (plan.seed, plan.task, plan.positive and plan.positive.casefold()),
        sorted((statement.keep, _text(statement.condition)) for statement in spec.filters),
        (spec.drop_missing, spec.drop_duplicates, spec.read_options.missing),
        (protocol.split, _text(spec.test), _text(spec.validation)),
        (protocol.group, protocol.order, sorted(name.casefold() for name in protocol.identity)),
        (protocol.selection, protocol.one_se, plan.metric) if selects else None,
        plan.threshold and (plan.threshold.metric, plan.threshold.value),
        sorted(rank for rank in set(plan.aliases.values()) if rank and lone),
    ]
    return sha256(ascii(facts).encode()).hexdigest()[:16]


def _text(written: Expression | File | None) -> str:
    if written is None:
        return ""
    return written.path if isinstance(written, File) else to_text(written).casefold()
