"""A learner's progress through their own notebooks. It runs on any system, unconfined."""

import hashlib
import json
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from autograder import content
from autograder.errors import CourseError
from autograder.grading.files import Notebook, Unreadable, parse_notebook
from autograder.grading.job import Job, cores, grade
from autograder.grading.matching import Work
from autograder.grading.notes import Note, note
from autograder.grading.results import Result
from autograder.grading.rubric import (
    count_tests,
    read_master,
    read_rubric,
    read_rubrics,
    role_of,
    rubric_of,
    title_in,
)
from autograder.grading.sources import analyse
from autograder.grading.storing import write_atomically
from autograder.language import LANGUAGES

CACHE = ".course-progress.json"
State = Literal["not started", "in progress", "done", "unreadable"]


@dataclass(frozen=True)
class UnitProgress:
    unit: str
    title: str
    path: Path
    passed: int
    total: int
    state: State
    result: Result | None = None  # None if nothing had to be run
    language: str = "en"
    only_visible: bool = False  # there was no master, so no hidden test


def progress(folder: Path | str = ".") -> list[UnitProgress]:
    """Each unit's notebook in a folder, in course order. Only changed work is run again."""
    return _progress(Path(folder), _notebooks_in(Path(folder)), lambda result: True)


def check(path: Path) -> list[UnitProgress]:
    """The same for a notebook or a folder, but whatever has not passed yet is run afresh."""
    folder, paths = (path, _notebooks_in(path)) if path.is_dir() else (path.parent, [path])
    found = _progress(folder, paths, lambda result: result.score == result.max_score)
    if not found:
        raise CourseError(f"Found no notebook with exercises at {path}. Try `course start`.")
    return found


def _notebooks_in(folder: Path) -> list[Path]:
    """Those at the top, and those in a folder of their own name, as nbgrader lays them out."""
    nested = (path for path in folder.glob("[!.]*/*.ipynb") if path.stem == path.parent.name)
    return [*folder.glob("[!.]*.ipynb"), *nested]


@dataclass(frozen=True)
class _Worked:
    """A notebook whose progress takes a run, or the cache, to know."""

    entry: UnitProgress
    key: str  # changes with whatever could change the result
    job: Callable[[], Job]


def _progress(
    folder: Path, paths: list[Path], trusts: Callable[[Result], bool]
) -> list[UnitProgress]:
    stored = _read_cache(folder / CACHE)
    found, due = [], {}
    for path in paths:
        name, seen = path.relative_to(folder).as_posix(), _look_at(path)
        if isinstance(seen, UnitProgress):
            found.append(seen)
        elif seen and (result := _cached(stored.get(name), seen.key)) and trusts(result):
            found.append(_with_result(seen.entry, result))
        elif seen:
            due[name] = seen
    with ThreadPoolExecutor(cores()) as pool:
        results = pool.map(grade, [worked.job() for worked in due.values()])
        for (name, worked), result in zip(due.items(), results, strict=True):
            found.append(_with_result(worked.entry, result))
            if not result.grader_failed:
                stored[name] = {"key": worked.key, "result": asdict(result)}
    if due:
        with suppress(OSError):  # a folder that cannot be written to is only slower
            write_atomically(folder / CACHE, json.dumps(stored))
    return sorted(found, key=lambda entry: (entry.unit, entry.path))


def _look_at(path: Path) -> UnitProgress | _Worked | None:
    """None for a notebook that is no unit of the course."""
    try:
        data = path.read_bytes()
        notebook = parse_notebook(path.name, data)
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}.") from error
    except Unreadable as error:
        return _unreadable(path, error.why)
    language = notebook.language if notebook.language in LANGUAGES else "en"
    master = _master_of(notebook)
    unit = master.stem if master else notebook.unit or path.stem
    if not (total := count_tests(read_master(master) if master else notebook)):
        is_a_unit = notebook.unit not in ("", content.WELCOME)
        return _unreadable(path, note("no tests", file=path.name)) if is_a_unit else None
    title = title_in(cell.source for cell in notebook.cells if cell.kind == "markdown") or unit
    entry = UnitProgress(unit, title, path, 0, total, "not started", None, language, not master)
    if _is_plainly_untouched(notebook):
        return entry

    rubric = (
        read_rubric(master) if master else replace(rubric_of(notebook, unit), language=language)
    )
    work = Work(notebook, {language: rubric})
    if not any(work.attempts(part) for part in rubric.having("answer")):
        return entry
    modules = {file.name: file.read_bytes() for file in sorted(path.parent.glob("*.py"))}
    code = [placed.cell.source for placed in work.cells if placed.runs]
    basis = (code, modules, language, [part.test or part.released for part in rubric.parts])

    def job() -> Job:
        # Translating a master is slow, so it waits until something has to run.
        rubrics = read_rubrics(master) if master and notebook.language != "en" else None
        return Job(rubrics or {language: rubric}, {**modules, path.name: data}, confined=False)

    return _Worked(entry, hashlib.sha256(ascii(basis).encode()).hexdigest(), job)


def _is_plainly_untouched(notebook: Notebook) -> bool:
    """A shortcut that parses only the answers: all are stubs, and only tests mention them."""
    answers = [analyse(cell.source) for cell in notebook.cells if role_of(cell) == "answer"]
    rest = "".join(cell.source for cell in notebook.cells if role_of(cell) == "lesson")
    return bool(answers) and all(
        code.is_stub and not any(re.search(rf"\b{name}\b", rest) for name in code.assigns)
        for code in answers
    )


def _master_of(notebook: Notebook) -> Path | None:
    masters = content.masters()
    if notebook.unit:
        return masters.get(notebook.unit)
    works = {path: Work(notebook, {"en": read_rubric(path)}) for path in masters.values()}
    likeness = {
        path: sum(placed.part is not None for placed in work.cells)
        for path, work in works.items()
        if work.is_of_this_unit
    }
    return max(likeness, key=likeness.__getitem__, default=None)


def _unreadable(path: Path, why: Note) -> UnitProgress:
    result = Result((), (why.text(),), notices=(why.text(),))
    return UnitProgress(path.stem, path.stem, path, 0, 0, "unreadable", result)


def _with_result(entry: UnitProgress, result: Result) -> UnitProgress:
    passed = sum(test.status == "right" for test in result.tests)
    state: State = "done" if passed == entry.total else "in progress"
    return replace(entry, passed=passed, state=state, result=result, language=result.language)


def _read_cache(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _cached(stored: Any, key: str) -> Result | None:
    try:
        return Result.from_dict(stored["result"]) if stored["key"] == key else None
    except (LookupError, TypeError):
        return None
