"""Writes a file so that being killed leaves the old one or the new one, never half of either."""

import os
from pathlib import Path


def write_atomically(path: Path, text: str | bytes) -> None:
    content = text.encode(errors="replace") if isinstance(text, str) else text
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)
