"""A learner's progress through their own notebooks. It runs on any system, unconfined."""

import hashlib
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from autograder import content
from autograder.errors import CourseError
from autograder.grading.files import Notebook, Unreadable, parse_notebook
from autograder.grading.job import Job, cores, grade
from autograder.grading.matching import Work
from autograder.grading.notes import Note, note
from autograder.grading.results import Result
from autograder.grading.rubric import Rubric, read_rubric, read_rubrics, rubric_of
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


def _progress(
    folder: Path, paths: list[Path], trusts: Callable[[Result], bool]
) -> list[UnitProgress]:
    stored = _read_cache(folder / CACHE)
    found, jobs = [], {}
    for entry, job, key in (each for path in paths for each in _prepare(path)):
        name = entry.path.relative_to(folder).as_posix()
        if job and (result := _cached(stored.get(name), key)) and trusts(result):
            found.append(_with_result(entry, result))
        elif job:
            jobs[name, key, entry] = job
        else:
            found.append(entry)
    with ThreadPoolExecutor(cores()) as pool:
        for (name, key, entry), result in zip(jobs, pool.map(grade, jobs.values()), strict=True):
            found.append(_with_result(entry, result))
            if not result.grader_failed:
                stored[name] = {"key": key, "result": asdict(result)}
    if jobs:
        with suppress(OSError):  # a folder that cannot be written to is only slower
            write_atomically(folder / CACHE, json.dumps(stored))
    return sorted(found, key=lambda entry: (entry.unit, entry.path))


def _prepare(path: Path) -> Iterator[tuple[UnitProgress, Job | None, str]]:
    """Nothing for a notebook that is no unit. Else its entry, and any job with its cache key."""
    try:
        data = path.read_bytes()
        notebook = parse_notebook(path.name, data)
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}.") from error
    except Unreadable as error:
        yield _unreadable(path, error.why), None, ""
        return
    work, has_master = _against_a_rubric(notebook)
    rubric, total = work.rubric, len(work.rubric.having("test"))
    if not total:
        if notebook.unit not in ("", content.WELCOME):
            yield _unreadable(path, note("no tests", file=path.name)), None, ""
        return
    entry = UnitProgress(rubric.unit, rubric.title, path, 0, total, "not started")
    entry = replace(entry, language=rubric.language, only_visible=not has_master)
    if not any(work.attempts(part) for part in rubric.having("answer")):
        yield entry, None, ""
        return
    modules = {file.name: file.read_bytes() for file in sorted(path.parent.glob("*.py"))}
    job = Job({rubric.language: rubric}, {**modules, path.name: data}, confined=False)
    code = [placed.cell.source for placed in work.cells if placed.runs]
    basis = (code, modules, [part.test or part.released for part in rubric.parts])
    yield entry, job, hashlib.sha256(ascii(basis).encode()).hexdigest()


def _against_a_rubric(notebook: Notebook) -> tuple[Work, bool]:
    """Its master's if that is installed, or else one made of the tests that it shows."""
    masters = content.masters()
    for master in [masters[notebook.unit]] if notebook.unit in masters else []:
        return Work(notebook, _rubrics(master, notebook.language, master.stat().st_mtime)), True
    if not notebook.unit:  # its metadata is gone
        works = [Work(notebook, _rubrics(m, "", m.stat().st_mtime)) for m in masters.values()]
        if works := [work for work in works if work.is_of_this_unit]:
            return max(works, key=lambda work: sum(p.part is not None for p in work.cells)), True
    language = notebook.language if notebook.language in LANGUAGES else "en"
    own = rubric_of(notebook, notebook.unit or Path(notebook.name).stem)
    return Work(notebook, {language: replace(own, language=language)}), False


@cache
def _rubrics(master: Path, language: str, _modified: float) -> dict[str, Rubric]:
    return {"en": read_rubric(master)} if language == "en" else read_rubrics(master)


def _unreadable(path: Path, why: Note) -> UnitProgress:
    result = Result((), (why.text(),), notices=(why.text(),))
    return UnitProgress(path.stem, path.stem, path, 0, 0, "unreadable", result)


def _with_result(entry: UnitProgress, result: Result) -> UnitProgress:
    passed = sum(test.status == "right" for test in result.tests)
    state: State = "done" if passed == entry.total else "in progress"
    return replace(entry, passed=passed, state=state, result=result)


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
