"""What grading one submission gives back."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from autograder.statuses import TestStatus

Status = Literal["graded", "repaired", "needs attention"]


@dataclass(frozen=True)
class Outcome:
    """How one test went."""

    id: str
    exercise: str
    name: str
    hidden: bool
    max_points: float
    points: float | None  # None: not judged, which is never a 0
    status: TestStatus
    message: str = ""  # in the student's language
    hint: str = ""  # in English, so that a class's misconceptions can be counted


@dataclass(frozen=True)
class Result:
    tests: tuple[Outcome, ...]
    causes: tuple[str, ...] = ()  # why a person must look
    repairs: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()  # the causes and repairs, in the student's language
    language: str = "en"
    file: str = ""
    answers: dict[str, str] = field(default_factory=dict)  # by cell id; "" if left blank
    other_code: tuple[str, ...] = ()  # cells that the student added or changed
    other_text: tuple[str, ...] = ()
    in_doubt: bool = False  # the points may be for the wrong file
    grader_failed: bool = False  # another try may go better

    @property
    def status(self) -> Status:
        return "needs attention" if self.causes else "repaired" if self.repairs else "graded"

    @property
    def score(self) -> float:
        return sum(test.points or 0 for test in self.tests)

    @property
    def max_score(self) -> float:
        return sum(test.max_points for test in self.tests)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Result":
        """The inverse of `dataclasses.asdict`, after a trip through JSON."""
        known = _known(cls, stored)
        tests = tuple(Outcome(**_known(Outcome, test)) for test in known.pop("tests"))
        return cls(tests, **known)


def _known(kind: type, stored: dict[str, Any]) -> dict[str, Any]:
    values = {f.name: stored[f.name] for f in fields(kind) if f.name in stored}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
