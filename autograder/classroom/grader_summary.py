"""What `course grade` says when it has finished."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from autograder.classroom.grader import Summary

_NAMES_SHOWN = 50


def describe(summary: Summary) -> str:
    # A student chooses the names of files, and must not get to steer the terminal with them.
    lines = ("".join(c if c.isprintable() else "?" for c in line) for line in _lines(summary))
    return "\n".join(lines)


def _lines(summary: Summary) -> Iterator[str]:
    unit, standings = summary.unit, summary.standings
    if not standings:
        yield f"{unit}: nothing to grade. Work goes in submitted/<student>/{unit}/."
        return
    unchanged = len(standings) - len(summary.graded)
    yield f"{unit}: {len(summary.graded)} graded now, {unchanged} unchanged."
    states = Counter(standing.state for standing in standings.values())
    for state, meaning in (
        ("final", "final"),
        ("unmarked", "waiting for a manual mark in the formgrader"),
        ("needs attention", "needing attention"),
        ("stale", "changed during this run: grade again"),
    ):
        if count := states[state]:  # type: ignore[index]
            yield f"  {count:>5} {meaning}"

    repaired: dict[str, list[str]] = defaultdict(list)
    attention = []
    for student, standing in standings.items():
        if standing.result and standing.state == "needs attention":
            attention += [f"  {student}: {cause}" for cause in standing.result.causes]
        for repair in standing.result.repairs if standing.result else ():
            repaired[repair].append(student)
    if repaired:
        yield from ("", "Graded with repairs:")
        for repair, students in repaired.items():
            more = len(students) - _NAMES_SHOWN
            names = ", ".join(students[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
            yield f"  {names}: {repair}"
    if attention:
        yield from ("", "Needs attention (no score until you fix the file or mark it):", *attention)
