"""Commands that grade."""

import click

COMMANDS: list[click.Command] = []
