"""Commands that carry work between a class folder and an LMS."""

import io
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.errors import CourseError
from autograder.language import LANGUAGES

if TYPE_CHECKING:
    from autograder.classroom.final import Grade
    from autograder.classroom.folder import ClassFolder

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_output = click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="By default, a file in outbox/."
)
_timezone = click.option("--timezone", metavar="ZONE", help="Like Asia/Kolkata. It is remembered.")


@click.command()
@click.argument("units", nargs=-1)
@click.option("--lang", type=click.Choice(LANGUAGES), default="en", show_default=True)
@_output
def handout(units: tuple[str, ...], lang: str, output: Path | None) -> None:
    """Make the archive that students get, with all or some UNITS."""
    from autograder.classroom.handout import handout

    folder = _folder()
    chosen = sorted(set(map(folder.unit, units))) or list(folder.masters())
    _save(folder, "handout.zip", output, handout(folder, chosen, lang))
    beside = (p for unit in chosen for p in folder.masters()[unit].parent.glob("[!.]*"))
    _list("Beside a master, and not handed out", set(beside) - set(folder.masters().values()))


@click.command()
@click.argument("sheet", type=_FILE, required=False)
def roster(sheet: Path | None) -> None:
    """Load the class list from a CSV or an LMS's export, or show it."""
    from autograder.classroom import roster

    folder = _folder()
    if sheet is None:
        students = roster.students(folder).students.values()
        _say(["  ".join([s.id, s.name, s.email]).strip() for s in students] or ["No students yet."])
        return
    loaded = roster.load(folder, sheet)
    _say([f"{len(loaded.added)} students added, {len(loaded.known)} already in the class."])
    _list("Not in this file, and kept", loaded.absent)


@click.command()
@click.argument("unit")
@click.argument("when", nargs=-1)
@_timezone
@click.option("--per-day", metavar="PERCENT", help="Taken off the score for each day begun.")
@click.option("--grace", metavar="LENGTH", help="Work this late is on time: 15m, 2h.")
def due(unit: str, when: tuple[str, ...], **changes: str | None) -> None:
    """Set or show a unit's due date and late policy.

    WHEN is like 2027-03-01 23:59 or 2027-03-01T23:59-05:00.
    """
    from autograder.classroom import lateness

    folder = _folder()
    lateness.set_due(folder, folder.unit(unit), " ".join(when) or None, **changes)
    _say(lateness.describe(folder, folder.unit(unit)))


@click.command()
@click.argument("unit")
@click.argument("student")
@click.argument("until", nargs=-1, required=True)
def extend(unit: str, student: str, until: tuple[str, ...]) -> None:
    """Give one student a later due date.

    UNTIL is a date, or a length like 2d counted from the class's due date. 0 takes it back.
    """
    from autograder.classroom import lateness

    folder = _folder()
    lateness.extend(folder, folder.unit(unit), student, " ".join(until))
    _say(lateness.describe(folder, folder.unit(unit)))


@click.command("handed-in")
@click.argument("unit")
@click.argument("student")
@click.argument("when", nargs=-1, required=True)
def handed_in(unit: str, student: str, when: tuple[str, ...]) -> None:
    """Record when work came in, where the download did not say."""
    from autograder.classroom import lateness

    folder = _folder()
    _say([lateness.set_handed_in(folder, folder.unit(unit), student, " ".join(when))])


@click.command()
@click.argument("unit")
@click.argument("download", type=click.Path(exists=True, path_type=Path))
@click.option("--worksheet", type=_FILE, help="Moodle's grading worksheet, which has the times.")
@click.option("--student", help="All of DOWNLOAD is this student's.")
@_timezone
def collect(
    unit: str, download: Path, worksheet: Path | None, student: str | None, timezone: str | None
) -> None:
    """Put an LMS's bulk download, or a folder, into submitted/."""
    from autograder.classroom.collect import collect

    folder = _folder()
    found = collect(
        folder, folder.unit(unit), download, worksheet=worksheet, timezone=timezone, student=student
    )
    counts = Counter(found.changes.values())
    summary = ", ".join(f"{counts[kind]} {kind}" for kind in ("new", "resubmitted", "unchanged"))
    _say([f"Read as a {found.source} download: {summary}.", *found.notes])
    for change, heading in (
        ("resubmitted", "Resubmitted, with the attempts before kept in earlier/"),
        ("older", "Kept in earlier/, because a later attempt is already here"),
    ):
        _list(heading, [id for id, its_change in found.changes.items() if its_change == change])
    _list("Not matched, and not collected", found.unmatched)
    _list("Handed in nothing", found.missing)


@click.command()
@click.argument("units", nargs=-1)
@_output
def report(units: tuple[str, ...], output: Path | None) -> None:
    """Write one HTML page on how the class did."""
    from autograder.classroom.report import page

    folder = _folder()
    _save(folder, "report.html", output, page(folder, _with_work(folder, units)).encode())


@click.command()
@click.argument("units", nargs=-1)
@click.option(
    "--to",
    type=click.Choice(["csv", "canvas", "moodle", "blackboard"], case_sensitive=False),
    default="csv",
    show_default=True,
)
@click.option("--sheet", type=_FILE, help="The LMS's own export, of which a copy is filled in.")
@click.option("--column", help="The assignment's title there, if it lacks the unit's name.")
@click.option("--assume-on-time", is_flag=True, help="No penalty where the time is unknown.")
@_output
def export(
    units: tuple[str, ...],
    to: str,
    sheet: Path | None,
    column: str | None,
    assume_on_time: bool,
    output: Path | None,
) -> None:
    """Write the final grades for an LMS or a spreadsheet, and pack the feedback."""
    from autograder.classroom import export, outbox

    folder = _folder()
    chosen = _with_work(folder, units)
    target = outbox.place(folder, f"grades-{to}.csv" if to != "csv" else "grades.csv", output)
    if to == "csv":
        if sheet or column:
            raise CourseError("To fill in a sheet, add --to canvas, moodle or blackboard.")
        exported = export.plain(folder, chosen, assume_on_time=assume_on_time)
    elif sheet is None:
        raise CourseError(f"Download the grades sheet from {to.title()} and name it with --sheet.")
    elif target.exists() and target.samefile(sheet):
        raise CourseError(f"That would overwrite {sheet}. Name another file with --output.")
    else:
        exported = export.fill(
            folder, chosen, to, sheet, column=column, assume_on_time=assume_on_time
        )
    _say(exported.notes)
    for unit, grades in exported.grades.items():
        _account_for(unit, grades)
    _save(folder, target.name, target, exported.sheet)
    for unit, grades in exported.grades.items():
        feedback = export.pack_feedback(folder, unit, grades, to)
        _save(folder, "", target.with_name(f"feedback-{unit}.zip"), feedback)


@click.command()
@click.argument("unit")
@_output
def gradescope(unit: str, output: Path | None) -> None:
    """Make a Gradescope autograder archive."""
    from autograder.classroom.gradescope import autograder_archive

    folder = _folder()
    unit = folder.unit(unit)
    _save(folder, f"gradescope-{unit}.zip", output, autograder_archive(folder, unit))
    _say(["It holds the hidden tests. Upload it to Gradescope, and keep it from students."])


def _folder() -> "ClassFolder":
    from autograder.classroom.folder import ClassFolder

    return ClassFolder.find()


def _with_work(folder: "ClassFolder", units: tuple[str, ...]) -> list[str]:
    from autograder.classroom.final import units_with_work

    collected = units_with_work(folder)
    chosen = sorted(set(map(folder.unit, units))) or collected
    if not chosen or set(chosen) - set(collected):
        empty = ", ".join(unit for unit in chosen if unit not in collected) or "any unit"
        raise CourseError(f"No work has been collected for {empty}. Run `course collect` first.")
    return chosen


def _account_for(unit: str, grades: list["Grade"]) -> None:
    from autograder.classroom.final import held_back

    final = [grade for grade in grades if grade.status == "final"]
    penalised = sum(grade.penalty > 0 for grade in final)
    _say([f"{unit}: {len(final)} of {len(grades)} grades are final, {penalised} with a penalty."])
    held = held_back(grades)
    for status, group in held.items():
        _list(f"No grade, {status}", [f"{grade.student}: {grade.reason}" for grade in group])
    if "time unknown" in held:
        _say(["Give each time with `course handed-in`, or export with --assume-on-time."])


def _save(folder: "ClassFolder", name: str, output: Path | None, data: bytes) -> None:
    from autograder.classroom import outbox

    path = outbox.place(folder, name, output)
    outbox.save(path, data)
    _say([f"Wrote {path}"])


def _list(heading: str, items: Iterable[object]) -> None:
    if lines := [f"  {item}" for item in items]:
        _say([f"{heading} ({len(lines)}):", *lines])


def _say(lines: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every console can show every name
        sys.stdout.reconfigure(errors="replace")
    for line in lines:  # students choose their file names, and a terminal obeys control characters
        click.echo("".join("?" if c < " " or "\x7f" <= c <= "\x9f" else c for c in line))


COMMANDS: list[click.Command] = [
    handout,
    roster,
    due,
    extend,
    collect,
    handed_in,
    report,
    export,
    gradescope,
]
