"""Where the files that leave a class folder are written."""

from pathlib import Path

from autograder.classroom.folder import ClassFolder
from autograder.errors import CourseError
from autograder.grading.storing import write_atomically


def place(folder: ClassFolder, name: str, chosen: Path | None = None) -> Path:
    """The file that was chosen, or one of that name in the chosen folder or in outbox/."""
    if chosen and not chosen.is_dir():
        return chosen
    return (chosen or folder.root / "outbox") / name


def save(path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        raise CourseError(
            f"Cannot write {path}: {error.strerror}. Is it open in another program?"
        ) from error
