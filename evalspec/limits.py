"""The stated limits. Input beyond them is refused before the time or memory is spent."""

from evalspec.diagnostics import Span, mistake

SPEC_BYTES = 1_000_000
NESTING = 100
CANDIDATES = 100_000
DEGREE = 100
REPEATS = 1_000
DESIGN_COLUMNS = 50_000

# Less than this fits anywhere, and a small run is spared asking the system.
_TRIFLE = 200e6


def require_memory(size: float, what: str, help: str, span: Span | None = None) -> None:
    """Refuse work whose estimated `size` in bytes is more than the machine has to give."""
    if size > _TRIFLE and size > (available := available_memory()):
        raise mistake(
            f"{what} needs about {size / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB is available",
            span,
            help,
        )


def available_memory() -> float:
    import psutil

    available = float(psutil.virtual_memory().available)
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            available = min(available, cap - process.memory_info().vms)
    return available
