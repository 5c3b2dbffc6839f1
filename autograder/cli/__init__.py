"""The `course` command. Commands import their work when they run, so that --help is instant."""

from typing import Any

import click

from autograder.cli import author, grader, learner, lms
from autograder.errors import CourseError


class _Refusal(click.ClickException):
    exit_code = 2  # 1 is a result: a check that failed, or drift


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CourseError as error:
            raise _Refusal(str(error)) from error


@click.group(
    cls=_Commands,
    commands=[*learner.COMMANDS, *grader.COMMANDS, *lms.COMMANDS, *author.COMMANDS],
)
@click.version_option(package_name="retry-course")
def main() -> None:
    """Retries, fallbacks and timeouts for LLM calls: take the course, teach it or extend it."""
