"""Loosely quoted or spaced text, rewritten in the strict form that polars reads.

Each rewrite keeps every line where it is.
"""

import re

import numpy as np

from evalspec.arrays import Integers
from evalspec.diagnostics import Span, mistake

QUOTE = ord('"')


def is_regular(content: bytes, quotes: Integers, marks: bytes) -> bool:
    """Whether every quote opens a cell, closes one, or is doubled inside one."""
    octets = np.frombuffer(content, np.uint8)
    edge = np.zeros(256, bool)
    edge[list(marks + b'\n"')] = True
    # The content ends in a line break, which position -1 finds for a quote at its start.
    opened, closed = edge[octets[quotes[::2] - 1]], edge[octets[quotes[1::2] + 1]]
    return len(quotes) % 2 == 0 and bool(opened.all() and closed.all())


def requoted(content: bytes, marks: bytes, name: str) -> bytes:
    """Allow spaces around a quoted cell, `\\"` inside one, and `5'10"` outside."""
    edge = re.escape(marks) + rb"\n"
    pad = b"" if b" " in marks else b" *+"
    cell = re.compile(
        rb'(?<![^%b])(?:%b"((?:[^"]++|"")*+)"%b|%b"((?:[^"\\\n]++|\\.)*+)"%b|([^%b"]*+"[^%b]*+))'
        rb"(?=[%b])" % (edge, pad, pad, pad, pad, edge, edge, edge)
    )

    def strict(match: re.Match[bytes]) -> bytes:
        doubled, escaped, bare = match.groups()
        if doubled is not None:
            return b'"%b"' % doubled
        if bare and bare.lstrip().startswith(b'"') and bare.count(b'"') % 2:
            line = content.count(b"\n", 0, match.start()) + 1
            help = 'close the quote, and write a quote inside a quoted cell twice: ""'
            message = f"a quote opens a cell on line {line}, and none closes it"
            raise mistake(message, Span(name, line), help)
        return b'"%b"' % (bare or escaped.replace(b'\\"', b'"')).replace(b'"', b'""')

    return cell.sub(strict, content)


def blanks_as_tabs(content: bytes) -> bytes:
    """One tab for each run of spaces and tabs between two cells."""
    octets = np.frombuffer(content, np.uint8).copy()
    blank = (octets == ord(" ")) | (octets == ord("\t"))
    if QUOTE in content:
        blank &= ~np.logical_xor.accumulate(octets == QUOTE)
    octets[blank] = ord("\t")
    kept = ~(blank & np.roll(blank, 1))
    octets, blank = octets[kept], blank[kept]
    breaks = octets == ord("\n")
    return octets[~(blank & (np.roll(breaks, 1) | np.roll(breaks, -1)))].tobytes()
