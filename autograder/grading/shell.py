"""What a notebook expects of IPython, made harmless."""

import builtins
import io
import os
import sys
from pathlib import Path
from typing import Any

from autograder.grading.limits import MAX_OUTPUT_CHARACTERS


class Flood(BaseException):
    """Ends a statement that prints without end."""


class Output(io.TextIOWrapper):
    """Counts what is printed, and keeps none of it."""

    written = 0

    def __init__(self) -> None:
        super().__init__(io.FileIO(os.devnull, "w"), encoding="utf-8")

    def write(self, text: str) -> int:
        self.written += len(text)
        if self.written > MAX_OUTPUT_CHARACTERS:
            raise Flood
        return len(text)


class _Shell:
    """Magics and shell commands do nothing, except the one that an answer can depend on."""

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name == "writefile":
            *options, file = line.split()
            mode = "a" if {"-a", "--append"} & set(options) else "w"
            with Path(file).open(mode, encoding="utf-8") as target:
                target.write(body)

    def __getattr__(self, name: str) -> Any:
        return _nothing


def _nothing(*args: object, **kwargs: object) -> None:
    return None


def install() -> Output:
    output = sys.stdout = sys.stderr = Output()
    sys.stdin = io.StringIO()
    vars(builtins).update(get_ipython=_Shell, display=_nothing, exit=sys.exit, quit=sys.exit)
    return output
