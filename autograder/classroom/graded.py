"""The stored result of each submission, and whether it is still true of the work and the master."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from autograder.classroom.folder import ClassFolder
from autograder.grading.files import Files, read_files
from autograder.grading.job import Job
from autograder.grading.results import Result
from autograder.grading.rubric import Rubric, check_ids, read_rubric, read_rubrics
from autograder.grading.storing import write_atomically

RESULT = "result.json"


@dataclass(frozen=True)
class Record:
    result: Result
    work: str  # a digest of the student's files
    basis: str  # and one of the master, the seed and the limits


class Assignment:
    """One unit of one class."""

    def __init__(self, folder: ClassFolder, unit: str) -> None:
        self.folder, self.unit = folder, folder.unit(unit)
        self.master = folder.masters()[self.unit]
        self._source = read_files(self.master.parent)
        self.basis = digest(self._source, folder.seed_for(self.unit), repr(folder.limits))

    @cached_property
    def rubrics(self) -> dict[str, Rubric]:
        rubrics = read_rubrics(self.master)
        check_ids(rubrics["en"])
        return rubrics

    def job(self, files: Files, confined: bool) -> Job:
        return self._job(self.rubrics, files, confined)

    def trial(self, confined: bool) -> Job:
        """The master as a submission. It needs no translation, so it can start at once."""
        files = {self.master.name: self.master.read_bytes()}
        return self._job({"en": read_rubric(self.master)}, files, confined)

    def _job(self, rubrics: dict[str, Rubric], files: Files, confined: bool) -> Job:
        side = {name: data for name, data in self._source.items() if not name.endswith(".ipynb")}
        seed = self.folder.seed_for(self.unit)
        return Job(rubrics, files, seed, confined, self.folder.limits, side)

    def files(self, student: str) -> Files:
        return read_files(self.folder.submitted(student, self.unit))

    def record(self, student: str) -> Record | None:
        try:
            stored = json.loads(self._path(student).read_bytes())
            return Record(Result.from_dict(stored["result"]), stored["work"], stored["basis"])
        except (OSError, ValueError, LookupError, TypeError):
            return None  # it is made again by grading

    def current_record(self, student: str) -> Record | None:
        record = self.record(student)
        if record is None or record.basis != self.basis:
            return None
        try:
            return record if record.work == digest(self.files(student)) else None
        except OSError:
            return record if record.result.grader_failed else None

    def store(self, student: str, record: Record) -> None:
        write_atomically(self._path(student), json.dumps(asdict(record), indent=1))

    def _path(self, student: str) -> Path:
        return self.folder.autograded(student, self.unit) / RESULT


def digest(files: Files, *more: str) -> str:
    sums = {name: data and hashlib.sha256(data).hexdigest() or "" for name, data in files.items()}
    return hashlib.sha256(json.dumps([sums, more], sort_keys=True).encode()).hexdigest()
