"""What `course check` prints, in the language of each notebook."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from autograder.grading.notes import Translate, translator
from autograder.grading.progress import UnitProgress
from autograder.grading.results import Result
from autograder.statuses import status_label


def describe(units: list[UnitProgress]) -> str:
    width = max(len(unit.path.stem) for unit in units)
    lines = [line for unit in units for line in _unit(unit, width)]
    _ = translator(Counter(unit.language for unit in units).most_common(1)[0][0])
    done = sum(unit.state == "done" for unit in units)
    lines += ["", _("Units done: {done} of {count}.").format(done=done, count=len(units))]
    if any(unit.only_visible for unit in units):
        lines.append(_("These are the visible tests. Your work is also graded on hidden ones."))
    return "\n".join(lines)


def state_label(unit: UnitProgress, _: Translate) -> str:
    return {
        "not started": _("not started"),
        "in progress": _("in progress"),
        "done": _("done"),
        "unreadable": _("cannot be read"),
    }[unit.state]


def _unit(unit: UnitProgress, width: int) -> Iterator[str]:
    state = state_label(unit, translator(unit.language))
    yield f"{unit.path.stem:<{width}}  {unit.passed:>2}/{unit.total:<2}  {state}"
    if unit.result and unit.state != "done":
        yield textwrap.indent("\n".join(_details(unit.result)), "    ")


def _details(result: Result) -> Iterator[str]:
    """The first failure of each exercise in full: the others often have the same cause."""
    _ = translator(result.language)
    yield from result.notices[: len(result.causes)]
    explained = set()
    for test in result.tests:
        is_first, label = test.exercise not in explained, status_label(test.status, _)
        if test.status == "right":
            continue
        explained.add(test.exercise)
        if test.status not in ("not attempted", "not run"):
            yield f"{test.exercise}: {label}: {test.name}"
            yield from [textwrap.indent(test.message, "    ")] if is_first else []
        elif is_first:
            yield f"{test.exercise}: {label}"
