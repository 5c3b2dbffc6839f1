"""Every unit has the shape that docs/authors.md describes."""

import ast
import re
from itertools import pairwise

import pytest

from autograder.content import masters
from tests.units.exercises import exercises_of, read_master, tagged

each_unit = pytest.mark.parametrize("unit", masters())


def quizzes_of(unit):
    """For each quiz: the place of the right option, and the text of every option."""
    for cell in tagged(read_master(unit), "quiz"):
        options = ast.parse(cell.source).body[0].value.args[1:]
        place = [option.func.id for option in options].index("right")
        yield place, [option.args[0].value for option in options]


@each_unit
def test_a_master_sits_alone_and_has_no_outputs(unit):
    path = masters()[unit]
    assert [file for file in path.parent.iterdir() if file.is_file()] == [path]
    assert not any(cell.get("outputs") for cell in read_master(unit).cells)


@each_unit
def test_every_exercise_has_hints_a_visible_test_and_hidden_tests(unit):
    following = {cell.id: after for cell, after in pairwise(read_master(unit).cells)}
    assert exercises_of(unit)
    for exercise in exercises_of(unit):
        hidden = ["BEGIN HIDDEN TESTS" in source for source in exercise.tests.values()]
        assert not hidden[0] and any(hidden), exercise.id
        hints = following[exercise.id]
        assert hints.metadata.tags == ["hints"] and hints.source.count("<details>") >= 2
        assert "->" in exercise.stub


@each_unit
def test_every_graded_code_cell_belongs_to_an_exercise(unit):
    cells = [cell for cell in read_master(unit).cells if cell.cell_type == "code"]
    graded = [cell.id for cell in cells if cell.metadata.get("nbgrader", {}).get("grade")]
    assert graded == [f"{e.id}--{name}" for e in exercises_of(unit) for name in e.tests]


@each_unit
def test_there_is_one_written_question_and_a_recap(unit):
    cells = read_master(unit).cells
    assert "written" in [cell.id for cell in cells] and cells[-1].source.startswith("## Recap")


@each_unit
def test_right_options_are_not_given_away_by_place_or_length(unit):
    quizzes = list(quizzes_of(unit))
    assert len(quizzes) >= 3
    assert len({place for place, _ in quizzes}) > 1
    longest = sum(options[place] == max(options, key=len) for place, options in quizzes)
    assert longest <= len(quizzes) / 2


@each_unit
def test_the_setup_imports_a_dozen_of_our_names_at_most(unit):
    imports = ast.parse(exercises_of(unit)[0].preamble[0]).body
    ours = [n for n in imports if (getattr(n, "module", "") or "").startswith("autograder")]
    assert sum(len(node.names) for node in ours) <= 12


@each_unit
def test_messages_are_plain_literals_so_that_they_can_be_translated(unit):
    for cell in read_master(unit).cells:
        for node in ast.walk(ast.parse(cell.source if cell.cell_type == "code" else "")):
            if isinstance(node, ast.keyword) and node.arg in ("hint", "what"):
                assert isinstance(node.value, ast.Constant), cell.id


@each_unit
def test_the_production_lines_in_the_recap_run(unit):
    (lines,) = re.findall(r"```python\n(.*?)```", read_master(unit).cells[-1].source, re.S)
    names = {"__name__": "__main__"}
    for source in exercises_of(unit)[0].preamble:
        exec(source, names)
    before = dict(names)
    exec(lines, names)
    assert names != before
