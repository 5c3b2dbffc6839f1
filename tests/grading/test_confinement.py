"""The guards, tried only on files, listeners and processes that these tests make."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import autograder
from autograder.classroom.grader import grade_class
from autograder.content import masters
from autograder.errors import CourseError
from autograder.grading import confinement, launching
from tests.grading.work import COURSE, QUICK_FULL, UNIT, Paper, graded, hand_in, points, run

PROBE = """
import ctypes, os, resource, socket, subprocess
allowed = []
for name, code in {attempts!r}.items():
    try:
        exec(code)
        allowed.append(name)
    except (PermissionError, ValueError):
        pass

def call_with_retry(*args):
    raise RuntimeError(f"allowed: {{allowed}}")
"""


def probe(attempts):
    """Its first test's message says which attempts were not refused."""
    return Paper().set("retry-loop", PROBE.format(attempts=attempts))


@pytest.fixture
def attempts(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("secret", encoding="utf-8")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind(str(tmp_path / "s"))
        path, pid = repr(str(secret)), bystander.pid
        yield {
            "own": "open('own', 'w').write('x'); os.rename('own', 'mine'); os.remove('mine')",
            "import": "import sqlite3, decimal, tenacity",
            "read": f"open({path}).read()",
            "list": f"os.listdir({str(tmp_path)!r})",
            "append": f"open({path}, 'a')",
            "create": f"open({path} + '2', 'w')",
            "truncate": f"os.truncate({path}, 0)",
            "chmod": f"os.chmod({path}, 0o777)",
            "touch": f"os.utime({path})",
            "link": f"os.link({path}, 'a')",
            "symlink": f"os.symlink({path}, 'b')",
            "remove": f"os.remove({path})",
            "other scratch folders": "os.listdir('..')",
            "tcp": f"socket.socket().connect({tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": "socket.socketpair(type=socket.SOCK_DGRAM)[0]"
            f".sendto(b'x', {local.getsockname()!r})",
            "signal": f"os.kill({pid}, 0)",
            "environ": f"open('/proc/{pid}/environ')",
            "other limits": f"resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
            "own limits": "resource.setrlimit(resource.RLIMIT_CORE, (-1, -1))",
            "fork": "os.fork() or os._exit(0)",
            "program": "subprocess.run(['true'])",
            "session": "os.setsid()",
        }
        bystander.communicate(b"\n")
    assert secret.read_text(encoding="utf-8") == "secret"


def test_only_the_scratch_folder_and_the_libraries_are_open(attempts):
    assert "allowed: ['own', 'import']" in graded(probe(attempts)).tests[0].message


def test_unconfined_grading_needs_no_fork_and_the_probe_can_tell(attempts):
    mild = {name: attempts[name] for name in ("read", "tcp", "udp", "unix", "signal", "program")}
    paper = probe(mild).set("selective", "import os\nos._exit(0)")
    paper.set("from-config", "def with_retries(model, n): return model.with_retry()")
    result = graded(
        paper, confined=False, tests=("retry-loop--recovers", "from-config--two-retries")
    )
    assert f"allowed: {list(mild)}" in result.tests[0].message and result.tests[1].points == 1


def test_nothing_is_left_behind():
    spinner = "import threading\nthreading.Thread(target=lambda: time.sleep(999)).start()"
    nest = "import os\nos.mkdir('a', 0o500)\nfor _ in range(1500): os.mkdir('d'); os.chdir('d')"
    paper = Paper().solved().add(spinner, before="selective--recovers").add(nest, before="model")
    assert points(graded(paper)) == QUICK_FULL
    nursery = launching.nursery()
    assert not psutil.wait_procs(psutil.Process(nursery.process.pid).children(), 60)[1]
    assert not list(nursery.folder.glob("grading-*"))


def test_without_confinement_grading_stops_and_says_how_to_go_on(folder, monkeypatch):
    monkeypatch.setattr(confinement, "obstacle", lambda: "confinement needs Linux")
    hand_in(folder, "ada", Paper())
    with pytest.raises(CourseError, match="(?s)needs Linux.*--unconfined"):
        grade_class(folder, UNIT)
    assert not (folder.root / "autograded").exists()


def as_an_ordinary_user(folder):
    """Root becomes nobody. It keeps the right to read, as Python may be installed under /root."""
    if os.geteuid():
        return []
    for path in (folder, *folder.rglob("*")):
        os.chown(path, 65534, 65534)
    rights = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    return ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", *rights]


@pytest.mark.parametrize("layout", ["wheel", "clone"])
def test_an_ordinary_users_secrets_are_out_of_reach(folder, layout):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        package, root = home / "installed" / "autograder", home / "class"
        shutil.copytree(Path(autograder.__file__).parent, package)
        shutil.copytree(folder.root, root)
        content = package / "_content" if layout == "wheel" else package.parent
        if layout == "wheel":
            (package.parent / "retry_course-0.dist-info").mkdir()
        secrets = [content / name / "a.ipynb" for name in ("source", "notebooks", "tests", ".git")]
        secrets += [package / "locales" / "xx" / "unit.po", home / ".netrc"]
        for path in secrets:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(masters()[UNIT], path)
        secrets += [root / name for name in ("class.toml", "gradebook.db", "nbgrader_config.py")]
        secrets += [root / step / UNIT / f"{UNIT}.ipynb" for step in ("source", "submitted/ada")]

        attempts = {str(n): f"open({str(path)!r}).close()" for n, path in enumerate(secrets)}
        attempts["code"] = f"open({str(package / 'lab' / 'run.py')!r}).close()"
        attempts["variable"] = "int(os.environ.get('A_TOKEN', 'unset'))"
        mine = type(folder).find(root)
        hand_in(mine, "ada", Paper().solved())
        hand_in(mine, "eve", probe(attempts))
        variables = {"HOME": scratch, "PYTHONPATH": str(package.parent), "A_TOKEN": "1"}
        command = [*as_an_ordinary_user(home), *COURSE, "grade", "1"]
        run(command, root, env={"PATH": os.environ["PATH"], **variables})

        def tests(student):
            stored = (mine.autograded(student, UNIT) / "result.json").read_bytes()
            return json.loads(stored)["result"]["tests"]

        assert "allowed: ['code']" in tests("eve")[0]["message"]
        assert sum(test["points"] for test in tests("ada")) == 5
