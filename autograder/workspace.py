"""A learner's own folder of notebooks, and the JupyterLab that opens on it."""

import json
import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

from autograder.content import WELCOME, self_study_folder
from autograder.errors import CourseError
from autograder.grading.storing import write_atomically

# Hides nbgrader's menus, which need a class folder, and the news prompt, which needs the network.
_JUPYTER_CONFIG = Path(__file__).with_name("jupyter")
_NBGRADER_SERVICES = ("formgrader", "validate_assignment", "assignment_list", "course_list")


def folder_for(language: str, folder: Path) -> Path:
    """`folder`, or a subfolder if it already holds the course in another language."""
    for path in sorted(folder.glob("*.ipynb")):
        try:
            present = json.loads(path.read_bytes())["metadata"]["course"]["language"]
        except (ValueError, LookupError, TypeError):
            continue
        return folder if present == language else folder / language
    return folder


def add_missing_notebooks(folder: Path, language: str) -> list[Path]:
    """Copy the units that the folder lacks. A file that is there is never touched."""
    added = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for original in sorted(self_study_folder(language).glob("*.ipynb")):
            if not (copy := folder / original.name).exists():
                write_atomically(copy, original.read_bytes())  # half a copy would count as present
                added.append(copy)
    except OSError as error:
        raise CourseError(f"Cannot put the notebooks in {folder}: {error.strerror}.") from error
    return added


def save_without_widgets(model: dict[str, Any], **_context: Any) -> None:
    """A widget dies with its kernel, and would reopen as an error. Its HTML form stays readable."""
    notebook = model.get("content") if model.get("type") == "notebook" else None
    for cell in (notebook or {}).get("cells", []):
        for output in cell.get("outputs", []):
            if "text/html" in output.get("data", {}):
                output["data"].pop("application/vnd.jupyter.widget-view+json", None)


def open_jupyterlab(folder: Path, port: int | None, browser: bool) -> None:
    """Serve the folder on loopback, with a token, until Ctrl-C."""
    os.environ["JUPYTER_CONFIG_PATH"] = str(_JUPYTER_CONFIG)
    # The course's own Python must run the cells, whatever other kernels the user has.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    from jupyterlab.labapp import LabApp

    welcome = folder / f"{WELCOME}.ipynb"
    first = welcome if welcome.exists() else min(folder.glob("*.ipynb"), default=None)
    unused = {f"nbgrader.server_extensions.{name}": False for name in _NBGRADER_SERVICES}
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            "--ServerApp.ip=127.0.0.1",
            "--ServerApp.allow_root=True",
            f"--ServerApp.open_browser={browser}",
            f"--LabApp.default_url=/lab/tree/{quote(first.name) if first else ''}",
            f"--ContentsManager.pre_save_hook={__name__}.{save_without_widgets.__name__}",
            "--LabApp.extension_manager=readonly",
            "--MappingKernelManager.transport_encryption=auto",
            f"--ServerApp.jpserver_extensions={ {'jupyterlab': True, **unused} }",
            "--ServerApp.log_level=WARN",
            "--LabApp.log_level=WARN",
            *([] if port is None else [f"--ServerApp.port={port}", "--ServerApp.port_retries=0"]),
        ]
    )
