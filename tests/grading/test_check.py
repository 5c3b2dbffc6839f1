"""`course check`, and the progress that the welcome notebook shows."""

import contextlib
import re

import pytest
from click.testing import CliRunner

from autograder import content
from autograder.classroom.grader import grade_class
from autograder.cli import main
from autograder.grading import progress as progress_module
from autograder.grading.progress import progress
from tests.grading.work import FILE, UNIT, WRONG_LOOP, Paper, graded, hand_in, loop_with, points

DEVANAGARI = re.compile("[\u0900-\u097f]")


def check(where, *arguments, code):
    with contextlib.chdir(where):
        result = CliRunner().invoke(main, ["check", *arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "my-course").mkdir()
    return tmp_path / "my-course"


def forbid_running(monkeypatch):
    monkeypatch.setattr(progress_module, "grade", lambda job: pytest.fail("It ran a notebook."))


def test_untouched_notebooks_run_nothing(mine, monkeypatch):
    forbid_running(monkeypatch)
    for unit in (UNIT, "02-fallbacks"):
        (mine / f"{unit}.ipynb").write_bytes(Paper(unit, "self-study").bytes())
    (mine / "00-welcome.ipynb").write_bytes(content.lessons()[content.WELCOME].read_bytes())
    (mine / "Untitled.ipynb").write_bytes(b'{"cells": []}')
    (mine / "03-errors.ipynb").write_bytes(b"{")
    found = progress(mine)
    assert [unit.state for unit in found] == ["not started", "not started", "unreadable"]
    assert (found[0].title, found[0].passed, found[0].total) == (
        "1. Retry, but not for ever",
        0,
        10,
    )
    said = check(mine.parent, code=1)
    assert "Units done: 0 of 3." in said and "cut short" in said


def test_progress_follows_the_code_and_is_cached(mine, monkeypatch):
    paper = Paper(edition="self-study").solved()
    (mine / FILE).write_bytes(paper.set("retry-loop", loop_with("attempts = 3")).bytes())
    said = check(mine, code=1)
    assert "in progress" in said and "gives up after the last attempt" in said
    assert "Likely cause" in said
    (mine / FILE).write_bytes(paper.solved().bytes())
    assert "10/10  done" in check(mine, FILE, code=0)

    forbid_running(monkeypatch)
    (mine / FILE).write_bytes(paper.set("written", "Prose changes no test.").bytes())
    assert [(unit.state, unit.passed) for unit in progress(mine)] == [("done", 10)]


def test_an_answer_in_a_cell_of_its_own_counts_as_a_start(mine):
    (mine / FILE).write_bytes(Paper().add(loop_with(), before="recap").bytes())
    assert [(unit.state, unit.passed) for unit in progress(mine)] == [("in progress", 4)]


def test_with_no_masters_the_visible_tests_are_used(mine, monkeypatch):
    monkeypatch.setattr(content, "masters", dict)
    (mine / UNIT).mkdir()
    (mine / UNIT / FILE).write_bytes(Paper().bytes())
    assert progress(mine)[0].state == "not started"
    paper = Paper().set("retry-loop", loop_with("attempts = 3") + "    raise NotImplementedError()")
    (mine / UNIT / FILE).write_bytes(paper.bytes())
    said = check(mine, code=1)
    assert "1/3" in said and "visible tests" in said and "selective: Not attempted" in said


def test_an_empty_folder_is_a_mistake_and_no_pass(mine):
    assert "course start" in check(mine, code=2)


@pytest.mark.parametrize("strip", [False, True])
def test_hindi_work_gets_the_same_score_and_hindi_feedback(folder, strip):
    english, hindi = (
        Paper(language=language).solved().set("retry-loop", WRONG_LOOP) for language in ("en", "hi")
    )
    hand_in(folder, "asha", hindi.stripped(ids=True) if strip else hindi)
    result = grade_class(folder, UNIT).standings["asha"].result
    expected = graded(english, seed=folder.seed_for(UNIT))
    assert points(result) == points(expected) and result.language == "hi"
    assert [test.hint for test in result.tests] == [test.hint for test in expected.tests]
    assert result.status == ("repaired" if strip else "graded") and not result.other_text
    assert all(map(DEVANAGARI.search, [result.tests[1].message, *result.notices]))
    page = (folder.feedback("asha", UNIT) / f"{UNIT}.html").read_text(encoding="utf-8")
    assert 'lang="hi"' in page and "Your answer" not in page
