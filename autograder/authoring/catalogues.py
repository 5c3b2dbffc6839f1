"""Keeps each language's catalogues in step with the English text."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po
from nbformat import NotebookNode

from autograder import language
from autograder.errors import CourseError
from autograder.translation import passages

Passages = list[tuple[str, str]]  # where each English text stands, and the text
# What a translation must carry over as it is: code, placeholders, link targets, markers and folds.
_FIXED = re.compile(
    r"```.*?```|`[^`\n]+`|\{\w+(?::[^}]*)?\}|\]\([^)]*\)|(?:BEGIN|END) SOLUTION|</?details>", re.S
)
_PROBLEMS_SHOWN = 20


def english(masters: Mapping[str, NotebookNode]) -> dict[str, Passages]:
    """Everything to translate, by the name of its catalogue."""
    package = Path(language.__file__).parent
    found = extract_from_dir(package, keywords={"_": None})
    messages = [(Path(file).as_posix(), str(text)) for file, _line, text, *_ in found]
    return {"messages": messages} | {unit: list(passages(nb)) for unit, nb in masters.items()}


def update(code: str, texts: Mapping[str, Passages]) -> dict[Path, int]:
    """Write a language's catalogues, keeping its translations. Gives the passages left to do."""
    left = {}
    for name, wanted in texts.items():
        template, path = Catalog(), _path(code, name)
        for place, text in wanted:
            template.add(text, locations=[(place, 0)])
        catalog = Catalog()
        if path.exists():
            with path.open("rb") as file:
                catalog = read_po(file)
        catalog.update(template)
        path.parent.mkdir(parents=True, exist_ok=True)
        save(catalog, path)
        left[path] = sum(1 for entry in catalog if entry.id and (entry.fuzzy or not entry.string))
    return left


def save(catalog: Catalog, path: Path) -> None:
    for entry in catalog:
        entry.flags &= {"fuzzy"}  # Babel takes "99% of" for a format string
    with path.open("wb") as file:
        # Babel's own header has dates, which change on every write, and made-up authors.
        file.write(b'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n')
        write_po(file, catalog, width=0, omit_header=True, include_lineno=False)


def check_complete(code: str, texts: Mapping[str, Passages]) -> None:
    found = [line for name, wanted in texts.items() for line in problems(code, name, wanted)]
    if found:
        shown = "\n".join(f"  {line}" for line in found[:_PROBLEMS_SHOWN])
        raise CourseError(
            f"The {code!r} translation is behind the English in {len(found)} places:\n{shown}\n"
            f"Run `course catalogue {code}`, then translate what it marks."
        )


def problems(code: str, name: str, wanted: Passages) -> Iterator[str]:
    path = _path(code, name)
    translations = language.catalogue(path) if path.exists() else {}
    for place, text in wanted:
        if text not in translations:
            yield f"{name}, {place}: no translation of {text[:70]!r}"
        elif differs := set(_FIXED.findall(text)) ^ set(_FIXED.findall(translations[text])):
            yield f"{name}, {place}: {min(differs)[:70]!r} must be the same in both languages"


def _path(code: str, name: str) -> Path:
    return language.LOCALES / code / f"{name}.po"
