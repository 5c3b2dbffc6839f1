"""The archive that students get."""

import nbformat

from autograder import content
from autograder.authoring.build import read_masters
from autograder.authoring.editions import classroom_edition, side_by_side
from autograder.classroom import archive
from autograder.classroom.folder import ClassFolder
from autograder.classroom.names import file_name
from autograder.classroom.package import learner_project
from autograder.language import _, speaking


def handout(folder: ClassFolder, units: list[str], language: str = "en") -> bytes:
    """A zip of these units, made from the class's own masters, and all that runs them."""
    files = learner_project()
    files["run.py"] = (content.ROOT / "run.py").read_bytes()
    files["README.md"] = _readme(units, language).encode()
    for unit, master in read_masters(folder.root, units).items():
        for spoken in {"en", language}:  # so that `course start` works with or without --lang
            place = content.self_study_folder(spoken).relative_to(content.ROOT) / f"{unit}.ipynb"
            notebook = side_by_side(classroom_edition(master, spoken))
            files[place.as_posix()] = f"{nbformat.writes(notebook)}\n".encode()
    top = file_name(folder.course_id)
    return archive.zipped({f"{top}/{path}": data for path, data in files.items()})


def _readme(units: list[str], language: str) -> str:
    start = "python run.py start" + ("" if language == "en" else f" --lang {language}")
    with speaking(language):
        paragraphs = [
            "# " + ", ".join(units),
            _(
                "You need Python 3.11 or newer. Run this in this folder. The first time, it "
                "installs the course into `.venv`, which takes a few minutes."
            ),
            f"    {start}",
            _("Your work is saved in `my-course`. To run the visible tests on it:"),
            "    python run.py check my-course",
            _(
                "Hand in the unit's `.ipynb` file from `my-course`. It is graded by the visible "
                "tests and by hidden ones, so read each exercise to its end."
            ),
        ]
    return "\n\n".join(paragraphs) + "\n"
