import shutil
import zipfile
from datetime import timedelta

import pytest

from autograder.classroom.export import points
from autograder.classroom.folder import ClassFolder
from tests.classroom.school import (
    DUE,
    LMSES,
    UNIT,
    ZONE,
    Blackboard,
    Canvas,
    Moodle,
    Student,
    course,
    grade_quickly,
    mark,
    read_csv,
    save,
    worked,
)
from tests.classroom.test_roster import SAVINGS

NAME = f"{UNIT}.ipynb"
ANN = Student(1, "Ann", "Lée").hands_in({NAME: worked()})
BOB = Student(2, "Bob", "Ray").hands_in({NAME: worked("no waits")}, timedelta(hours=30))
CY = Student(3, "Cy", "Das")
STUDENTS = [ANN, BOB, CY]


@pytest.fixture(scope="module")
def graded_once(empty_class, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("graded")
    folder = ClassFolder.find(shutil.copytree(empty_class.root, scratch / "class"))
    listed = [[s.login, s.first, s.last, s.email] for s in STUDENTS]
    header = ["id", "first name", "last name", "email"]
    course(folder, "roster", save(scratch / "roster.csv", [header, *listed]))
    course(folder, "collect", UNIT, save(scratch / "in.zip", Canvas().download(STUDENTS)))
    grade_quickly(folder)
    return folder


@pytest.fixture
def graded(graded_once, tmp_path):
    """Ann has 3 of 6. Bob has 2, and Canvas's late flag. Cy handed in nothing."""
    return ClassFolder.find(shutil.copytree(graded_once.root, tmp_path / "graded"))


def scores(folder, *options):
    course(folder, "export", *options)
    return [(row[5], row[7]) for row in read_csv(folder.root / "outbox" / "grades.csv")[1:]]


def fill(folder, lms, content, *options, code=0):
    sheet, out = save(folder.root / "sheet.csv", content), folder.root / "out.csv"
    arguments = ["export", "--to", lms.name, "--sheet", sheet, "-o", out, *options]
    said = course(folder, *arguments, code=code)
    return said, read_csv(out) if out.exists() else None


@pytest.mark.parametrize("lms", LMSES, ids=lambda lms: lms.name)
def test_a_sheet_is_filled_alike_however_it_was_saved(lms, graded):
    _, clean = fill(graded, lms, lms.sheet(STUDENTS, out_of=100))
    assert [row[lms.grade_column] for row in clean if "Ann" in str(row) or "Bob" in str(row)] == [
        "50",
        "33.33",
    ]
    for how, saved in SAVINGS.items():
        _, rows = fill(graded, lms, saved(lms.sheet(STUDENTS, out_of=100)))
        assert rows[1 : len(clean)] == clean[1:], how


def test_a_late_flag_holds_the_grade_back_only_under_a_late_policy(graded):
    assert scores(graded) == [("3", "final"), ("2", "final"), ("", "missing")]
    course(graded, "due", UNIT, DUE, "--timezone", ZONE, "--per-day", "10")
    assert scores(graded)[:2] == [("3", "final"), ("", "time unknown")]
    assert scores(graded, "--assume-on-time")[1] == ("2", "final")
    course(graded, "handed-in", UNIT, BOB.login, BOB.attempts[0][0])
    assert scores(graded)[1] == ("1.6", "final")


def test_the_penalty_follows_later_marks_and_extensions_into_the_feedback(graded):
    course(graded, "due", UNIT, DUE, "--timezone", ZONE, "--per-day", "12.5")
    course(graded, "handed-in", UNIT, BOB.login, BOB.attempts[0][0])
    mark(graded, {BOB.login: 3})
    assert scores(graded)[1] == ("3.75", "final")
    with zipfile.ZipFile(graded.root / "outbox" / f"feedback-{UNIT}.zip") as feedback:
        assert b"3.75" in feedback.read(f"{BOB.login}_{UNIT}_feedback.html")
    course(graded, "extend", UNIT, BOB.login, "2d")
    assert scores(graded)[1] == ("5", "final")
    with graded.gradebook() as gradebook:
        assert not gradebook.find_submission(UNIT, BOB.login).late_submission_penalty


def test_resubmitted_work_has_no_grade_until_it_is_graded(graded, tmp_path):
    again = save(tmp_path / NAME, worked("blank"))
    course(graded, "collect", UNIT, again, "--student", ANN.login)
    assert scores(graded)[0] == ("", "not graded")
    grade_quickly(graded)
    assert scores(graded)[0] == ("0", "final")


def test_what_a_sheet_already_holds_is_kept_or_its_change_is_told(graded):
    rows = Canvas().sheet([*STUDENTS, Student(4, "New", "Comer")])
    for row, old in zip(rows[3:], ["EX", "1.00", "4.00", "5.00"], strict=False):
        row[6] = old
    said, filled = fill(graded, Canvas(), rows)
    assert [row[6] for row in filled[3:7]] == ["EX", "2", "4.00", "5.00"]
    for told in ("is excused", "had 1.00 in the sheet, and now has 2", "keeps 4.00", "nobody"):
        assert told in said
    assert "has the grade 2 but no row" in fill(graded, Canvas(), Canvas().sheet([ANN]))[0]


def test_a_column_that_lacks_the_units_name_is_never_guessed(graded):
    rows = Canvas().sheet(STUDENTS)
    rows[0][6] = "Homework 1 (71)"
    said, filled = fill(graded, Canvas(), rows, code=2)
    assert "'Homework 1 (71)'" in said and filled is None
    assert fill(graded, Canvas(), rows, "--column", "homework 1")[1][3][5:7] == ["7.50", "3"]


def test_a_sheet_that_would_take_wrong_grades_is_refused(graded):
    percentages = Blackboard().sheet(STUDENTS)
    percentages[0][7] = percentages[0][7].replace("Score", "Percentage")
    assert "does not take points" in fill(graded, Blackboard(), percentages, code=2)[0]
    assert "is Moodle's" in fill(graded, Canvas(), Moodle().sheet(STUDENTS), code=2)[0]
    strangers = Canvas().sheet([Student(9, "Some", "One")])
    assert "Nobody in" in fill(graded, Canvas(), strangers, code=2)[0]
    sheet = graded.root / "sheet.csv"
    said = course(graded, "export", "--to", "canvas", "--sheet", sheet, "-o", sheet, code=2)
    assert "would overwrite" in said


def test_anonymous_moodle_work_is_graded_by_participant_number(folder, tmp_path):
    download = {f"Participant_30{n}_assignsubmission_file_/{NAME}": worked() for n in (1, 2)}
    course(folder, "collect", UNIT, save(tmp_path / "in.zip", download))
    grade_quickly(folder)
    blind = [[row[0], *row[3:]] for row in Moodle().sheet(STUDENTS)]
    assert [row[2] for row in fill(folder, Moodle(), blind)[1]] == ["Grade", "3", "3", ""]
    other = Moodle().sheet([Student(9, "Ann", "Lée")])
    assert "another assignment" in fill(folder, Moodle(), other, code=2)[0]


def test_points_round_halves_up():
    assert [points(x) for x in (0, 100, 2.675, 0.125, 1 / 3)] == [
        "0",
        "100",
        "2.68",
        "0.13",
        "0.33",
    ]
