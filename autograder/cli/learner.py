"""Commands for learners."""

import click

COMMANDS: list[click.Command] = []
