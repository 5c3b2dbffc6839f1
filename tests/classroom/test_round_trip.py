"""A class of 60 with untidy files, from the LMS's download to the LMS's grade sheet."""

import zipfile
from datetime import timedelta

import pytest

from tests.classroom.school import (
    ANSWERS,
    DUE,
    LMSES,
    UNIT,
    ZONE,
    Student,
    course,
    mark,
    read_csv,
    save,
    snapshot,
    worked,
    zipped,
)

NAMES = [
    ("प्रिया", "शर्मा"),
    ("伟", "王"),
    ("José María", "Núñez-O'Neil"),
    ("ليلى", "حداد"),
    ("Jane", "Doe"),
    ("Jane", "Doe"),
    (".", "Ravi"),
    ("<b>Bobby</b>", "=1+1"),
]
NAME = f"{UNIT}.ipynb"
PACKINGS = [
    lambda work: {NAME: work},
    lambda work: {f"{UNIT} (1).ipynb": work, NAME: worked("blank")},
    lambda work: {"मेरा काम.ipynb": b"\xef\xbb\xbf" + work},
    lambda work: {"lab.zip": zipped({f"lab/{NAME}": work, f"__MACOSX/lab/._{NAME}": b"\0\5"})},
    lambda work: {"outer.ZIP": zipped({"inner.zip": zipped({"final_v2.ipynb": work})})},
    lambda work: {NAME: work, "timestamp.txt": b"2020-01-01 00:00:00 UTC"},
    lambda work: {NAME: work, "notes.pdf": b"%PDF"},
]
# How late, and the share of the score left at 10% a day with 15 minutes of grace.
DELAYS = [
    *[(timedelta(hours=-5), 1)] * 6,
    (timedelta(), 1),
    (timedelta(minutes=15), 1),
    (timedelta(minutes=16), 0.9),
    (timedelta(hours=24), 0.9),
    (timedelta(hours=24, minutes=1), 0.8),
]
MISSING, TRUNCATED, SCRIPT_ONLY, UNMARKED, RESUBMITS, EXTENDED, WEEKS_LATE = range(53, 60)


def make_class():
    """The students, their marks for the written answer, and their grades out of 12."""
    students = [Student(n, *NAMES[n]) for n in range(len(NAMES))]
    students += [Student(n, f"Given{chr(65 + n % 26)}", f"Family{n}x") for n in range(8, 60)]
    marks, expected = {}, {}
    for n, student in enumerate(students[:MISSING]):
        answer = list(ANSWERS)[n % 4]
        delay, share = DELAYS[n % len(DELAYS)]
        written = f"Answer number {n}." if n % 3 or n == 27 else ""  # 27 has a PDF and no code
        student.hands_in(PACKINGS[n % len(PACKINGS)](worked(answer, written)), delay)
        if written:
            marks[n] = n % 7 / 2
        expected[n] = (ANSWERS[answer][1] + marks.get(n, 0)) * share * 2
    students[TRUNCATED].hands_in({NAME: worked()[:900]})
    students[SCRIPT_ONLY].hands_in({f"{UNIT}.py": b"print('hello')"})
    students[UNMARKED].hands_in({NAME: worked("right", "Nobody has read this.")})
    students[RESUBMITS].hands_in({NAME: worked("right")}, timedelta(days=-2))
    students[RESUBMITS].hands_in({NAME: worked("no waits")})
    students[EXTENDED].hands_in({NAME: worked()}, timedelta(days=2, hours=1))
    students[WEEKS_LATE].hands_in({NAME: worked()}, timedelta(days=20))
    return students, marks, expected | {RESUBMITS: 4, EXTENDED: 5.4, WEEKS_LATE: 0}


@pytest.mark.parametrize("lms", LMSES, ids=lambda lms: lms.name)
def test_every_exported_grade_is_the_expected_one(lms, folder, tmp_path):
    students, marks, expected = make_class()
    ids = [s.email if lms.name == "moodle" else s.login for s in students]
    rows = lms.sheet(students, out_of=12)
    sheet = save(tmp_path / "sheet.csv", rows)
    stranger = Student(99, "Not", "Enrolled").hands_in({NAME: worked()})
    litter = {".DS_Store": b"\0", "__MACOSX/._x": b"\0", "syllabus.pdf": b"%PDF"}
    download = save(tmp_path / "download.zip", lms.download([*students, stranger]) | litter)

    assert "60 students added" in course(folder, "roster", sheet)
    course(folder, "due", UNIT, DUE, "--timezone", ZONE, "--per-day", "10%", "--grace", "15m")
    course(folder, "extend", UNIT, ids[EXTENDED], "2d")
    course(folder, "handout", UNIT)
    collect = ["collect", UNIT, download, *(["--worksheet", sheet] if lms.name == "moodle" else [])]
    said = course(folder, *collect)
    assert "Not matched, and not collected (2)" in said and "syllabus.pdf" in said
    assert f"Handed in nothing (1):\n  Family{MISSING}x" in said
    before = snapshot(folder.root)
    assert "0 new, 0 resubmitted, 59 unchanged" in course(folder, *collect)
    assert snapshot(folder.root) == before

    course(folder, "grade", UNIT)
    mark(folder, {ids[n]: points for n, points in marks.items()})
    if lms.name == "canvas":  # it gives no times, so the instructor copies them from SpeedGrader
        for id, student in zip(ids, students, strict=True):
            if student.attempts and student.attempts[-1][0] > DUE:
                course(folder, "handed-in", UNIT, id, student.attempts[-1][0])
    course(folder, "report")
    said = course(folder, "export", "--to", lms.name, "--sheet", sheet)
    assert "56 of 60 grades are final" in said

    outbox = folder.root / "outbox"
    first = 3 if lms.name == "canvas" else 1
    for n, grade in expected.items():
        rows[first + n][lms.grade_column] = f"{round(grade, 2):g}"
    assert read_csv(outbox / f"grades-{lms.name}.csv") == rows
    assert "Written answers still unmarked (1)" in (outbox / "report.html").read_text("utf-8")
    with zipfile.ZipFile(outbox / f"feedback-{UNIT}.zip") as feedback:
        assert len(feedback.namelist()) == 56
        assert {
            "canvas": "family57xgivenf_5057_905710_feedback.html",
            "moodle": "GivenF Family57x_357_assignsubmission_file_feedback.html",
            "blackboard": f"s_0057_{UNIT}_feedback.html",
        }[lms.name] in feedback.namelist()

    course(folder, "export")
    plain = {row[0]: row for row in read_csv(outbox / "grades.csv")}
    assert {n: float(plain[ids[n]][5]) * 2 for n in expected} == pytest.approx(expected)
    assert [plain[ids[n]][5:8] for n in (MISSING, TRUNCATED, SCRIPT_ONLY, UNMARKED)] == [
        ["", "6", status]
        for status in ("missing", "needs attention", "needs attention", "unmarked")
    ]
    assert plain[ids[7]][1] == "'=1+1"
