"""Reads a download, zipped or not, within limits. Writes archives that are the same every time."""

import io
import lzma
import os
import posixpath
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bs4 import UnicodeDammit

from autograder.errors import CourseError

MAX_FILES = 100_000
MAX_BYTES = 4 * 2**30  # of a whole download, unpacked
MAX_PATH = 1000
MAX_STUDENT_BYTES = 100 * 2**20  # of one student's attempt, unpacked
MAX_STUDENT_FILES = 500
MAX_NESTING = 3  # zips inside one another in a student's upload

# Hidden files, but not Moodle's folder for someone with one name, whose other is often a full stop.
_HIDDEN = r"\._[^/]*|\.(?![^/]*_assignsubmission_)[^/]*"
_LITTER = re.compile(rf"(?i)(^|/)({_HIDDEN}|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini)(/|$)")
_SMALL, _MOST_BESIDE = 2**20, 30
_UTF8_NAME = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_UNSUPPORTED = (RuntimeError, NotImplementedError)  # a password, or an unusual compression


@dataclass(frozen=True)
class Entry:
    path: str  # relative, with forward slashes
    size: int
    read: Callable[[], bytes]


@contextmanager
def opened(download: Path) -> Iterator[list[Entry]]:
    """The files in a zip or a folder, or the one file itself, without litter."""
    if download.is_dir():
        yield _within_limits(download.name, _folder_entries(download))
    elif download.suffix.lower() in (".zip", ""):
        with _zip(download, download.name) as archive:
            yield _within_limits(download.name, _zip_entries(archive, download.name))
    elif download.suffix.lower() in (".tar", ".gz", ".tgz", ".7z", ".rar"):
        raise CourseError(f"{download.name} is not a zip. Unpack it and collect the folder.")
    else:
        yield [Entry(download.name, download.stat().st_size, download.read_bytes)]


class Allowance:
    """What is left of one student's limits."""

    def __init__(self) -> None:
        self.bytes, self.files = MAX_STUDENT_BYTES, MAX_STUDENT_FILES

    def read(self, entry: Entry) -> bytes:
        if entry.size > self.bytes or not self.files:
            raise CourseError(
                f"{entry.path} is past the limit of {MAX_STUDENT_BYTES >> 20} MiB and "
                f"{MAX_STUDENT_FILES} files for one student."
            )
        self.bytes, self.files = self.bytes - entry.size, self.files - 1
        return entry.read()


def notebooks_in(
    name: str, data: bytes, allowance: Allowance, depth: int = 1
) -> Iterator[tuple[str, bytes]]:
    """The notebooks in a student's zip or any zip inside it, and small files that lie beside them.

    The rest is left, since some students zip the whole handout.
    """
    if depth > MAX_NESTING:
        raise CourseError(f"{name} is past the limit of {MAX_NESTING} zips inside one another.")
    with _zip(io.BytesIO(data), name) as archive:
        folders, others = set(), []
        for entry in _within_limits(name, _zip_entries(archive, name)):
            if entry.path.lower().endswith(".zip"):
                yield from notebooks_in(entry.path, allowance.read(entry), allowance, depth + 1)
            elif ".ipynb" in entry.path.lower():
                folders.add(posixpath.dirname(entry.path))
                yield entry.path, allowance.read(entry)
            elif entry.size <= _SMALL:
                others.append(entry)
        beside = [entry for entry in others if posixpath.dirname(entry.path) in folders]
        for entry in beside[:_MOST_BESIDE]:  # an answer may import one
            yield entry.path, allowance.read(entry)


def _zip(source: Path | io.BytesIO, name: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except _DAMAGE + _UNSUPPORTED as error:
        raise CourseError(f"{name} is damaged or is not a zip ({error}).") from error


def _zip_entries(archive: zipfile.ZipFile, name: str) -> Iterator[Entry]:
    def read(member: zipfile.ZipInfo, path: str) -> bytes:
        try:
            with archive.open(member) as file:
                return file.read(member.file_size + 1)  # bounded, even if the stated size is a lie
        except _DAMAGE as error:
            raise CourseError(f"{path} is damaged in {name} ({error}).") from error
        except _UNSUPPORTED as error:
            raise CourseError(f"{name} has a password or an unusual compression.") from error

    for member in archive.infolist():
        path = _member_path(member)
        parts = path.split("/")
        if re.match(r"/|[A-Za-z]:/", path) or ".." in parts:
            raise CourseError(f"{name} is refused: {path!r} would land outside the folder.")
        if parts[-1]:
            path = "/".join(part for part in parts if part not in ("", "."))
            yield Entry(path, member.file_size, partial(read, member, path))


def _member_path(member: zipfile.ZipInfo) -> str:
    path = member.filename
    if not member.flag_bits & _UTF8_NAME and not path.isascii():
        # Many tools write UTF-8 without saying so, which zipfile then reads as code page 437.
        raw = path.encode("cp437", errors="replace")
        path = UnicodeDammit(raw, ["utf-8", "cp437"]).unicode_markup or path
    return unicodedata.normalize("NFC", path).replace("\\", "/")


def _folder_entries(folder: Path) -> Iterator[Entry]:
    def read(file: Path, path: str) -> bytes:
        if file.is_symlink() or not file.is_file():
            raise CourseError(f"{path} is a link or a device, not a file.")
        try:
            return file.read_bytes()
        except OSError as error:
            raise CourseError(f"{path} cannot be read ({error.strerror}).") from error

    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not _LITTER.search(name)]
        for file in (Path(parent, name) for name in files):
            relative = os.fsencode(file.relative_to(folder).as_posix()).decode(errors="replace")
            path = unicodedata.normalize("NFC", relative)
            yield Entry(path, file.lstat().st_size, partial(read, file, path))


def _within_limits(name: str, entries: Iterator[Entry]) -> list[Entry]:
    kept, size = [], 0
    for entry in entries:
        if entry.path and not _LITTER.search(entry.path):
            kept.append(entry)
            size += entry.size
            if len(entry.path) > MAX_PATH:
                raise CourseError(f"{name} is refused: a path in it is over {MAX_PATH} characters.")
            if len(kept) > MAX_FILES or size > MAX_BYTES:
                raise CourseError(
                    f"{name} is refused: it is past the limit of {MAX_FILES:,} files and "
                    f"{MAX_BYTES >> 30} GiB unpacked."
                )
    return sorted(kept, key=lambda entry: entry.path)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip with fixed dates. A file that starts with #! is executable."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for path, data in sorted(files.items()):
            member = zipfile.ZipInfo(path)
            member.create_system = 3  # Unix, or unzip would ignore the permissions
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return out.getvalue()
