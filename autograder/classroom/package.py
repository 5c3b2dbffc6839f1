"""The learner's part of this package, as a project that pip can install. It is on no index."""

import json
from importlib.metadata import distribution
from pathlib import Path

from autograder import content

_PACKAGE = Path(content.__file__).parent
# Only what is listed here goes out. The masters and each unit's catalogue are secret.
ALLOWED = (
    "__init__.py",
    "content.py",
    "errors.py",
    "fingerprint.py",
    "language.py",
    "statuses.py",
    "translation.py",
    "workspace.py",
    "cli/*.py",
    "grading/**/*.py",
    "jupyter/**/*.json",
    "lab/**/*.py",
    "learning/**/*.py",
    "locales/*/messages.po",
)

_MAIN = """\
from autograder.cli import main

main.commands = {name: main.commands[name] for name in ("start", "check", "serve")}

if __name__ == "__main__":
    main(prog_name="course")
"""

_PYPROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
license = "{license}"
requires-python = "{python}"
dependencies = {dependencies}

[project.scripts]
course = "autograder.__main__:main"

[tool.hatch.build]
ignore-vcs = true

[tool.hatch.build.targets.wheel]
packages = ["autograder"]
"""


def learner_project() -> dict[str, bytes]:
    """The project's files, by their paths in it."""
    installed = distribution("retry-course")
    about = installed.metadata
    needs = [need for need in about.get_all("Requires-Dist", []) if "extra ==" not in need]
    pyproject = _PYPROJECT.format(
        name=about["Name"],
        version=about["Version"],
        license=about["License-Expression"],
        python=about["Requires-Python"],
        dependencies=json.dumps(needs, indent=4),
    )
    files = {
        f"autograder/{path.relative_to(_PACKAGE).as_posix()}": path.read_bytes()
        for pattern in ALLOWED
        for path in _PACKAGE.glob(pattern)
        if ".ipynb_checkpoints" not in path.parts
    }
    return files | {
        "autograder/__main__.py": _MAIN.encode(),
        "LICENSE": (installed.read_text("licenses/LICENSE") or "").encode(),
        "pyproject.toml": pyproject.encode(),
        "requirements.txt": (content.ROOT / "requirements.txt").read_bytes(),
    }
