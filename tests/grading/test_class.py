"""A class folder over time: grading, marking, regrading, and being killed."""

import contextlib
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import Executor, Future
from datetime import datetime

import nbformat
import psutil
import pytest
from click.testing import CliRunner

from autograder.classroom.folder import ClassFolder, create
from autograder.classroom.grader import grade_class
from autograder.classroom.grades import standings
from autograder.cli import main
from autograder.content import masters
from autograder.errors import CourseError
from autograder.grading.job import grade
from tests.grading.work import COURSE, FILE, UNIT, WRONG_LOOP, Paper, hand_in, solutions

ESSAY = "The waits double."


def course(where, *arguments, code=0):
    with contextlib.chdir(where):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def states(folder):
    return {name: (s.state, s.score) for name, s in standings(folder, UNIT).items()}


def mark(folder, student, cell, points, comment=None):
    with folder.gradebook() as gradebook:
        found = gradebook.find_grade(cell, UNIT, UNIT, student)
        found.manual_score, found.needs_manual_grade = points, False
        if comment:
            gradebook.find_comment(cell, UNIT, UNIT, student).manual_comment = comment
        gradebook.db.commit()


def page(folder, student):
    return (folder.feedback(student, UNIT) / f"{UNIT}.html").read_text(encoding="utf-8")


@contextlib.contextmanager
def editing_the_master(folder):
    master = Paper(text=folder.masters()[UNIT].read_bytes())
    yield master
    folder.masters()[UNIT].write_bytes(master.bytes())


def add_test(master, name, source, points=2):
    master.duplicate("retry-loop--recovers", source)
    marks = master.cells[master.index("retry-loop--recovers") + 1]["metadata"]["nbgrader"]
    marks.update(grade_id=name, points=points)


def test_init_makes_an_nbgrader_course_and_overwrites_nothing(tmp_path, monkeypatch, new_class):
    monkeypatch.setenv("PATH", "")  # as in a virtual environment that was not activated
    course(tmp_path, "init", "Spring 2027")
    folder = ClassFolder.find(tmp_path / "Spring 2027" / "source")
    with folder.gradebook() as gradebook:
        assert [a.name for a in gradebook.assignments] == list(masters())
        assert gradebook.find_assignment(UNIT).max_score == 15
    assert folder.course_id == "spring-2027" and folder.seed != new_class.seed
    assert (folder.root / "class.toml").stat().st_mode & 0o077 == 0

    with editing_the_master(folder) as master:
        master.set("title", "Mine")
    again = create(folder.root, ["1"])
    assert again == folder and b"Mine" in again.masters()[UNIT].read_bytes()
    assert "already in use" in course(tmp_path, "init", ".", code=2)


def test_mistakes_get_a_clear_error(folder, tmp_path):
    assert {folder.unit(name) for name in ("1", "01", "Retry", f"source/{UNIT}/")} == {UNIT}
    assert "not in a class folder" in course(tmp_path, "grade", "1", code=2)
    assert f"The units are: {UNIT}" in course(folder.root, "grade", "99", code=2)
    assert "nothing to grade" in course(folder.root, "grade", "1")
    (folder.root / "gradebook.db").write_text("Not a database. " * 99, encoding="utf-8")
    assert "gradebook.db cannot be opened" in course(folder.root, "grade", "1", code=2)
    with (folder.root / "class.toml").open("a", encoding="utf-8") as settings:
        settings.write("cpu_secs = 3")
    assert "cpu_secs" in course(folder.root, "grade", "1", code=2)


def test_a_class_is_graded_and_a_real_zero_is_told_from_the_rest(folder):
    hand_in(folder, "ada", Paper().solved().set("written", ESSAY))
    hand_in(folder, "ada", b"2027-03-01 12:00:00.000000 UTC", "timestamp.txt")
    hand_in(folder, "bob", Paper().solved().set("retry-loop", WRONG_LOOP), "mine.ipynb")
    hand_in(folder, "cy", Paper())
    hand_in(folder, "Doe, Jane", b"")
    hand_in(folder, "ed", Paper().add(ESSAY, before="bugs", kind="markdown"))
    with folder.gradebook() as gradebook:
        gradebook.add_student("flo")
    submitted = folder.root / "submitted"
    before = {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in submitted.rglob("*.*")}
    assert set(states(folder).values()) == {("stale", None), ("missing", None)}

    said = course(folder.root, "grade", UNIT)
    assert "bob: The notebook was found under the name mine.ipynb." in said
    assert f"Doe, Jane: {FILE} is empty." in said
    assert states(folder) == {
        "ada": ("unmarked", 5),
        "bob": ("final", 2),
        "cy": ("final", 0),
        "Doe, Jane": ("needs attention", None),
        "ed": ("unmarked", 0),
        "flo": ("missing", None),
    }
    assert before == {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in submitted.rglob("*.*")}
    with folder.gradebook() as gradebook:
        ada, unread = (gradebook.find_submission(UNIT, name) for name in ("ada", "Doe, Jane"))
        assert (ada.score, ada.max_score, ada.timestamp) == (5, 8, datetime(2027, 3, 1, 12))
        assert unread.needs_manual_grade and unread.notebooks[0].flagged
    assert "No score yet" in page(folder, "Doe, Jane") and " / 8" not in page(folder, "Doe, Jane")


def test_feedback_names_the_behaviour_and_gives_nothing_away(folder):
    script = "<script>alert(1)</script>"
    raises = f"def call_with_retry(*args):\n    raise ValueError({script!r})"
    hand_in(
        folder, "bob", Paper(edition="self-study").set("retry-loop", raises).set("written", script)
    )
    grade_class(folder, UNIT)
    html = page(folder, "bob")
    assert "gives up after the last attempt" in html and "Every attempt fails" in html
    assert "<script" not in html and html.count("&lt;script&gt;") >= 3
    notebook = folder.autograded("bob", UNIT) / FILE
    nbformat.validate(nbformat.read(notebook, 4))
    for shown in (html, notebook.read_text(encoding="utf-8")):
        for secret in ("rng.randint", "expect.", "goes to the caller", "One point", folder.seed):
            assert secret not in shown


def test_only_changed_work_is_regraded_and_manual_marks_survive(folder):
    for student in ("ada", "bob"):
        hand_in(folder, student, Paper().solved().set("written", ESSAY))
    assert grade_class(folder, UNIT).graded == ["ada", "bob"]
    for student in ("ada", "bob"):
        mark(folder, student, "written", 2.5, "Name a <remedy>.")
    assert grade_class(folder, UNIT).graded == []
    assert "7.5 / 8" in page(folder, "ada") and "Name a &lt;remedy&gt;." in page(folder, "ada")

    hand_in(folder, "bob", Paper().set("written", "Something else."))
    assert states(folder)["bob"] == ("stale", None)
    assert grade_class(folder, UNIT).graded == ["bob"]
    assert "2 graded now" in course(folder.root, "grade", "1", "--force", "--jobs", "1")
    # Bob's mark is kept, but it was for another answer.
    assert states(folder) == {"ada": ("final", 7.5), "bob": ("unmarked", 2.5)}
    assert standings(folder, UNIT)["bob"].marks["written"].comment == "Name a <remedy>."

    (folder.root / "gradebook.db").unlink()
    assert grade_class(folder, UNIT).graded == ["ada", "bob"]


def test_attention_ends_when_the_instructor_marks_or_the_file_is_fixed(folder):
    stuck = "def with_retries(*args):\n    import signal\n    signal.alarm(1)"
    hand_in(folder, "ada", Paper().solved().set("from-config", stuck))
    hand_in(folder, "bob", Paper().solved())
    draft = hand_in(folder, "bob", Paper().set("retry-loop", WRONG_LOOP), "draft.ipynb")
    grade_class(folder, UNIT)
    assert set(states(folder).values()) == {("needs attention", None)}
    mark(folder, "ada", "from-config--two-retries", 0.5)
    draft.unlink()
    grade_class(folder, UNIT, force=True)
    assert states(folder) == {"ada": ("final", 4.5), "bob": ("final", 5)}


def test_the_master_can_change_after_grading(folder):
    hand_in(folder, "ada", Paper().solved().set("written", ESSAY))
    hand_in(folder, "bob", Paper().set("retry-loop", "def call_with_retry(*args): return 0"))
    grade_class(folder, UNIT)
    mark(folder, "ada", "written", 3, "Good.")
    with editing_the_master(folder) as master:
        hidden = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
        add_test(master, "plain", hidden.format("assert call_with_retry(seven, 1, 0) == 7"))
        master.add("def seven(): return 7", before="retry-loop")  # which no student's copy has
        master.delete("selective--recovers")
        master["from-config--two-retries"]["metadata"]["nbgrader"]["points"] = 10
    assert states(folder)["ada"] == ("stale", None)
    grade_class(folder, UNIT)
    assert states(folder) == {"ada": ("final", 18), "bob": ("final", 0)}
    assert "Good." in page(folder, "ada")
    assert "== 7" not in page(folder, "bob")
    with folder.gradebook() as gradebook:
        ada = gradebook.find_submission(UNIT, "ada")
        assert (ada.score, ada.max_score) == (18, 18)


@pytest.mark.parametrize(
    ("spoil", "error"),
    [
        (
            lambda m: add_test(m, "typo", "assert call_with_rety"),
            "(?s)do not pass.*typo.*NameError",
        ),
        (lambda m: add_test(m, "typo", "assert ("), "(?s)do not pass.*typo.*SyntaxError"),
        (  # it would pass with the author's solution alone
            lambda m: add_test(m.append("retry-loop", "import math"), "pi", "assert math.pi"),
            "(?s)pi.*NameError",
        ),
        (lambda m: m.append("setup", "import not_installed"), "not_installed"),
        (lambda m: m.duplicate("retry-loop--recovers"), "an id of its own"),
        (lambda m: m.delete("written"), "has manual marks"),
    ],
)
def test_a_spoilt_master_stops_the_run_and_loses_nothing(folder, spoil, error):
    hand_in(folder, "ada", Paper().solved().set("written", ESSAY))
    grade_class(folder, UNIT)
    mark(folder, "ada", "written", 3)
    original = folder.masters()[UNIT].read_bytes()
    with editing_the_master(folder) as master:
        spoil(master)
    with pytest.raises(CourseError, match=error):
        grade_class(folder, UNIT)
    folder.masters()[UNIT].write_bytes(original)
    assert states(folder) == {"ada": ("final", 8)}


def test_tasks_and_code_marked_by_hand_wait_for_their_marks(folder):
    with editing_the_master(folder) as master:
        master["selective"]["metadata"]["nbgrader"].update(grade=True, points=2)
        task = {"grade_id": "demo", "task": True, "points": 4}
        master["recap"]["metadata"]["nbgrader"] = task
    hand_in(folder, "ada", Paper().solved())
    grade_class(folder, UNIT)
    assert states(folder) == {"ada": ("unmarked", 5)}
    mark(folder, "ada", "selective", 1)
    mark(folder, "ada", "demo", 4, "Clear.")
    grade_class(folder, UNIT)
    assert "10 / 14" in page(folder, "ada") and "Clear." in page(folder, "ada")


def test_a_copy_of_a_given_class_is_still_the_class_that_tests_know(folder):
    given = "class Spent(Exception):\n    pass"
    answer = solutions()["retry-loop"] + "\n\ndef spend():\n    raise Spent"
    with editing_the_master(folder) as master:
        master.set("retry-loop", answer).add(given, before="retry-loop")
        cell = master.cells[master.index("retry-loop") - 1]
        cell["metadata"]["tags"] = ["given"]
        add_test(master, "spent", "assert isinstance(simulate(spend).error, Spent)")
    hand_in(folder, "pasted", Paper().set("retry-loop", f"{given}\n{answer}"))
    edited = Paper().set("retry-loop", answer)
    edited.cells.insert(2, cell | {"source": f"{given}\n    limit = 3"})
    hand_in(folder, "edited", edited)
    grade_class(folder, UNIT)
    assert set(states(folder).values()) == {("final", 5)}


def test_a_job_that_is_lost_needs_attention_and_is_tried_again(folder):
    class Unreliable(Executor):
        def submit(self, work, job):
            future = Future()
            if "lost.ipynb" in job.files:
                future.set_exception(ConnectionError("the worker went away"))
            else:
                future.set_result(grade(job))
            return future

    hand_in(folder, "ada", Paper().solved(), "lost.ipynb")
    hand_in(folder, "bob", Paper())
    grade_class(folder, UNIT, executor=Unreliable())
    assert states(folder) == {"ada": ("needs attention", None), "bob": ("final", 0)}
    assert grade_class(folder, UNIT).graded == ["ada"]
    assert states(folder)["ada"] == ("final", 5)


def test_a_killed_run_leaves_nothing_broken_and_the_next_one_finishes(folder, tmp_path):
    hand_in(folder, "a", Paper().solved())
    hand_in(folder, "b", Paper().solved().append("retry-loop", "time.sleep(50)"))
    (scratch := tmp_path / "scratch").mkdir()
    command = [*COURSE, "grade", UNIT, "--jobs", "1"]
    with subprocess.Popen(command, cwd=folder.root, env={"TMPDIR": str(scratch)}) as grader:
        while not (folder.autograded("a", UNIT) / "result.json").exists():
            assert grader.poll() is None
            time.sleep(0.05)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    while any(_is_alive(process) for process in family):
        time.sleep(0.05)
    assert family and not list(scratch.iterdir())
    with contextlib.closing(sqlite3.connect(folder.root / "gradebook.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert states(folder) == {"a": ("final", 5), "b": ("stale", None)}

    hand_in(folder, "b", Paper().solved())
    assert grade_class(folder, UNIT).graded == ["b"]
    shutil.rmtree(folder.autograded("a", UNIT))  # as if killed just after the gradebook's commit
    assert grade_class(folder, UNIT).graded == ["a"]
    assert set(states(folder).values()) == {("final", 5)}


def _is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
