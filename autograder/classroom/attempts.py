"""Keeps a student's attempts: the latest in submitted/, the others in earlier/."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Literal

from autograder.classroom import times
from autograder.classroom.folder import ClassFolder
from autograder.errors import CourseError
from autograder.grading.storing import write_atomically

TIMESTAMP = "timestamp.txt"  # nbgrader's
_RECEIPT = ".collected.json"
Change = Literal["new", "resubmitted", "unchanged", "older"]


@dataclass(frozen=True)
class Receipt:
    """What the download said about one attempt. Work that came another way has an empty one."""

    digest: str = ""
    source: str = ""
    order: str = (
        ""  # sorts one student's attempts from one source; empty if it gave nothing to go by
    )
    time: str = ""  # ISO
    late: bool | None = None
    participant: str = ""
    return_as: str = ""
    faults: tuple[str, ...] = ()  # files that could not be taken

    @classmethod
    def read(cls, attempt: Path) -> "Receipt":
        try:
            stored = json.loads((attempt / _RECEIPT).read_bytes())
            return cls(**{**stored, "faults": tuple(stored["faults"])})
        except FileNotFoundError:
            return cls()
        except (ValueError, TypeError, KeyError) as error:
            raise CourseError(f"{attempt / _RECEIPT} is damaged. Delete it.") from error

    def write(self, attempt: Path) -> None:
        write_atomically(attempt / _RECEIPT, json.dumps(asdict(self), indent=1))

    def comparable(self, other: "Receipt") -> bool:
        return bool(self.order and other.order) and self.source == other.source

    def same_attempt(self, other: "Receipt") -> bool:
        return self.digest == other.digest and (
            self.order == other.order or not self.comparable(other)
        )


def digest(files: Mapping[str, bytes]) -> str:
    each = sorted(hashlib.sha256(data).digest() for data in files.values())
    return hashlib.sha256(b"".join(each)).hexdigest()


def handed_in(attempt: Path) -> datetime | None:
    path = attempt / TIMESTAMP
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
    return times.instant(text, UTC) if text.strip() else None


def set_handed_in(attempt: Path, moment: datetime) -> None:
    write_atomically(attempt / TIMESTAMP, f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC")


def keep(
    folder: ClassFolder, student: str, unit: str, files: Mapping[str, bytes], receipt: Receipt
) -> Change:
    """Files an attempt. Nothing is ever deleted, and one that is already there is left alone."""
    current, shelf = folder.submitted(student, unit), folder.root / "earlier" / student / unit
    latest = Receipt.read(current)
    earlier = [Receipt.read(path) for path in shelf.glob("*") if path.is_dir()]
    if any(
        receipt.comparable(other)
        and receipt.order == other.order
        and not receipt.same_attempt(other)
        for other in [latest, *earlier]
    ):  # new files with an old worksheet: that time is another upload's
        receipt = replace(receipt, order="", time="")

    if receipt.same_attempt(latest):
        _update(current, latest, receipt)
        return "unchanged"
    is_known = any(map(receipt.same_attempt, earlier))
    is_older = receipt.order < latest.order if receipt.comparable(latest) else is_known
    if is_older and current.exists():
        if not is_known:
            _move(_staged(folder, files, receipt), _next_place(shelf))
        return "older"
    staged = _staged(folder, files, receipt)
    if replaces := current.exists():
        _move(current, _next_place(shelf))
    _move(staged, current)
    return "resubmitted" if replaces else "new"


def _update(attempt: Path, old: Receipt, new: Receipt) -> None:
    """The same files can come with more facts: a worksheet, or the right time zone."""
    if new.time and new.time != old.time:
        set_handed_in(attempt, datetime.fromisoformat(new.time))
    facts = {name: value for name, value in asdict(new).items() if value not in ("", None)}
    if new.source != old.source and not new.order:
        facts.pop("source")
    replace(old, **facts).write(attempt)


def _staged(folder: ClassFolder, files: Mapping[str, bytes], receipt: Receipt) -> Path:
    """The attempt in a folder of its own, so that it arrives whole or not at all."""
    staging = folder.root / ".collecting"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    for name, data in files.items():
        (staging / name).write_bytes(data)
    if receipt.time:
        set_handed_in(staging, datetime.fromisoformat(receipt.time))
    receipt.write(staging)
    return staging


def _next_place(shelf: Path) -> Path:
    return next(shelf / str(n) for n in count(1) if not (shelf / str(n)).exists())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
