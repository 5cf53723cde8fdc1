"""The spec and the data's fingerprint, from which the report can be made again."""

from evalspec.report.document import Block, Code, Paragraph, Section
from evalspec.report.text import code
from evalspec.results.evaluation import Results


def section(results: Results) -> Section:
    blocks: list[Block] = [Code(results.spec.text)] if results.spec.text.strip() else []
    if results.data.source is not None:
        blocks.append(Paragraph(f"The data's fingerprint is {code(results.data.fingerprint)}."))
    return Section("The spec", blocks)
