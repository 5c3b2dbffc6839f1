"""A Gradescope autograder archive. The other files in this folder go into it as they are."""

import pickle
from pathlib import Path

from autograder.classroom import archive
from autograder.classroom.folder import ClassFolder
from autograder.classroom.graded import Assignment
from autograder.classroom.package import learner_project

_SCRIPTS = ("setup.sh", "run_autograder", "runner.py")


def autograder_archive(folder: ClassFolder, unit: str) -> bytes:
    """It holds the hidden tests and the unit's seed, and no solution."""
    job = Assignment(folder, unit).job({}, confined=True)
    files = {name: (Path(__file__).parent / name).read_bytes() for name in _SCRIPTS}
    files["job.pickle"] = pickle.dumps(job, protocol=5)  # read only by the code packed with it
    files |= {f"course/{path}": data for path, data in learner_project().items()}
    return archive.zipped(files)
