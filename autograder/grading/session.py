"""Runs a student's cells in one namespace, and the master's tests in another."""

import __future__

import ast
import asyncio
import inspect
import linecache
import math
import random
import sys
from types import CodeType, ModuleType
from typing import Any

from autograder.grading import shell
from autograder.grading.guard import Guard
from autograder.lab import simulation
from autograder.lab.run import Run, describe_error
from autograder.language import set_language
from autograder.learning.checks import recording
from autograder.learning.verdicts import Verdict, judge

# What a statement raises here for want of a package, a file, a keyboard or the network.
_LACKS = (ImportError, OSError, EOFError)
_MESSAGE_LENGTH = 4_000


class Session:
    def __init__(self, given: list[str], answers: list[str], language: str, seed: str) -> None:
        self._language, self._seed, self._answers = language, seed, set(answers)
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._loop: asyncio.AbstractEventLoop | None = None
        self._output = shell.install()
        self._recursion_limit = sys.getrecursionlimit()
        simulation.PATIENCE = math.inf  # it counts real seconds; the watchdog counts CPU time
        Run.plot = lambda self: None  # type: ignore[method-assign]
        random.seed(seed)

        self._masters = _new_main()
        for number, source in enumerate(given):
            self._execute(self._compile(source, f"<given {number}>"), self._masters)
        self._students = _new_main()
        self._students.update(self._masters)
        self._restore = Guard(self._masters).restore
        _forget_the_grader()

    def run_cell(self, cell: str, label: str, restores: list[str]) -> dict[str, Any]:
        """As Jupyter would, but a statement that fails for want of something ends only itself."""
        name = f"<cell {label} {len(linecache.cache)}>"
        linecache.cache[name] = (len(cell), None, cell.splitlines(keepends=True), name)
        reply: dict[str, Any] = {}
        try:
            statements = ast.parse(cell, name).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            statements, reply["error"] = [], _describe(error).replace(f"{name}, ", "")
        for statement in statements:
            self._output.written = 0
            try:
                self._execute(self._compile(ast.Module([statement], []), name), self._students)
            except shell.Flood:
                reply["flooded"] = True
            except BaseException as error:
                reply.setdefault("error", _describe(error))
                if isinstance(error, _LACKS):
                    reply["lacked"] = True
                elif not reply.get("lacked"):
                    break
        self._students.update({n: self._masters[n] for n in restores if n in self._masters})
        self._tidy()
        return reply

    def run_test(self, test: str) -> dict[str, Any]:
        """The test sees the master's names, and of the student's only the answers."""
        names, before = self._masters, dict(self._masters)
        names.update({name: self._students[name] for name in self._answers & self._students.keys()})
        verdict = self._judge(test)
        tampered = self._restore()
        names.clear()
        names.update(before)
        self._tidy()
        if tampered:
            return {"tampered": True}
        message, hint = verdict.message[:_MESSAGE_LENGTH], verdict.hint[:_MESSAGE_LENGTH]
        return {"status": verdict.status, "message": message, "hint": hint}

    def _judge(self, test: str) -> Verdict:
        """Right only if the cell ran to its end and each `@check` in it was right."""
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        with recording(self._seed) as verdicts:
            try:
                code = compile(test, "<test>", "exec", flags, dont_inherit=True)
                self._execute(code, self._masters)
            except BaseException as error:
                return _verdict_on(error)
        return next((v for v in verdicts if v.status != "right"), Verdict("right", ""))

    def _tidy(self) -> None:
        """Undo whatever a cell did to the machinery that the next step relies on."""
        sys.settrace(None)
        sys.setprofile(None)
        sys.setrecursionlimit(max(self._recursion_limit, sys.getrecursionlimit()))
        self._restore()
        if self._output.closed:
            self._output = shell.Output()
        sys.stdout = sys.stderr = self._output
        self._output.written = 0
        set_language(self._language)

    def _compile(self, source: str | ast.Module, name: str) -> CodeType:
        code: CodeType = compile(source, name, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag  # as in IPython
        return code

    def _execute(self, code: CodeType, names: dict[str, Any]) -> None:
        pending = eval(code, names)
        if code.co_flags & inspect.CO_COROUTINE:
            self._loop = self._loop or asyncio.new_event_loop()
            self._loop.run_until_complete(pending)


def _forget_the_grader() -> None:
    """So that student code cannot import the guard, and patch that."""
    for name in [name for name in sys.modules if name.startswith("autograder.grading")]:
        del sys.modules[name]
    delattr(sys.modules["autograder"], "grading")


def _new_main() -> dict[str, Any]:
    module = sys.modules["__main__"] = ModuleType("__main__")
    return vars(module)


def _verdict_on(error: BaseException) -> Verdict:
    """For a test of plain assertions, which an instructor may add."""
    if isinstance(error, AssertionError | KeyboardInterrupt):
        return Verdict("wrong", "", _describe(error))

    def fail() -> None:
        raise error

    verdict = judge(fail, "")[0]
    return (
        verdict if verdict.status == "not attempted" else Verdict("crashed", "", _describe(error))
    )


def _describe(error: BaseException) -> str:
    try:
        return describe_error(error)[:_MESSAGE_LENGTH]
    except Exception:  # a student's own __str__
        return type(error).__name__
