"""Tables as an LMS exports them and as a spreadsheet saves them again."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from autograder.classroom.names import squash
from autograder.errors import CourseError

MAX_BYTES = 50 * 2**20
HEADER_WITHIN = 30  # rows
_SUMS = ("total", "totals", "grandtotal", "sum", "average", "mean")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class Row:
    line: int
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        """The cell without its padding, or nothing for a column that the sheet lacks."""
        return "" if column is None else self.cells[column].strip()


@dataclass
class Sheet:
    name: str
    header: list[str]
    rows: list[Row]

    def column(self, *titles: str) -> int | None:
        """Where the first of these titles is, whatever its letter case and punctuation."""
        squashed = [squash(cell) for cell in self.header]
        for title in titles:
            if squashed.count(squash(title)) > 1:
                raise CourseError(f"{self.name} has two columns called {title!r}. Remove one.")
            if squash(title) in squashed:
                return squashed.index(squash(title))
        return None

    def fault(self, row: Row, cause: str) -> CourseError:
        return CourseError(f"{self.name}, line {row.line}: {cause}")

    def number(self, text: str) -> float:
        """A number of points, with a decimal point or a decimal comma."""
        text = unicodedata.normalize("NFKC", text)
        if re.fullmatch(r"(?i)\d\.\d+e[+-]\d\d", text):
            return float(text)
        found = re.fullmatch(r"(\d+|\d{1,3}(?:[.,\s]\d{3})+(?=[.,]))(?:[.,](\d+))?", text)
        if not found:
            raise CourseError(f"{self.name}: {text!r} is not a number of points.")
        if len(found[2] or "") == 3 and text[0] != "0":
            raise CourseError(
                f"{self.name}: {text!r} could have thousands or decimals. Write it without either."
            )
        return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))


def read(path: Path, likeness: Callable[[list[str]], int]) -> Sheet:
    """The table under the row that is most like a header. Titles, blanks and totals are dropped."""
    text = _text(path)
    try:
        candidates = [
            (likeness(row.cells), -row.line, delimiter)
            for delimiter in ",;\t|"
            for row in islice(_rows(text, delimiter), HEADER_WITHIN)
        ]
        best, above, delimiter = max(candidates, key=lambda c: c[:2], default=(0, 0, ","))
        if not best:
            raise CourseError(
                f"{path.name} has no header row that names a column of students. Use the LMS's own "
                "export, or head the columns id, name and email."
            )
        header, *rows = (row for row in _rows(text, delimiter, strict=True) if row.line >= -above)
    except csv.Error as error:
        raise CourseError(f"{path.name} has a stray quote, or is not CSV ({error}).") from error
    rows = [row for row in rows if row.cells != header.cells and not _is_footer(row)]
    sheet = Sheet(path.name, header.cells, rows)
    width = len(sheet.header)
    for row in sheet.rows:
        if any(cell.strip() for cell in row.cells[width:]):
            raise sheet.fault(row, f"more cells than headings. Quote any cell with {delimiter!r}.")
        row.cells = (row.cells + [""] * width)[:width]
    return sheet


def _is_footer(row: Row) -> bool:
    """A rule, or a line of sums, with no word in it that could name a student."""
    worded = [cell for cell in row.cells if any(map(str.isalpha, cell))]
    if len(worded) == 1 and squash(worded[0]) in _SUMS:
        return True
    return not any(character.isalnum() for cell in row.cells for character in cell)


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path.name} is over the limit of {MAX_BYTES >> 20} MiB for a sheet.")
    data = path.read_bytes()
    if data.startswith(_WORKBOOKS):
        raise CourseError(f"{path.name} is a workbook or an archive. Save it as CSV UTF-8.")
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)
    line = 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield Row(line, cells)
        line = reader.line_num + 1


def as_csv(rows: Iterable[Sequence[str]], *, bom: bool, quote_all: bool = False) -> bytes:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    return out.getvalue().encode("utf-8-sig" if bom else "utf-8")


def as_text(cell: str) -> str:
    """The cell, marked so that a spreadsheet does not run it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
