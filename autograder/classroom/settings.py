"""lms.json in the class folder: what nbgrader's gradebook has no place for."""

import json
from dataclasses import asdict, dataclass, field
from zoneinfo import ZoneInfo

from autograder.classroom import times
from autograder.classroom.folder import ClassFolder
from autograder.errors import CourseError
from autograder.grading.storing import write_atomically

FILE = "lms.json"


@dataclass
class LatePolicy:
    percent_per_day: float | None = None  # None leaves penalties to nbgrader's own plugin
    grace_seconds: float = 0
    extensions: dict[str, str] = field(default_factory=dict)  # a student's own due date, in ISO

    def __post_init__(self) -> None:
        if not (0 <= (self.percent_per_day or 0) <= 100 and self.grace_seconds >= 0):
            raise ValueError("percent_per_day must be 0 to 100, and grace_seconds 0 or more")


@dataclass
class Settings:
    timezone: str = ""
    roster_loaded: bool = False
    late: dict[str, LatePolicy] = field(default_factory=dict)  # by unit

    @classmethod
    def of(cls, folder: ClassFolder) -> "Settings":
        path = folder.root / FILE
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_bytes())
            late = {unit: LatePolicy(**policy) for unit, policy in stored.pop("late").items()}
            return cls(late=late, **stored)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise CourseError(f"{path} is damaged ({error!r}).") from error

    def save(self, folder: ClassFolder) -> None:
        write_atomically(folder.root / FILE, json.dumps(asdict(self), indent=2) + "\n")

    def policy(self, unit: str) -> LatePolicy:
        return self.late.setdefault(unit, LatePolicy())

    def zone(self, name: str | None = None) -> ZoneInfo | None:
        """The zone that was asked for, or else the class's. The first one named becomes that."""
        if not (name := name or self.timezone):
            return None
        found = times.zone(name)
        self.timezone = self.timezone or found.key
        return found
