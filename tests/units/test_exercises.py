"""Tests the tests: right answers earn every mark under any seed, and wrong ones are told why."""

import pytest

from autograder.content import masters
from tests.units.exercises import exercises_of

EXERCISES = [exercise for unit in masters() for exercise in exercises_of(unit)]
each_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda e: f"{e.unit}/{e.id}")


def each_attempt(is_right):
    return pytest.mark.parametrize(
        ("exercise", "attempt"),
        [
            pytest.param(exercise, attempt, id=f"{exercise.unit}/{exercise.id}/{attempt.name}")
            for exercise in EXERCISES
            for attempt in exercise.attempts
            if attempt.is_right == is_right
        ],
    )


def verdicts_under_seeds(exercise, answer, tests, seeds):
    """Each test once with the notebook's own seed, and again under others if it takes one."""
    yield from exercise.verdicts(answer, "", tests).values()
    if seeded := [name for name in tests if "(rng):" in exercise.tests[name]]:
        for seed in range(1, seeds):
            yield from exercise.verdicts(answer, str(seed), seeded).values()


@each_exercise
def test_the_solution_earns_every_mark(exercise):
    answer, seeds = exercise.solution, exercise.seeds
    for verdict in verdicts_under_seeds(exercise, answer, exercise.tests, seeds):
        assert verdict.status == "right", f"{verdict.name}: {verdict.message}"


@each_exercise
def test_the_stub_is_not_attempted(exercise):
    statuses = {name: verdict.status for name, verdict in exercise.verdicts(exercise.stub).items()}
    assert statuses == dict.fromkeys(exercise.tests, "not attempted")


@each_exercise
def test_an_answer_that_does_nothing_earns_nothing(exercise):
    idle = exercise.stub.replace("raise NotImplementedError()", "pass")
    assert [name for name, v in exercise.verdicts(idle).items() if v.status == "right"] == []


@each_exercise
def test_there_are_enough_attempts(exercise):
    kinds = [attempt.is_right for attempt in exercise.attempts]
    assert kinds.count(True) >= 2 and kinds.count(False) >= 4


@each_attempt(is_right=True)
def test_a_right_answer_earns_every_mark(exercise, attempt):
    for verdict in verdicts_under_seeds(exercise, attempt.source, exercise.tests, attempt.seeds):
        assert verdict.status == "right", f"{verdict.name}: {verdict.message}"


@each_attempt(is_right=False)
def test_a_wrong_answer_is_told_why(exercise, attempt):
    assert attempt.says
    for verdict in verdicts_under_seeds(exercise, attempt.source, [attempt.fails], attempt.seeds):
        assert verdict.status in ("wrong", "crashed")
        assert attempt.says in verdict.message
