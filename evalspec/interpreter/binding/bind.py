"""Bind a spec to its data. Every default is resolved, and every mistake found, before any fit."""

from collections.abc import Collection
from dataclasses import replace
from hashlib import sha256
from typing import Any

import numpy as np

from evalspec.data import identity
from evalspec.data.table import Table
from evalspec.diagnostics import Diagnostic, Mistakes
from evalspec.interpreter.binding.feasibility import check_feasible
from evalspec.interpreter.binding.gathering import gather_features
from evalspec.interpreter.binding.hypotheses import Brought, bind_hypothesis
from evalspec.interpreter.binding.modelling import Lineup, bind_models
from evalspec.interpreter.binding.parts import Parts, divide, nest
from evalspec.interpreter.binding.plan_key import plan_key
from evalspec.interpreter.binding.questions import Questions, bind_questions
from evalspec.interpreter.binding.roles import check_names, positions, reserved_columns
from evalspec.interpreter.binding.sources import Sources, input_paths, load
from evalspec.interpreter.binding.subgroups import bind_subgroups
from evalspec.interpreter.binding.target import Target, bind_target, target_expression
from evalspec.interpreter.binding.used import GROUP_APART, NO_TARGET, UsedRows
from evalspec.interpreter.findings.hints import suspects
from evalspec.interpreter.findings.preparation import preparation_findings
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections import dispatch as sections
from evalspec.interpreter.splits.folds import Folds
from evalspec.plan import Plan, Protocol
from evalspec.results.evaluation import ColumnSummary, DataSummary
from evalspec.spec import Spec
from evalspec.stats.predictions import Counts


def column_mistakes(spec: Spec, data: Any = None) -> list[Diagnostic]:
    """Unreadable files and unknown columns, to report beside a spec's other mistakes."""
    mistakes = Mistakes()
    with mistakes.gathered():
        # The statement that made data needless may be among the broken ones.
        if data is not None or spec.simulation or input_paths(spec):
            check_names(spec, load(spec, data), mistakes)
    return list(dict.fromkeys(mistakes.found))


@np.errstate(all="ignore")
def bind(spec: Spec, data: Any = None, allowed_modules: Collection[str] = ()) -> Problem:
    sources, mistakes = load(spec, data), Mistakes()
    check_names(spec, sources, mistakes)
    mistakes.raise_any()
    read = sources.table or Table("", (), np.empty(0, int))
    roles = reserved_columns(spec, read)
    used = UsedRows(spec, read, roles)

    expression = target_expression(spec, used.table, roles)
    if expression is not None:
        roles |= dict.fromkeys(positions(read, expression), "target")
        used.keep(~used.column(expression).missing, NO_TARGET, expression.span)
    features = gather_features(spec, used, roles, expression)
    target = bind_target(spec, expression, sources, used, allowed_modules) if expression else None

    parts = divide(spec, used, target)
    lineup = bind_models(spec, features, used, parts, target, allowed_modules)
    nested = parts.protocol.split == "none" and lineup.selects(spec, parts.protocol)
    outer = nest(spec, lineup.training) if nested else None
    protocol = replace(parts.protocol, outer_folds=outer.count if outer else 0)

    hypotheses = _bind_hypotheses(spec, sources, used, target, parts, outer)
    questions = bind_questions(spec, lineup.models, hypotheses, target, protocol, mistakes)
    subgroups = bind_subgroups(spec, used, mistakes)
    mistakes.raise_any()

    roles = dict.fromkeys(features.positions(read), "feature") | roles
    sliced = dict.fromkeys((p for by in spec.slices for p in positions(read, by)), "subgroup")
    problem = Problem(
        spec=spec,
        plan=_plan(spec, target, lineup, protocol, questions),
        summary=_summary(spec, sources, used, sliced | roles, target, lineup, parts.purged),
        questions=questions,
        hypotheses=hypotheses,
        suspects=suspects(used.table, roles),
        row_numbers=used.numbers,
        series=used.series,
        training=lineup.training,
        test=lineup.test,
        folds=parts.folds,
        outer=outer,
        fold_labels=parts.fold_labels,
        target=expression,
        terms=lineup.terms,
        subgroups=subgroups,
        data_path=sources.path,
        origin=sources.origin,
        inputs=input_paths(spec, sources.path) if sources.table else (),
    )
    check_feasible(problem)
    sections.check(problem)
    return replace(problem, findings=preparation_findings(problem, features, parts.copied))


def _bind_hypotheses(
    spec: Spec,
    sources: Sources,
    used: UsedRows,
    target: Target | None,
    parts: Parts,
    outer: Folds | None,
) -> dict[str, Brought]:
    scored, unscored = parts.test, parts.training if len(parts.training) else None
    if parts.protocol.split == "none":
        scored, unscored = parts.training.take((outer or parts.folds[0]).scored), None
    hypotheses, mistakes = {}, Mistakes()
    for hypothesis in spec.hypotheses:
        with mistakes.gathered():
            hypotheses[hypothesis.name] = (
                Brought("counts", Counts(*hypothesis.counts))
                if hypothesis.counts
                else bind_hypothesis(hypothesis, spec, sources, used, target, scored, unscored)
            )
    mistakes.raise_any()
    return hypotheses


def _plan(
    spec: Spec,
    target: Target | None,
    lineup: Lineup,
    protocol: Protocol,
    questions: Questions,
) -> Plan:
    cross_validated = "nested cv" if protocol.outer_folds else "cv"
    held = lineup.training.validation
    validation = 0 if held is None else int(held.sum())
    plan = Plan(
        title=spec.title or (spec.path.stem if spec.path else "Evaluation"),
        seed=spec.seed,
        target=target.name if target else None,
        target_guessed=target is not None and spec.predict is None,
        task=target.task if target else None,
        classes=target.classes if target else (),
        positive=target.positive if target else None,
        features=tuple(dict.fromkeys(f for m in lineup.declared for f in m.features)),
        models=lineup.models,
        hypotheses=tuple(hypothesis.name for hypothesis in spec.hypotheses),
        protocol=protocol,
        metrics=questions.metrics,
        threshold=spec.threshold,
        level=spec.level,
        sections=tuple(dict.fromkeys(word.text for word in spec.sections)),
        train=len(lineup.training) - validation,
        validation=validation,
        test=len(lineup.test),
        estimated_on=cross_validated if protocol.split == "none" else "test",
        key="",
        aliases=questions.aliases,
    )
    return replace(plan, key=plan_key(spec, plan))


def _summary(
    spec: Spec,
    sources: Sources,
    used: UsedRows,
    roles: dict[int, str],
    target: Target | None,
    lineup: Lineup,
    purged: int,
) -> DataSummary:
    read, samples = sources.table, (lineup.training, lineup.test)
    prints = [used.fingerprint, *map(identity.fingerprint, sources.joined.values())]
    classes = target.classes if target else ()
    groups = [sample.groups for sample in samples if sample.groups is not None]
    counts = np.bincount(np.concatenate([s.target for s in samples])).tolist() if classes else []
    return DataSummary(
        source=None if read is None else "simulated" if spec.simulation else read.name,
        reading=read.notes if read else (),
        columns=tuple(
            ColumnSummary(c.name, c.kind, c.gaps, roles.get(i, "unused"))
            for i, c in enumerate(read.columns if read else ())
        ),
        rows_read=len(read or ()),
        rows_used=sum(map(len, samples)),
        dropped=used.dropped | ({GROUP_APART: purged} if purged else {}),
        class_counts=dict(zip(classes, counts)),
        groups=len(np.unique(np.concatenate(groups))) if groups else 0,
        fingerprint=sha256(" ".join(prints).encode()).hexdigest()[:16],
    )
