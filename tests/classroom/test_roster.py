import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom import names, roster
from autograder.classroom.people import Person, Roster
from tests.classroom.school import LMSES, Student, course, save

STUDENTS = [Student(1, "José", "Núñez"), Student(2, "Jane", "Doe"), Student(3, "Jane", "Doe")]
PLAIN = [["id", "name", "email"], *([s.login, f"{s.first} {s.last}", s.email] for s in STUDENTS)]
SHEETS = {"plain": PLAIN} | {lms.name: lms.sheet(STUDENTS) for lms in LMSES}


def written(rows, encoding="utf-8", **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue().encode(encoding)


SAVINGS = {
    "semicolons": lambda rows: written(rows, delimiter=";"),
    "byte-order mark": lambda rows: written(rows, "utf-8-sig"),
    "Windows code page": lambda rows: written(rows, "cp1252"),
    "Unicode text": lambda rows: written(rows, "utf-16", delimiter="\t"),
    "capitals": lambda rows: written([[cell.upper() for cell in rows[0]], *rows[1:]]),
    "empty rows": lambda rows: written([[], rows[0], [""] * 3, *rows[1:], [], [" "]]),
    "title row": lambda rows: written([["Students, spring 2027", ""], [], *rows]),
    "sep line": lambda rows: b"sep=;\r\n" + written(rows, delimiter=";"),
    "total row": lambda rows: written([*rows, ["Total", "3"]]),
    "a row twice": lambda rows: written([*rows, rows[-1]]),
}


@pytest.mark.parametrize("kind", SHEETS)
def test_a_sheet_gives_the_same_people_however_it_was_saved(kind, tmp_path):
    clean = roster.people_in(save(tmp_path / "clean.csv", SHEETS[kind]))
    assert [p.first_and_last for p in clean] == [(s.first, s.last) for s in STUDENTS]
    for how, saved in SAVINGS.items():
        assert roster.people_in(save(tmp_path / "saved.csv", saved(SHEETS[kind]))) == clean, how


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("jdoe,Jane Doe\n", "no header row"),
        ("id,name\n", "no students"),
        ("id,name\njdoe,Doe, Jane\n", "line 2: more cells than headings"),
        ('id,name\na,"Ann\nb,Bob\n', "quote"),
        ("id,name\na,Ann\nA,Bob\n", "would share the id"),
        ("id,name\n2.027E+11,Ann\n", "rounded an id"),
        ("id,name,ID\na,Ann,b\n", "two columns"),
        (b"PK\x03\x04...", "Save it as CSV"),
    ],
)
def test_a_doubtful_roster_is_refused_whole(content, cause, folder, tmp_path):
    assert cause in course(folder, "roster", save(tmp_path / "roster.csv", content), code=2)
    assert not roster.students(folder).students


@pytest.mark.parametrize("lms", LMSES, ids=lambda lms: lms.name)
def test_an_export_adds_to_the_students_of_a_plain_roster(lms, folder, tmp_path):
    course(folder, "roster", save(tmp_path / "plain.csv", PLAIN))
    said = course(folder, "roster", save(tmp_path / "lms.csv", lms.sheet(STUDENTS[1:])))
    assert "0 students added, 2 already" in said
    assert "and kept (1):\n  Núñez, José" in said
    assert course(folder, "roster").count("@example.edu") == 3


def test_numbers_that_a_spreadsheet_changed_are_still_the_same_students(folder, tmp_path):
    course(folder, "roster", save(tmp_path / "a.csv", "Student,ID,Section\nAnn,007,A\nBob,12,A"))
    again = save(tmp_path / "b.csv", "Student,ID,Section\nAnn,7,A\nBob,12.0,A")
    assert "0 students added, 2 already" in course(folder, "roster", again)
    assert [(s.id, s.lms_id) for s in roster.students(folder).students.values()] == [
        ("007", ""),
        ("12", ""),
    ]


def test_a_name_counts_only_where_it_singles_someone_out():
    known = Roster(
        [Person("a", "Doe, Jane"), Person("b", "Jane Doe"), Person("c", "Rao, Anil Kumar")]
    )
    anil = Person(name="ANIL KUMAR RAO")
    assert known.match([Person(name="Jane Doe"), anil]) == {anil: "c"}
    assert known.match([anil, Person(name="Anil Kumar Rao", participant="participant-2")]) == {}
    assert known.match([Person(id="other", name="Anil Kumar Rao")]) == {}


few = st.sampled_from(["", "a", "b", "c"])
people = st.builds(Person, id=few, name=few, email=few, lms_id=few, participant=few, label=few)


@given(st.lists(people, max_size=4), st.lists(people, unique=True, max_size=5))
def test_matching_is_one_to_one_and_ignores_order(students, strangers):
    known = Roster(student for student in students if student.id)
    matched = known.match(strangers)
    assert len(set(matched.values())) == len(matched)
    assert known.match(strangers[::-1]) == matched


@given(st.text())
def test_any_name_becomes_one_visible_file_name(text):
    name = names.file_name(text)
    assert name and name[0] != "." and not set(name) & set("/\\\0:*?")
    assert len(name.encode()) < 255
