"""Commands for authors."""

import re
from pathlib import Path

import click

from autograder.errors import CourseError
from autograder.language import LANGUAGES


@click.command()
@click.argument("units", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file is out of date.")
@click.option("--lang", type=click.Choice(LANGUAGES), help="Build only this language.")
def build(units: tuple[str, ...], check: bool, lang: str | None) -> None:
    """Make notebooks/ and release/ from source/, for all or some UNITS."""
    from autograder.authoring.build import apply, plan

    changes = plan(Path(), units, [lang] if lang else LANGUAGES)
    if not check:
        apply(changes)
    for path, notebook in changes.items():
        click.echo(f"{'Out of date:' if check else 'Wrote' if notebook else 'Removed'} {path}")
    if not changes:
        click.echo("Everything is up to date.")
    elif check:
        raise SystemExit(1)


@click.command()
@click.argument("lang")
def catalogue(lang: str) -> None:
    """Create or update the translation catalogues of language LANG."""
    from autograder.authoring import catalogues
    from autograder.authoring.build import read_masters

    if lang == "en" or not re.fullmatch(r"[a-z]{2,3}(_[A-Z]{2})?", lang):
        raise CourseError(f"{lang!r} is not a language to translate into. Try hi or pt_BR.")
    for path, left in catalogues.update(lang, catalogues.english(read_masters(Path()))).items():
        click.echo(f"{path}: {left} to translate")


COMMANDS: list[click.Command] = [build, catalogue]
