"""evalspec: which model, how good is it really, and is the difference real?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evalspec.diagnostics import EvalspecError

if TYPE_CHECKING:
    from evalspec.api.notebook import load_ipython_extension
    from evalspec.api.result import Result
    from evalspec.api.running import run
    from evalspec.language.parser import parse

__all__ = ["EvalspecError", "Result", "load_ipython_extension", "parse", "run"]
__version__ = "0.1.0"

# Imported on first use, so that `import evalspec` and the quick commands load no library.
_HOMES = {
    "Result": "evalspec.api.result",
    "load_ipython_extension": "evalspec.api.notebook",
    "parse": "evalspec.language.parser",
    "run": "evalspec.api.running",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evalspec' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
