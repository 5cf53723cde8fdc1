"""The `%%evalspec` cell magic, which `%load_ext evalspec` adds."""

from typing import Any

from evalspec.api.result import Result
from evalspec.api.running import run
from evalspec.diagnostics import EvalspecError, mistake, suggest

_USAGE = "write `%%evalspec [FRAME] [--draft] [--as NAME] [--allow-import MODULE]`"


def load_ipython_extension(shell: Any) -> None:
    """Called by IPython for `%load_ext evalspec`."""

    def evalspec(line: str, cell: str) -> Result:
        """Run the cell as a spec: %%evalspec [FRAME] [--draft] [--as NAME] [--allow-import MODULE]

        FRAME is the variable that holds the data. With --as, NAME holds the result afterwards.
        """
        try:
            return _run_cell(line.split(), cell, shell.user_ns)
        except EvalspecError as error:
            # IPython shows these lines in place of a traceback, and the cell still fails.
            lines = str(error).splitlines()
            error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
            raise

    shell.register_magic_function(evalspec, "cell")


def _run_cell(words: list[str], cell: str, variables: dict[str, Any]) -> Result:
    data, draft, modules, name = None, False, [], None
    while words:
        match words:
            case ["--draft", *words]:
                draft = True
            case ["--as", word, *words] if word.isidentifier():
                name = word
            case ["--allow-import", module, *words]:
                modules.append(module)
            case [frame, *words] if frame.isidentifier() and data is None:
                data = variables.get(frame)
                if data is None:
                    hint = suggest(frame, variables) or "run the cell that defines it first"
                    raise mistake(f"there is no frame named `{frame}`", help=hint)
            case _:
                raise mistake("`%%evalspec` does not take these arguments", help=_USAGE)
    result = run(f"{cell}\n", data, draft=draft, allow_import=modules)
    if name:
        variables[name] = result
    return result
