"""Commands for authors."""

import click

COMMANDS: list[click.Command] = []
