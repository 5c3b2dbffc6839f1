"""Names from other people's computers, made comparable and safe to use as file names."""

import re
import unicodedata

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|\[\]{}\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_MAX_BYTES = 200


def words(text: str) -> list[str]:
    """The runs of letters and digits, in one letter case and one Unicode form."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Not \w, which would split Devanagari at every vowel sign.
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()


def squash(text: str) -> str:
    return "".join(words(text))


def file_name(name: str) -> str:
    """A visible, single path component that Linux, macOS and Windows all accept."""
    safe = _UNSAFE.sub("_", unicodedata.normalize("NFC", name))
    # Cut at the front, to keep the extension.
    safe = safe.encode()[-_MAX_BYTES:].decode(errors="ignore").strip(". ")
    return f"_{safe}" if not safe or _WINDOWS_DEVICE.match(safe) else safe


def student_id(text: str) -> str:
    """The id in the gradebook, which is also the name of the student's folder."""
    return file_name("-".join(text.split()))
