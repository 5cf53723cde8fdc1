"""What changes how this evaluation should be read."""

from collections.abc import Iterable

from evalspec.report.document import Items, Paragraph, Section
from evalspec.report.text import backticked, code, strong
from evalspec.results.evaluation import Finding, Results


def section(results: Results) -> Section:
    if not results.findings:
        clean = "The checks found nothing that changes how to read this evaluation."
        return Section("Findings", [Paragraph(clean)])
    return Section("Findings", [items(results.findings)])


def items(findings: Iterable[Finding]) -> Items:
    return Items(
        [
            Paragraph(f"{strong(code(f.code))}: {backticked(f.seen)}", backticked(f.advice))
            for f in findings
        ]
    )
