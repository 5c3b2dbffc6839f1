"""Commands that carry work between a class folder and an LMS."""

import click

COMMANDS: list[click.Command] = []
