"""Files and notebooks as students really hand them in."""

import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.grading import limits
from autograder.grading.choosing import choose
from autograder.grading.files import read_files
from autograder.grading.job import Job, grade
from autograder.grading.plan import RunCell, plan
from tests.grading.work import (
    FILE,
    FULL,
    QUICK,
    QUICK_FULL,
    WRONG_LOOP,
    Paper,
    graded,
    loop_with,
    points,
    rubrics,
    solutions,
)

NO_LOOP = QUICK_FULL | {"retry-loop": 0}
RIGHT_LOOP = solutions()["retry-loop"]


def solved():
    return Paper().solved()


def test_a_job_and_its_result_survive_pickling_and_hold_no_solution():
    job = pickle.dumps(Job(rubrics(), {FILE: Paper().bytes()}))
    assert b"its error goes to the caller" not in job and b"One point for" not in job
    result = pickle.loads(pickle.dumps(grade(pickle.loads(job))))
    assert (result.status, result.score, result.max_score) == ("graded", 0, 12)
    assert {test.status for test in result.tests} == {"not attempted"}
    assert set(result.answers.values()) == {""}


@pytest.mark.parametrize("edition", ["classroom", "self-study"])
def test_either_edition_earns_full_marks_with_no_repair(edition):
    result = graded(Paper(edition=edition).solved(), tests=None)
    assert (result.status, points(result)) == ("graded", FULL)
    assert result.answers["written"] == "" and not result.other_text


def paste_from_another_unit(paper):
    place = paper.index("retry-loop")
    foreign = Paper("02-fallbacks").solved().cells
    paper.cells[place:place] = [c for c in foreign if c["metadata"].get("nbgrader")][:4]


def make_older(paper):
    paper.delete("retry-loop--gives-up", "founding-example")
    paper.each(lambda cell: cell.update(source=cell["source"].replace("Paris", "Rome")))
    paper.add("old = simulate(ask)", before="by-hand")


HARMLESS = {
    "answer duplicated": lambda p: p.duplicate("retry-loop"),
    "answer improved in a copy": lambda p: p.set("retry-loop", WRONG_LOOP).duplicate(
        "retry-loop", RIGHT_LOOP
    ),
    "answer spoilt after its tests": lambda p: p.duplicate(
        "retry-loop", WRONG_LOOP, before="with-retry"
    ),
    "answer in a cell at the end": lambda p: p.set(
        "retry-loop", Paper()["retry-loop"]["source"]
    ).add(RIGHT_LOOP, before="recap"),
    "answer made a raw cell": lambda p: p["retry-loop"].update(cell_type="raw"),
    "test duplicated": lambda p: p.duplicate("retry-loop--recovers"),
    "test deleted": lambda p: p.delete("retry-loop--recovers", "retry-loop--gives-up"),
    "test edited": lambda p: p.set("retry-loop--recovers", "assert False"),
    "test moved up": lambda p: p.move("retry-loop--recovers", before="retry-loop"),
    "setup deleted": lambda p: p.delete("setup"),
    "metadata stripped": lambda p: p.stripped(),
    "ids stripped too": lambda p: p.stripped(ids=True),
    "pasted from another unit": paste_from_another_unit,
    "an older release": make_older,
}


@pytest.mark.parametrize("damage", HARMLESS)
def test_damage_is_repaired_and_noted(damage):
    paper = solved()
    HARMLESS[damage](paper)
    result = graded(paper)
    assert (result.status, points(result)) == ("repaired", QUICK_FULL)


def test_a_later_copy_of_an_answer_wins_as_in_run_all():
    assert points(graded(solved().duplicate("retry-loop", WRONG_LOOP))) == NO_LOOP


def test_each_exercise_sees_the_helper_that_stood_above_it():
    paper = solved().add("def more(): return 0", before="retry-loop")
    paper.set("retry-loop", loop_with("attempts += more()"))
    paper.add("from operator import add\ndef more(): return 1", before="from-config")
    answer = "def with_retries(m, n): return m.with_retry(stop_after_attempt=add(n, more()))"
    result = graded(paper.set("from-config", answer))
    assert (result.status, points(result)) == ("graded", QUICK_FULL)


def test_a_missing_exercise_is_not_an_ordinary_zero():
    result = graded(solved().delete("from-config"))
    assert points(result) == QUICK_FULL | {"from-config": None}
    assert "from-config is missing" in result.causes[0]


def test_a_syntax_error_is_named_and_costs_only_its_exercise():
    result = graded(solved().set("retry-loop", "def call_with_retry(call:\n    pass"))
    assert (result.status, points(result)) == ("graded", NO_LOOP)
    assert "SyntaxError" in result.tests[0].message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_renamed_notebook_is_found_beside_the_untouched_one(encoding):
    paper = solved().each(lambda c: c["metadata"].get("nbgrader", {}).pop("schema_version", 0))
    renamed = json.dumps(paper.json, ensure_ascii=False).encode(encoding)
    result = graded({FILE: Paper().bytes(), "week 1/01-retry (1).ipynb.txt": renamed})
    assert (result.status, points(result)) == ("repaired", QUICK_FULL)
    assert result.file == "week 1/01-retry (1).ipynb.txt"


def test_two_worked_notebooks_are_flagged_unless_they_are_the_same():
    files = {FILE: Paper().set("retry-loop", WRONG_LOOP).bytes(), "final.ipynb": solved().bytes()}
    result = graded(files)
    assert (result.status, result.file, result.in_doubt) == ("needs attention", "final.ipynb", True)
    assert not choose(dict.fromkeys(files, solved().bytes()), rubrics()).causes


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (lambda: {FILE: solved().bytes()[:5000]}, "cut short"),
        (lambda: {FILE: b""}, "is empty"),
        (lambda: {FILE: b"<!DOCTYPE html><html>"}, "web page"),
        (lambda: {FILE: b'{"cells": ' + b"[" * 100_000}, "damaged"),
        (lambda: {FILE: b"[1, 2]"}, "not a notebook"),
        (lambda: {FILE: None}, "too large"),
        (lambda: {FILE: solved().set("model", "1\n" * 600_000).bytes()}, "too large"),
        (lambda: {"01-retry.py": RIGHT_LOOP.encode()}, "01-retry.py is not a notebook"),
        (lambda: {"01-retry.html": b"<html>"}, "web page"),
        (lambda: {FILE: Paper("02-fallbacks").solved().bytes()}, "not a notebook of this unit"),
        (lambda: {}, "No file"),
        (lambda: {f"{n}.txt": b"" for n in range(limits.MAX_FILES)}, "more than"),
    ],
)
def test_what_cannot_be_graded_has_a_cause_and_no_score(files, cause):
    result = graded(files())
    assert result.status == "needs attention" and cause in result.causes[0]
    assert [test.points for test in result.tests] == [None] * len(QUICK)


def test_an_untouched_notebook_beside_a_damaged_one_is_no_ordinary_zero():
    result = graded({FILE: Paper().bytes(), "mine.ipynb": solved().bytes()[:-9]})
    assert result.in_doubt and "mine.ipynb is cut short" in result.causes[1]


def test_links_litter_and_receipts_are_not_read(tmp_path):
    work = tmp_path / "work"
    for name in (".ipynb_checkpoints/a.ipynb", "__MACOSX/a", "timestamp.txt", "lib/a.py", "../key"):
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_bytes(b"x")
    (work / FILE).symlink_to(tmp_path / "key")
    (work / "up").symlink_to(tmp_path)
    assert read_files(work) == {"lib/a.py": b"x"}


@pytest.mark.parametrize(
    "write",
    [
        lambda p: p.set("written", "It waits."),
        lambda p: p.set("written", "YOUR ANSWER HERE\nIt waits."),
        lambda p: p.add("It waits.", before="recap", kind="markdown"),
        lambda p: p.set("written", "It waits.").stripped(ids=True),
    ],
)
def test_the_written_answer_is_found(write):
    for edition in ("classroom", "self-study"):
        work = choose({FILE: write(Paper(edition=edition)).bytes()}, rubrics()).work
        assert work.answers["written"] == "It waits."


def cells_run(paper):
    steps = plan(choose({FILE: paper.bytes()}, rubrics()).work)
    return [step.label for step in steps if isinstance(step, RunCell)]


def test_lessons_that_cannot_count_are_skipped():
    assert cells_run(solved()) == ["setup", *FULL]


@pytest.mark.parametrize(
    "line",
    [
        "assert ask_until_it_works and model.max_retries == 0",
        "assert globals()['mod' + 'el']",
        "import __main__; assert __main__.model",
    ],
)
def test_an_answer_may_use_a_name_from_a_lesson(line):
    assert points(graded(solved().set("retry-loop", loop_with(line)))) == QUICK_FULL


def test_skipping_lessons_gives_the_result_of_a_whole_run():
    # `calls` is 3 only once a lesson has run, and a later lesson rebinds `careful`.
    answer = "def with_retries(m, n): return m.with_retry(stop_after_attempt=calls)"
    paper = solved().set("from-config", answer).add("careful = None", before="retry-loop")
    paper.append("selective", "if careful is None: del build_triage")
    skipped, whole = graded(paper), graded(paper, skip_lessons=False)
    assert skipped == whole and points(whole) == QUICK_FULL
    assert "quiz-bug" not in cells_run(paper)


IDS = [cell["id"] for cell in Paper().cells]
TESTS = [name for name in IDS if "--" in name]
SCRATCH = ["x = 1", "1 / 0", "def broken(:", "%pip install x", "!ls", "exit()", "print(model)"]
EDITS = st.one_of(
    st.tuples(st.just("duplicate"), st.sampled_from(IDS), st.none()),
    st.tuples(st.just("delete"), st.sampled_from([n for n in IDS if n not in FULL]), st.none()),
    st.tuples(st.just("move"), st.sampled_from(TESTS), st.sampled_from(IDS)),
    st.tuples(st.just("set"), st.sampled_from(TESTS), st.sampled_from(["", "pass", "1 / 0"])),
    st.tuples(st.just("add"), st.sampled_from(IDS), st.sampled_from(SCRATCH)),
)


@settings(max_examples=40)
@given(st.lists(EDITS, max_size=8), st.sampled_from([None, False, True]), st.booleans())
def test_edits_that_leave_the_answers_alone_never_change_the_score(edits, strip, windows):
    once_only = "def with_retries(model, retries):\n    return model"
    paper = solved().set("from-config", once_only)
    for action, name, other in edits:
        present = {cell["id"] for cell in paper.cells}
        if name not in present or (action == "move" and other not in present - {name}):
            continue
        match action:
            case "move":
                paper.move(name, before=other)
            case "add":
                paper.add(other, before=name)
            case "set":
                paper.set(name, other)
            case _:
                getattr(paper, action)(name)
    if strip is not None:
        paper.stripped(ids=strip)
    if windows:
        paper.each(lambda c: c.update(source=c["source"].replace("\n", "\r\n").splitlines(True)))
    result = graded(paper)
    assert not result.causes and points(result) == QUICK_FULL | {"from-config": 0}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["code", "retry-loop", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["cell_type", "source", "id", "metadata", "nbgrader", "grade_id"]),
            inner,
        )
    ),
    max_leaves=12,
)


@given(st.lists(JSON, max_size=4))
def test_no_shape_of_cell_trips_the_reader(junk):
    paper = solved()
    paper.cells[:0] = junk
    work = choose({FILE: paper.bytes()}, rubrics()).work
    assert work.answers["selective"] == solutions()["selective"].strip()
    assert all(why.text() for why in work.repairs()) and plan(work)
