"""Brings `notebooks/` and `release/` up to date with `source/`."""

import copy
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from autograder.authoring import catalogues
from autograder.authoring.editions import classroom_edition, self_study_edition
from autograder.authoring.outputs import with_lesson_outputs
from autograder.content import WELCOME, lessons, self_study_folder
from autograder.errors import CourseError
from autograder.fingerprint import is_untouched

Changes = dict[Path, NotebookNode | None]  # None: the file's master is gone


def read_masters(root: Path, units: Sequence[str] = ()) -> dict[str, NotebookNode]:
    paths = lessons(root / "source")
    if not paths:
        raise CourseError(f"{root} has no source/<unit>/<unit>.ipynb. Run this in a clone.")
    if unknown := sorted(set(units) - set(paths)):
        raise CourseError(f"There is no unit {unknown[0]!r}. The units are: {', '.join(paths)}.")
    masters = {unit: _read(paths[unit]) for unit in units or paths}
    for unit, master in masters.items():
        master.metadata.setdefault("course", {})["unit"] = unit
        for cell in master.cells:  # JupyterLab lets an author choose a grade_id, but not an id
            cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", cell.id)
    return masters


def plan(root: Path, units: Sequence[str], languages: Sequence[str]) -> Changes:
    """What a build would change. Nothing is written, so a failure here leaves every file whole."""
    masters = read_masters(root, units)
    for language in set(languages) - {"en"}:
        catalogues.check_complete(language, catalogues.english(masters))
    wanted = _editions(root, masters, languages)
    changes: Changes = {
        path: notebook
        for path, notebook in wanted.items()
        if not path.exists() or _comparable(_read(path)) != _comparable(notebook)
    }
    known = lessons(root / "source")
    for path in sorted([*root.glob("notebooks/**/*.ipynb"), *root.glob("release/*/*.ipynb")]):
        is_orphan = path.stem not in known and path.parent.name != ".ipynb_checkpoints"
        if is_orphan and path.stem == _read(path).metadata.get("course", {}).get("unit"):
            changes[path] = None
    return changes


def apply(changes: Changes) -> None:
    if worked := [str(path) for path in changes if path.exists() and not is_untouched(_read(path))]:
        raise CourseError(
            f"Someone has worked in {', '.join(worked)}, so nothing was written. "
            "Move that work elsewhere, then build again."
        )
    drafts = {}
    try:
        for path, notebook in changes.items():
            if notebook is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = path.with_suffix(".draft")
                drafts[path].write_bytes(f"{nbformat.writes(notebook)}\n".encode())
        for path in changes:
            if path in drafts:
                drafts.pop(path).replace(path)
            else:
                path.unlink()
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _editions(
    root: Path, masters: Mapping[str, NotebookNode], languages: Sequence[str]
) -> dict[Path, NotebookNode]:
    classroom = {
        root / "release" / unit / f"{unit}.ipynb": classroom_edition(master)
        for unit, master in masters.items()
        if unit != WELCOME
    }
    self_study = {
        self_study_folder(language, root / "notebooks") / f"{unit}.ipynb": self_study_edition(
            master, language
        )
        for unit, master in masters.items()
        for language in languages
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # each thread only waits for its kernel
        ran = pool.map(with_lesson_outputs, self_study.values())
        return classroom | dict(zip(self_study, ran, strict=True))


def _comparable(notebook: NotebookNode) -> NotebookNode:
    """A plot counts as its description: its pixels differ slightly from one machine to another."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("image/png", None)
    return notebook


def _read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from error
