"""Tells a notebook as it was generated from one that someone has worked in."""

import hashlib
import json

from nbformat import NotebookNode


def fingerprint(notebook: NotebookNode) -> str:
    """Changes when a cell is edited, added, moved or removed, and not when cells are only run."""
    sources = [cell.source for cell in notebook.cells if cell.source.strip()]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def is_untouched(notebook: NotebookNode) -> bool:
    return bool(notebook.metadata.get("course", {}).get("fingerprint") == fingerprint(notebook))
