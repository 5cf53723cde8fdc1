"""The report's parts, in order."""

from importlib import import_module

from evalspec.report.document import Document, Section
from evalspec.report.parts import (
    answer,
    assessment,
    coefficients,
    comparisons,
    data,
    findings,
    methods,
    requirements,
    selection,
    source,
    subgroups,
    textbook,
)
from evalspec.report.text import literal
from evalspec.results.evaluation import Results

_BODY = (findings, requirements, data, selection, assessment, comparisons, textbook, subgroups)


def document(results: Results) -> Document:
    sections = [
        *(part.section(results) for part in _BODY),
        *(_requested(name, results) for name in results.plan.sections),
        methods.section(results),
        source.section(results),
    ]
    filled = [section for section in sections if section and section.blocks]
    return Document(literal(results.plan.title), answer.opening(results), filled)


def _requested(name: str, results: Results) -> Section | None:
    if name == "coefficients":
        return coefficients.section(results)
    if name not in results.sections:
        return None
    return import_module(f"evalspec.report.sections.{name.replace('-', '_')}").section(results)
