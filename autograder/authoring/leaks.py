"""Refuses a master whose solutions or hidden tests would reach students."""

import difflib
import re

from nbformat import NotebookNode

from autograder.errors import CourseError

_KINDS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
_MARKERS = [f"{edge} {kind}" for kind in _KINDS for edge in ("BEGIN", "END")]
_REGION = re.compile(rf"^.*BEGIN ({'|'.join(_KINDS)}).*\n((?s:.*?))^.*END \1.*$", re.M)
_SHORTEST_SECRET = 30  # characters: `return None` may well appear twice


def without_markers(source: str) -> str:
    lines = [line for line in source.split("\n") if not any(m in line for m in _MARKERS)]
    return "\n".join(lines).strip("\n")


def check_markers(master: NotebookNode, unit: str) -> None:
    """nbgrader takes a misspelt marker for a comment, and ships what follows it."""
    for cell in master.cells:
        for line in _REGION.sub("", cell.source).split("\n"):
            if any(marker in line for marker in _MARKERS):
                raise CourseError(
                    f"{unit}, cell {cell.id}: {line.strip()!r} has no matching marker. "
                    "Is the other one missing or misspelt?"
                )
            words = line.strip("# =-*").upper() if line.lstrip().startswith("#") else ""
            if meant := difflib.get_close_matches(words, _MARKERS, n=1, cutoff=0.85):
                raise CourseError(
                    f"{unit}, cell {cell.id}: {line.strip()!r} is a misspelt marker. "
                    f"Write '### {meant[0]}'."
                )


def check_nothing_leaked(master: NotebookNode, release: NotebookNode, unit: str) -> None:
    public = {cell.id: _squeezed(cell.source) for cell in release.cells}
    for cell in master.cells:
        if cell.source.startswith("# Hidden test") and _has_code(_REGION.sub("", cell.source)):
            raise CourseError(
                f"{unit}, cell {cell.id}: a hidden test has code outside its markers, "
                "which students would see."
            )
        for kind, text in _REGION.findall(cell.source):
            secret = _squeezed(text)
            for holder, shown in public.items():
                if len(secret) >= _SHORTEST_SECRET and secret in shown:
                    raise CourseError(
                        f"{unit}: cell {holder} shows students the {kind.lower()} of {cell.id}."
                    )


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _has_code(source: str) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in source.split("\n"))
