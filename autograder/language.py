"""The language of what learners read, and the catalogues that translate it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).resolve().parent / "locales"
LANGUAGES = ("en", *sorted(path.parent.name for path in LOCALES.glob("*/messages.po")))

_messages: dict[str, str] = {}


@cache
def catalogue(path: Path) -> dict[str, str]:
    """The finished translations in a gettext file, by their English text."""
    from babel.messages.pofile import read_po

    with path.open("rb") as file:
        entries = read_po(file)
    return {str(e.id): str(e.string) for e in entries if e.id and e.string and not e.fuzzy}


def set_language(code: str) -> None:
    """Show checks, quizzes and feedback in this language from now on."""
    global _messages
    if code not in LANGUAGES:
        raise ValueError(f"No catalogue for {code!r}. The course has: {', '.join(LANGUAGES)}.")
    _messages = {} if code == "en" else catalogue(LOCALES / code / "messages.po")


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """`set_language`, for the length of a block."""
    global _messages
    before = _messages
    set_language(code)
    try:
        yield
    finally:
        _messages = before


def _(text: str) -> str:
    return _messages.get(text, text)
