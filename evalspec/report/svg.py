"""A chart as SVG: a file on white paper, and the same drawing inline in the page's colours."""

import re
from collections.abc import Callable
from html import escape
from io import StringIO

from matplotlib.backends.backend_svg import FigureCanvasSVG

from evalspec.report.charts import COLOURS, Chart
from evalspec.report.drawing import draw
from evalspec.report.text import plain

_FONTS = "'Helvetica Neue', Helvetica, Arial, 'Liberation Sans', sans-serif"
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_NAMES = {colour: name for name, colour in COLOURS.items()}
# Angle brackets in text are escaped, so this finds all of a user's words.
_TEXT = re.compile(r"(?<=>)([^<>]*)(?=</(?:text|title)>)")
_LIKE_DOTS = re.compile(r'<use [^>]*( style="[^"]*")/>\n(?:<use [^>]*\1/>\n)+')
_GROUP_ID = re.compile(r'<g id="[^"]*"')


def svg_file(chart: Chart) -> str:
    """Call it within `drawing.house_style`."""
    figure = draw(chart)
    written = StringIO()
    FigureCanvasSVG(figure).print_svg(written, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]
    body = written.getvalue().partition("</defs>")[2]
    across, up = (f"{72 * inches:.0f}" for inches in figure.get_size_inches())
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{across}pt" height="{up}pt" viewBox="0 0 {across} {up}" role="img" '
        f'font-family="{_FONTS}" stroke-linejoin="round">\n'
        f"<title>{escape(plain(chart.alt))}</title>{_in_markup(body, _tidied)}"
    )


def inline(svg: str, prefix: str) -> str:
    """For a page. Its ids start with `prefix`, and its colours follow the page's theme."""

    def themed(markup: str) -> str:
        markup = re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{prefix}-", markup)
        markup = re.sub(r' xmlns(:xlink)?="[^"]*"', "", markup).replace("xlink:href", "href")
        return re.sub(r"(?<=: )#\w{6}", lambda found: _variable(found[0]), markup)

    return _in_markup(svg, themed)


def _variable(colour: str) -> str:
    return f"var(--{_NAMES[colour]})" if colour in _NAMES else colour


def _in_markup(svg: str, change: Callable[[str], str]) -> str:
    """Change the markup, and leave the text as it is."""
    pieces = _TEXT.split(svg)
    pieces[::2] = change("\0".join(pieces[::2])).split("\0")
    return "".join(pieces)


def _tidied(markup: str) -> str:
    """Smaller, and with no digits so fine that they differ between machines."""
    markup = _GROUP_ID.sub("<g", markup).replace(" font-family: 'DejaVu Sans';", "")
    markup = markup.replace("; font-family: 'DejaVu Sans'", "")
    markup = re.sub(r' transform="rotate\(-0 [^"]*"', "", markup)
    markup = re.sub(r"(?<=\d\.\d\d)\d+", "", markup)
    markup = re.sub(r" \n(?=[MLCQz\"])", " ", markup)
    return _LIKE_DOTS.sub(_grouped, re.sub(r"\n +", "\n", markup))


def _grouped(dots: re.Match[str]) -> str:
    return f"<g{dots[1]}>\n{dots[0].replace(dots[1], '')}</g>\n"
