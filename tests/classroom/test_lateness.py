from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom import times
from autograder.classroom.lateness import Deadline
from autograder.classroom.settings import LatePolicy
from autograder.errors import CourseError
from tests.classroom.school import UNIT, course, save

NOON = datetime(2027, 3, 1, 17, tzinfo=UTC)  # in New York


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-01 12:00",
        "2027-03-01T12:00:00-05:00",
        "2027-03-01 12:00:00 -0500",
        "2027-03-01T17:00Z",
        "2027-03-01 22:30 UTC+5:30",
        "2027/03/01 12:00",
        "1 March 2027, 12:00 PM",
        "Monday, March 1, 2027 12pm",
    ],
)
def test_every_spelling_of_one_moment_is_that_moment(text):
    assert times.instant(text, times.zone("america/new_york")) == NOON


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/03/2027 12:00", "more than one day"),
        ("March 2027", "more than one day"),
        ("1 March", "four-digit year"),
        ("2027-02-30", "not a date"),
        ("2027-03-01 12:00 IST", "several time zones"),
        ("2027-03-14 02:30", "clocks change"),
        ("2027-11-07 01:30", "clocks change"),
    ],
)
def test_a_doubtful_date_is_refused(text, cause):
    with pytest.raises(CourseError, match=cause):
        times.instant(text, times.zone("America/New_York"))


def test_a_date_alone_means_the_end_of_that_day():
    assert times.instant("2027-03-01", UTC) == datetime(2027, 3, 1, 23, 59, 59, tzinfo=UTC)


@given(st.integers(-(10**6), 10**7), st.integers(0, 10**5), st.floats(0, 100), st.floats(0, 50))
def test_later_never_earns_more_and_an_extension_never_costs(seconds, grace, percent, score):
    deadline = Deadline(NOON, LatePolicy(percent, grace), {"ann": NOON + timedelta(hours=30)})

    def penalty(student, seconds):
        days = deadline.days_late(student, NOON + timedelta(seconds=seconds))
        return deadline.penalty(score, days)

    assert 0 <= penalty("ann", seconds) <= penalty("bob", seconds) <= penalty("bob", seconds + 999)
    assert penalty("bob", seconds) <= score + 1e-9
    assert penalty("bob", min(seconds, grace)) == 0


def test_the_due_date_is_nbgraders_own_and_each_setting_outlives_the_others(folder, tmp_path):
    course(folder, "roster", save(tmp_path / "roster.csv", "id\nann\n"))
    course(folder, "due", "1", "2027-03-01", "12:00", "--timezone", "America/New_York")
    course(folder, "due", "1", "--per-day", "12.5")
    course(folder, "extend", "1", "ann", "2027-03-20 09:00")
    assert course(folder, "due", "1", "--grace", "1h").splitlines() == [
        f"{UNIT} is due 2027-03-01 12:00:00-05:00.",
        "Late work loses 12.5% of its score for each day begun, after 60 minutes of grace.",
        "ann has until 2027-03-20 09:00:00-04:00.",
    ]
    assert "ann" not in course(folder, "extend", "1", "ann", "0")
    with folder.gradebook() as gradebook:
        assert gradebook.find_assignment(UNIT).duedate == NOON.replace(tzinfo=None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["due", UNIT, "2027-03-01 12:00"], "names no time zone"),
        (["due", UNIT, "2027-03-01", "--timezone", "EST"], "not a time zone"),
        (["due", UNIT, "2027-03-01T12:00Z", "--per-day", "0.1"], "0.1% or 10%"),
        (["due", UNIT, "2027-03-01T12:00Z", "--per-day", "nan"], "not a percentage"),
        (["due", UNIT, "2027-03-01T12:00Z", "--grace", "15"], "not a length"),
        (["due", UNIT, "--per-day", "10"], "no due date yet"),
        (["extend", UNIT, "nobody", "1d"], "no student 'nobody'"),
    ],
)
def test_a_mistake_changes_nothing(arguments, cause, folder):
    assert cause in course(folder, *arguments, code=2)
    assert course(folder, "due", UNIT) == f"{UNIT} has no due date.\n"
