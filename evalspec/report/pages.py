"""A document through the templates."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template

from evalspec.report import markup
from evalspec.report.charts import COLOURS, DARK_COLOURS
from evalspec.report.document import Document
from evalspec.report.text import plain

_FILTERS = {
    "anchor": markup.anchor,
    "fence": markup.fence,
    "html": markup.html,
    "kind": lambda block: type(block).__name__,
    "md": markup.markdown,
    "md_alt": markup.markdown_alt,
    "md_line": markup.markdown_line,
    "plain": plain,
}


def html(document: Document, drawings: Mapping[str, str], page: bool) -> str:
    """A whole page, or a fragment for a notebook. `drawings` has each chart's inline SVG."""
    return template("html").render(
        document=document,
        drawings=drawings,
        page=page,
        css=_resource("report.css"),
        light=_theme("light", COLOURS),
        dark=_theme("dark", DARK_COLOURS),
    )


def markdown(document: Document) -> str:
    return template("md").render(document=document)


@cache
def template(suffix: str) -> Template:
    environment = Environment(
        autoescape=suffix == "html",
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # folding constants takes longer than one rendering saves
    )
    environment.filters.update(_FILTERS)
    return environment.from_string(_resource(f"report.{suffix}.j2"))


def _resource(name: str) -> str:
    return files("evalspec.templates").joinpath(name).read_text(encoding="utf-8")


def _theme(scheme: str, colours: Mapping[str, str]) -> str:
    return " ".join([f"color-scheme: {scheme};", *(f"--{k}: {v};" for k, v in colours.items())])
