"""What the grader has to say about a submission, in any language."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.language import LOCALES, catalogue

Translate = Callable[[str], str]


def translator(language: str) -> Translate:
    """A `_` of one language. Threads grade side by side, so they cannot share the global one."""
    path = LOCALES / language / "messages.po"
    texts = catalogue(path) if path.is_file() else {}
    return lambda text: texts.get(text, text)


@dataclass(frozen=True)
class Note:
    kind: str
    values: dict[str, object] = field(default_factory=dict)

    def text(self, language: str = "en") -> str:
        values = {
            name: value.text(language) if isinstance(value, Note) else value
            for name, value in self.values.items()
        }
        return printable(_wording(translator(language))[self.kind].format(**values))


def note(kind: str, **values: object) -> Note:
    return Note(kind, values)


def printable(text: str) -> str:
    """Without lone surrogates, which JSON and file names allow and UTF-8 does not."""
    return text.encode(errors="replace").decode()


def _wording(_: Translate) -> dict[str, str]:
    return {
        # Files
        "no files": _("No file was handed in."),
        "too many files": _("There are more than {count} files."),
        "too large": _("{file} is too large to grade."),
        "empty": _("{file} is empty."),
        "web page": _("{file} is a web page, not a notebook."),
        "damaged": _("{file} is cut short or damaged."),
        "not a notebook": _("{file} is not a notebook."),
        "other unit": _("{file} is not a notebook of this unit."),
        "no tests": _("{file} holds no tests, and its unit is not installed."),
        "untouched": _("{file} is untouched, so the work may be in another file."),
        "several": _("More than one notebook has been worked in: {files}. {file} was graded."),
        "renamed": _("The notebook was found under the name {file}."),
        # Cells
        "no answer": _("The answer cell {cell} is missing, and no other cell does its job."),
        "answer elsewhere": _("The answer to {cell} was found in another cell."),
        "answer not code": _("The answer cell {cell} was not a code cell, and was run as one."),
        "duplicate": _("The cell {cell} appears more than once. It was run as Run All would."),
        "locked": _("The locked cell {cell} was missing or changed. The original was used."),
        "test": _("The test {cell} was missing, moved or changed. The original was used."),
        "metadata": _("Cells had lost their metadata, and were recognised without it."),
        # Running
        "cell lost": _("Cell {cell} was left out. {reason}"),
        "cell cut": _("Cell {cell} printed more than {count} characters, and was cut off."),
        "cell failed": _("Cell {cell} raised {error}"),
        "test stopped": _("A test of {cell} was stopped. {reason}"),
        "cpu": _("It used more than {seconds:g} seconds of processor time."),
        "idle": _("It waited for more than {seconds:g} real seconds."),
        "memory": _("It used more than {size:g} MiB of memory."),
        "threads": _("It started more than {count} threads."),
        "disk": _("It wrote more than {size:g} MiB, or too many files."),
        "died": _("It ended or crashed the Python process."),
        "tampered": _("The answer changed the code that checks it."),
        "not simulated": _("The answer to {cell} waits in a way that the lab cannot simulate."),
        "unavailable": _(
            "The answer to {cell} needs a package or file "
            "that the grader lacks or may not read ({error})."
        ),
        "gave up": _("The notebook hung or crashed so often that some tests were not run."),
        "grader failed": _("The grader failed, through no fault of this work: {error}"),
    }
