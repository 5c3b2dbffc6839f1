"""Commands that grade."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click


@click.command()
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
def check(path: Path | None) -> None:
    """Test your notebook, or a folder of them, and show your progress.

    PATH is my-course if there is such a folder, or else the current one. Exits with 1 unless
    every test passes.
    """
    from autograder.grading import progress, progress_text

    units = progress.check(path or Path("my-course" if Path("my-course").is_dir() else "."))
    _say(progress_text.describe(units))
    sys.exit(any(unit.state != "done" for unit in units))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Make a class folder: an nbgrader course with every unit and a private seed.

    In an existing class folder it adds new units, and overwrites nothing.
    """
    from autograder.classroom.folder import create

    made = create(folder)
    _say(f"{made.root} is a class folder with {len(made.masters())} units.")
    _say("Keep it from students: it holds the solutions. In it, run `course handout` next.")


@click.command()
@click.argument("unit")
@click.option("--jobs", "-j", type=click.IntRange(1), help="Submissions at once. [default: cores]")
@click.option("--force", is_flag=True, help="Also regrade work that has not changed.")
@click.option("--unconfined", is_flag=True, help="Run student code with all your own rights.")
@click.option("--cluster", metavar="ADDRESS", help="Run the jobs on this Dask scheduler's workers.")
def grade(unit: str, jobs: int | None, force: bool, unconfined: bool, cluster: str | None) -> None:
    """Grade a unit's submissions into the gradebook, and write feedback."""
    from autograder.classroom.folder import ClassFolder
    from autograder.classroom.grader import grade_class
    from autograder.classroom.grader_summary import describe

    folder = ClassFolder.find()
    unit = folder.unit(unit)
    with ExitStack() as stack:
        executor = None
        if cluster:
            from autograder.classroom import cluster as clusters

            executor = stack.enter_context(clusters.executor(cluster))
        summary = grade_class(
            folder,
            unit,
            jobs=jobs,
            force=force,
            confined=not unconfined,
            executor=executor,
            on_progress=stack.enter_context(_progress_bar(f"Grading {unit}")),
        )
    _say(describe(summary))


@contextmanager
def _progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """It appears with the first report, when the total is known."""
    with ExitStack() as stack:
        bar = None

        def show(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                made = click.progressbar(length=total, label=label, show_pos=True, file=sys.stderr)
                bar = stack.enter_context(made)
            bar.update(done - bar.pos)

        yield show


def _say(text: str) -> None:
    """A Windows pipe cannot carry every script, and that must not end the command."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "replace").decode(encoding))


COMMANDS: list[click.Command] = [check, init, grade]
