"""Sets up .venv beside this file, then runs the course in it. Needs only Python 3.11 or newer.

python run.py start    open the course in JupyterLab (any other `course` command works too)
python run.py test     run every check that CI runs
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
CHECKS = (
    "ruff check",
    "ruff format --check",
    "mypy",
    "lint-imports",
    "course build --check",
    "pytest --numprocesses=auto --dist=loadgroup --durations=15",
)


def install(requirements: str) -> None:
    """Install the pins, unless these very pins are already there."""
    pins = (ROOT / requirements).read_bytes() + os.fsencode(ROOT)
    receipt = VENV / f"installed-{hashlib.sha256(pins).hexdigest()[:16]}"
    if receipt.exists():
        return
    print(f"Installing {requirements} into {VENV}. This happens once.", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    installer = [PYTHON, "-m", "pip", "install"]
    if uv := shutil.which("uv"):  # several times faster
        installer = [uv, "pip", "install", "--python", PYTHON, "--compile-bytecode"]
    subprocess.run([*installer, "-q", "-r", requirements], cwd=ROOT, check=True)
    receipt.touch()


def test() -> None:
    install("tests/requirements.txt")
    if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)
    for check in CHECKS:
        print(f"$ {check}", flush=True)
        program, *options = check.split()
        subprocess.run([str(PROGRAMS / program), *options], cwd=ROOT, check=True)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"The course needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    try:
        install("requirements.txt")
        if arguments == ["test"]:
            test()
            return 0
    except subprocess.CalledProcessError as failure:
        sys.exit(f"Stopped, because this failed: {' '.join(map(str, failure.cmd))}")
    course = subprocess.Popen([PYTHON, "-m", "autograder", *(arguments or ["start"])])
    while True:
        try:
            return course.wait()
        except KeyboardInterrupt:
            pass  # the course got the same Ctrl-C, and decides for itself when to stop


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
