"""Where the course's notebooks are: inside an installed wheel, or beside the package in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "_content" if (_PACKAGE / "_content").is_dir() else _PACKAGE.parent
SOURCE = ROOT / "source"
NOTEBOOKS = ROOT / "notebooks"
WELCOME = "00-welcome"


def masters(source: Path = SOURCE) -> dict[str, Path]:
    """The master of each graded unit, by unit name, in course order."""
    return {
        path.stem: path
        for path in sorted(source.glob("*/*.ipynb"))
        if path.stem == path.parent.name != WELCOME
    }
