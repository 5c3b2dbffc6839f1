"""Where the course's notebooks are: inside an installed wheel, or beside the package in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "_content" if (_PACKAGE / "_content").is_dir() else _PACKAGE.parent
SOURCE = ROOT / "source"
NOTEBOOKS = ROOT / "notebooks"
WELCOME = "00-welcome"


def lessons(source: Path = SOURCE) -> dict[str, Path]:
    """Every master, the welcome page included, by name, in course order."""
    paths = sorted(source.glob("*/*.ipynb"))
    return {path.stem: path for path in paths if path.stem == path.parent.name}


def masters(source: Path = SOURCE) -> dict[str, Path]:
    """The master of each graded unit, by unit name, in course order."""
    return {unit: path for unit, path in lessons(source).items() if unit != WELCOME}


def self_study_folder(language: str, notebooks: Path = NOTEBOOKS) -> Path:
    return notebooks if language == "en" else notebooks / language
