"""Finds, by its content, the notebook to grade among the files that a student handed in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.grading.files import Files, Unreadable, parse_notebook
from autograder.grading.limits import MAX_FILES
from autograder.grading.matching import Work
from autograder.grading.notes import Note, note
from autograder.grading.rubric import Rubric


@dataclass
class Choice:
    work: Work | None
    causes: list[Note] = field(default_factory=list)
    repairs: list[Note] = field(default_factory=list)


def choose(files: Files, rubrics: Mapping[str, Rubric]) -> Choice:
    if len(files) >= MAX_FILES:
        return Choice(None, [note("too many files", count=MAX_FILES - 1)])
    found, rejected = _sort_out(files, rubrics)
    if not found:
        return Choice(None, list(rejected.values()) or [note("no files")])

    expected = f"{found[0].rubric.unit}.ipynb"
    found.sort(key=lambda work: (-_answered(work), work.notebook.name != expected))
    best, name = found[0], found[0].notebook.name
    choice = Choice(best, repairs=[] if name == expected else [note("renamed", file=name)])
    worked = [work for work in found if _answered(work)]
    if any(_content(work) != _content(best) for work in worked):
        names = ", ".join(work.notebook.name for work in worked)
        choice.causes.append(note("several", files=names, file=name))
    if worked:
        choice.repairs += [why for file, why in rejected.items() if file.endswith(".ipynb")]
    elif suspects := [why for why in rejected.values() if why.kind != "other unit"]:
        choice.causes += [note("untouched", file=name), *suspects]
    return choice


def _sort_out(files: Files, rubrics: Mapping[str, Rubric]) -> tuple[list[Work], dict[str, Note]]:
    found, rejected = [], {}
    for name in sorted(files, key=PurePosixPath):
        try:
            work = Work(parse_notebook(name, files[name]), rubrics)
        except Unreadable as error:
            rejected[name] = error.why
            continue
        if work.is_of_this_unit:
            found.append(work)
        else:
            rejected[name] = note("other unit", file=name)
    return found, rejected


def _answered(work: Work) -> int:
    return sum(map(bool, work.answers.values()))


def _content(work: Work) -> object:
    return work.answers, work.others(code=True)
