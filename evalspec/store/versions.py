"""Files from a later release are refused, never guessed at."""

from evalspec.diagnostics import Span, mistake
from evalspec.results.stored import FORMAT


def refuse_newer(number: object, what: str, place: Span) -> None:
    if isinstance(number, int) and number > FORMAT:
        raise mistake(
            f"{what} is in format {number}, which is newer than this evalspec's format {FORMAT}",
            place,
            "upgrade evalspec to the release that wrote it",
        )
