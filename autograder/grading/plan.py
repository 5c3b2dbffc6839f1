"""Turns a notebook into steps: Run All, less what cannot count, with the master's tests."""

import re
from dataclasses import dataclass

from autograder.grading.matching import Placed, Work
from autograder.grading.rubric import Part
from autograder.grading.sources import Code, analyse

# With any of these, code can reach a name that it never spells out.
_REFLECTION = {"globals", "locals", "vars", "dir", "eval", "exec"}
_REFLECTIVE_ATTRIBUTES = {"__globals__", "f_globals", "modules", "user_ns"}


@dataclass(frozen=True)
class RunCell:
    label: str
    python: str
    exercises: frozenset[str] = frozenset()  # those that it answers
    restores: frozenset[str] = frozenset()  # names to set back to the master's afterwards


Step = RunCell | Part


def plan(work: Work, *, skip_lessons: bool = True) -> list[Step]:
    code = _code_to_run(work)
    if skip_lessons:
        for number in _idle_lessons(work, code):
            del code[number]
    answers = work.rubric.having("answer")
    attempts = {part.id: {p.number for p in work.attempts(part)} for part in answers}
    places = {part.id: _place_of_tests(work, part) for part in answers}
    end = len(work.notebook.cells)

    ordered: list[tuple[int, Step]] = []
    for placed in work.cells:
        if placed.number in code:
            exercises = frozenset(name for name, at in attempts.items() if placed.number in at)
            step = RunCell(placed.label, code[placed.number].python, exercises, _restores(placed))
            ordered.append((placed.number, step))
    ordered += [(places.get(test.exercise, end), test) for test in work.rubric.having("test")]
    steps = [step for _place, step in sorted(ordered, key=lambda pair: pair[0])]
    while steps and isinstance(steps[-1], RunCell):
        steps.pop()
    return steps


def _restores(placed: Placed) -> frozenset[str]:
    is_given = placed.part and placed.part.role == "given"
    return analyse(placed.part.released).binds if placed.part and is_given else frozenset()


def _code_to_run(work: Work) -> dict[int, Code]:
    """Each cell's code, less the notebook's own tests and its copies of what the master gives.

    A second copy of a given class would not be the class that the tests know.
    """
    given = {d.shape for p in work.rubric.having("given") for d in analyse(p.released).definitions}
    has_own_check = any("check" in placed.code.assigns for placed in work.cells)
    found = {}
    for placed in work.cells:
        if placed.is_unchanged and placed.has_role("given", "test"):
            code = analyse("")
        else:
            drops_checks = placed.has_role("test") or not has_own_check
            code = placed.code.without(
                definition
                for definition in placed.code.definitions
                if definition.shape in given or (definition.is_check and drops_checks)
            )
        if not code.is_empty or _restores(placed):
            found[placed.number] = code
    return found


def _idle_lessons(work: Work, code: dict[int, Code]) -> set[int]:
    """The unchanged lesson cells that neither set nor touch anything that other code uses."""
    idle = {p.number for p in work.cells if p.is_unchanged and p.has_role("lesson")} & code.keys()
    counting = [found for number, found in code.items() if number not in idle]
    if any(map(_is_reflective, counting)):
        return set()
    fixed = {n for p in work.rubric.having("setup", "given") for n in analyse(p.released).binds}
    wanted = {name for test in work.rubric.having("test") for name in analyse(test.test).uses}
    wanted = (wanted - fixed).union(*(found.uses for found in counting))
    variables = {name for found in code.values() for name in found.assigns} - fixed
    imported = fixed.union(*(found.imports for found in code.values()))
    while True:
        needed = {
            number
            for number in idle
            if code[number].binds & (wanted | {"*"})
            or code[number].uses & wanted & variables
            or code[number].alters & imported
        }
        if not needed:
            return idle
        idle -= needed
        wanted = wanted.union(*(code[number].uses for number in needed))


def _is_reflective(code: Code) -> bool:
    imports_itself = re.search(r"(import|from)\s+__main__", code.python)
    return bool(
        imports_itself or code.uses & _REFLECTION or code.attributes & _REFLECTIVE_ATTRIBUTES
    )


def _place_of_tests(work: Work, answer: Part) -> int:
    """The cell after which an exercise's tests run.

    That is where they stand under the answer. If none does, it is the end of its section.
    """
    attempts = work.attempts(answer) or work.copies(answer)
    if not attempts:
        return len(work.notebook.cells)
    below = [placed for placed in work.cells if placed.number > attempts[0].number]
    tests: dict[str, int] = {}
    for placed in below:
        if placed.part and placed.part.role == "test" and placed.part.exercise == answer.id:
            tests.setdefault(placed.part.id, placed.number)
    if tests:
        return max(tests.values())
    next_section = (
        placed.number - 1
        for placed in below
        if placed.has_role("lesson", "given", "answer") and placed.part != answer
    )
    return next(next_section, len(work.notebook.cells))
