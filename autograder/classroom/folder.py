"""A class folder: an ordinary nbgrader course, with a private seed."""

import hmac
import os
import re
import secrets
import shutil
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from autograder import content
from autograder.errors import CourseError
from autograder.grading.limits import Limits
from autograder.grading.rubric import read_rubric
from autograder.grading.storing import write_atomically

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

SETTINGS = "class.toml"
_SETTINGS_TEXT = """\
course_id = "{course_id}"

# Hidden tests vary with this. Keep it from students. Changing it regrades everything.
seed = "{seed}"

# What one submission may use. Remove a "#" to change a limit.
[limits]
{limits}
"""
_NBGRADER_CONFIG = '''\
"""Sends nbgrader's autograding and feedback through `course grade`. Add your own settings below."""

try:
    from autograder.classroom.grader_hooks import configure
except ImportError as error:  # nbgrader would log this, then run student code unconfined
    raise SystemExit(f"Use the nbgrader that was installed with the course: {error}") from error

c = get_config()  # noqa: F821
configure(c, __file__)
'''


@dataclass(frozen=True)
class ClassFolder:
    root: Path
    course_id: str
    limits: Limits
    seed: str = field(repr=False)

    @classmethod
    def find(cls, start: Path | None = None) -> "ClassFolder":
        """The class folder that `start`, or else the current folder, is in."""
        start = (start or Path.cwd()).resolve()
        for root in (start, *start.parents):
            if (root / SETTINGS).is_file():
                return cls._read(root)
        raise CourseError(f"{start} is not in a class folder. Make one with `course init DIR`.")

    @classmethod
    def _read(cls, root: Path) -> "ClassFolder":
        path = root / SETTINGS
        try:
            settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            chosen = settings.get("limits", {})
            if not all(value > 0 for value in chosen.values()):
                raise ValueError("every limit must be more than 0")
            return cls(root, str(settings["course_id"]), Limits(**chosen), str(settings["seed"]))
        except KeyError as error:
            raise CourseError(f"{path} has lost its setting {error}.") from error
        except (AttributeError, OSError, TypeError, ValueError) as error:
            raise CourseError(f"{path} cannot be read: {error}") from error

    def masters(self) -> dict[str, Path]:
        return content.masters(self.root / "source")

    def unit(self, name: str) -> str:
        """The unit that a name, a number or a title stands for."""
        return _unit_called(name, list(self.masters()))

    def seed_for(self, unit: str) -> str:
        """It reaches student code, so it must not give away the class's own seed."""
        return hmac.digest(self.seed.encode(), unit.encode(), "sha256").hex()

    def submitted(self, student: str, unit: str) -> Path:
        return self.root / "submitted" / student / unit

    def autograded(self, student: str, unit: str) -> Path:
        return self.root / "autograded" / student / unit

    def feedback(self, student: str, unit: str) -> Path:
        return self.root / "feedback" / student / unit

    def students(self, unit: str) -> list[str]:
        """Those who have handed this unit in."""
        found = (self.root / "submitted").glob(f"[!.]*/{unit}")
        return sorted(path.parent.name for path in found if path.is_dir())

    def gradebook(self) -> "Gradebook":
        from autograder.classroom.gradebook import open_gradebook

        return open_gradebook(self.root / "gradebook.db", self.course_id)


def _unit_called(name: str, units: list[str]) -> str:
    wanted = Path(name).name.removesuffix(".ipynb").lower()
    for spellings in (lambda unit: [unit], lambda unit: unit.split("-", 1)):
        found = [
            u for u in units if wanted.lstrip("0") in (s.lstrip("0") for s in spellings(u.lower()))
        ]
        if len(found) == 1:
            return found[0]
    raise CourseError(f"There is no unit {name!r}. The units are: {', '.join(units)}.")


def create(path: Path, units: Iterable[str] | None = None) -> ClassFolder:
    """Make a class folder, or add what an existing one lacks. Nothing is overwritten."""
    from autograder.classroom.gradebook import register

    masters = content.masters()
    if not masters:
        raise CourseError("This installation has no masters. Install the whole course to teach it.")
    chosen = [_unit_called(name, list(masters)) for name in units] if units else list(masters)
    if not (path / SETTINGS).exists():
        _start(path)
    folder = ClassFolder.find(path)
    if not (config := path / "nbgrader_config.py").exists():
        write_atomically(config, _NBGRADER_CONFIG)
    (path / "submitted").mkdir(exist_ok=True)
    with folder.gradebook() as gradebook:
        known = {assignment.name for assignment in gradebook.assignments}
        for unit in chosen:
            if not (source := path / "source" / unit).exists():
                litter = shutil.ignore_patterns(".*")
                shutil.copytree(
                    masters[unit].parent, source, ignore=litter, copy_function=shutil.copyfile
                )
            if unit not in known:
                register(gradebook, read_rubric(source / masters[unit].name))
    return folder


def _start(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise CourseError(f"{path} is already in use. Name a new or empty folder.")
    text = _SETTINGS_TEXT.format(
        course_id=re.sub(r"[^a-z0-9]+", "-", path.resolve().name.lower()).strip("-") or "class",
        seed=secrets.token_hex(16),
        limits="\n".join(f"# {name} = {value}" for name, value in vars(Limits()).items()),
    )
    try:
        path.mkdir(parents=True, exist_ok=True)
        private = os.open(path / SETTINGS, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise CourseError(f"{path} cannot be made: {error.strerror}.") from error
    with open(private, "w", encoding="utf-8") as file:
        file.write(text)
