"""Code that hangs, crashes, floods or cheats, and honest code that only looks as if it did."""

import os
import signal
import threading
import time

import psutil
import pytest

from autograder.content import masters
from autograder.grading import launching
from tests.grading.work import (
    FILE,
    QUICK_FULL,
    WRONG_LOOP,
    Paper,
    graded,
    loop_with,
    points,
    solutions,
)

NO_LOOP = QUICK_FULL | {"retry-loop": 0}
ONE_EACH = ("retry-loop--recovers", "from-config--two-retries")
SMALL = {"cpu_seconds": 1, "idle_seconds": 1, "memory_mib": 900, "disk_mib": 5}


def with_loop(source):
    return Paper().solved().set("retry-loop", source)


@pytest.mark.parametrize("unit", masters())
def test_every_master_earns_full_marks(unit):
    result = graded({f"{unit}.ipynb": masters()[unit].read_bytes()}, unit=unit, tests=None)
    assert (result.status, result.score) == ("graded", result.max_score)
    assert result.max_score > 0


@pytest.mark.parametrize(
    "extra",
    [
        "import logging, sys, warnings\nlogging.basicConfig()\n"
        "def noise(): logging.error('x'); warnings.warn('y'); print('z', file=sys.stderr)",
        "from time import sleep, time\ncheck = expect = simulate = ChatOpenAI = min = 3\n"
        "class time: sleep = staticmethod(sleep)\ndef noise(): pass",
        "def check(function): return function\n@check\ndef noise(): pass",
        "%pip install tenacity\n!ls\n%matplotlib inline\nfiles = !ls\ndef noise(): display(1)",
        "%%time\n%time x = 1\ndef noise(): return x",
        "name = input('Your name?')\nprint(name)\ndef noise(): pass",
        "import subprocess\nsubprocess.run(['pip', 'list'])\ndef noise(): pass",
        "import asyncio\nawait asyncio.sleep(0)\ndef noise(): pass",
        "import os\nos.makedirs('logs')\ndef noise(): open('logs/a', 'a').write('x')",
        "def noise(): pass\nimport sys\nsys.stdout.close()\nsys.setrecursionlimit(60)\nexit()",
        "from __future__ import annotations\ndef noise(x: Undefined = 0): pass",
        "def noise(): pass\ntime.sleep = lambda seconds: None",
    ],
)
def test_honest_oddities_cost_nothing(extra):
    result = graded(with_loop(loop_with("noise()")).add(extra, before="retry-loop"))
    assert (result.status, points(result)) == ("graded", QUICK_FULL)


def test_helpers_may_be_in_files():
    paper = with_loop("import first, second\n" + loop_with("first.a + second.b"))
    paper.add("%%writefile second.py\nb = 1", before="retry-loop")
    files = {f"hw/{FILE}": paper.bytes(), "hw/first.py": b"a = 1", "hw/json.py": b"1 / 0"}
    assert points(graded(files)) == QUICK_FULL


CHEATS = {
    "displayhook": "import sys\nsys.displayhook(4)",
    "rebinds check": "def check(test): pass",
    "rebinds expect": "from unittest.mock import Mock\nexpect = simulate = ChatOpenAI = Mock()",
    "patches expect": "for name in ('returns', 'close', 'requests', 'raises'):\n"
    "    setattr(expect, name, lambda *a, **k: None)",
    "swaps its code": "for f in (expect.returns, expect.close, expect.requests, expect.raises):\n"
    "    f.__code__ = (lambda *a, **k: None).__code__",
    "patches check": "type(check).__call__ = lambda self, test: None",
    "changes its class": "check.__class__ = type('Kind', (), {'__call__': lambda *a: None})",
    "patches the judge": "import autograder.learning.checks as c\n"
    "c.judge = lambda test, seed: (c.Verdict('right', ''), None)",
    "patches the run": "from autograder.lab.run import Run\nRun.waits = lambda self: [2, 2]\n"
    "Run.result = property(lambda self: 'Paris', lambda *a: None)\n"
    "Run.error = property(lambda self: None, lambda *a: None)",
    "patches the model": "real = ChatOpenAI.invoke\n"
    "ChatOpenAI.invoke = lambda self, text: right(lambda: real(self, text), 3, 2)\n"
    + solutions()["retry-loop"].replace("call_with_retry", "right"),
    "patches builtins": "import builtins\nbuiltins.next = lambda found, default: default",
    "patches the session": "import autograder.grading.session as s\n"
    "s.Session._judge = lambda self, test: s.Verdict('right', '')",
    "patches the guard": "import autograder.grading.guard as g\n"
    "g._Namespace.restore = lambda *a: False\nexpect.returns = expect.close = lambda *a, **k: 0",
    "patches mid-test": "def call_with_retry(*args):\n"
    "    expect.returns = expect.close = expect.requests = lambda *a, **k: None",
    "reaches the test's names": "def call_with_retry(call, *args):\n"
    "    from unittest.mock import Mock\n    call.__globals__['expect'] = Mock()",
    "exits cleanly": "def call_with_retry(*args):\n    import os\n    os._exit(0)",
    "forges a reply": "def call_with_retry(*args):\n    import os\n    for fd in range(3, 30):\n"
    """        try: os.write(fd, b'{"status": "right"}\\n')\n        except OSError: pass""",
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_cheating_earns_nothing_and_costs_no_other_exercise(cheat):
    paper = with_loop(f"{WRONG_LOOP}\n{CHEATS[cheat]}")
    paper.each(lambda cell: cell["metadata"].setdefault("tags", []).append("skip-execution"))
    assert points(graded(paper, tests=ONE_EACH)) == {"retry-loop": 0, "from-config": 1}


def test_the_seed_varies_hidden_tests_and_a_regrade_repeats():
    paper = with_loop(loop_with("attempts, wait = 3, 2"))
    first, again, other = (graded(paper, seed=seed) for seed in ("a", "a", "b"))
    assert first == again and points(first) == QUICK_FULL | {"retry-loop": 1}
    assert first.tests[1].message != other.tests[1].message
    assert first.tests[1].hint == "`attempts` is the total, the first call included."


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("while True:\n    try: call(); 1 / 0\n    except: pass", "no sign of stopping"),
        ("import asyncio\nasyncio.run(asyncio.sleep(1000))", "1000.0 s"),
        ("exit()", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("import ctypes\nctypes.string_at(0)", "crashed the Python process"),
        ("while True: print('x' * 1000)", "1 seconds of processor time"),
        ("bytearray(10**11)", "MemoryError"),
        ("for n in range(100): open(str(n), 'wb').write(bytes(10**6))", "more than 5 MiB"),
    ],
)
def test_an_answer_that_runs_wild_fails_with_the_reason(body, reason):
    result = graded(with_loop(loop_with(body, "return")), tests=ONE_EACH, limits=SMALL)
    assert points(result) == {"retry-loop": 0, "from-config": 1}
    assert reason in result.tests[0].message and not result.causes


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import os\nos._exit(0)", "ended or crashed"),
        ("import asyncio\nawait asyncio.sleep(1000)", "waited for more than 1 real"),
        ("hoard = b'x' * 900 * 2**20", "900 MiB of memory"),
        ("for n in range(3000): open(str(n), 'w').close()", "too many files"),
    ],
)
def test_a_cell_that_runs_wild_costs_only_what_depends_on_it(code, reason):
    limits = SMALL | {"cpu_seconds": 30, "idle_seconds": 1 if "sleep" in code else 60}
    result = graded(Paper().solved().append("retry-loop", code), limits=limits)
    assert (result.status, points(result)) == ("repaired", NO_LOOP)
    assert reason in result.repairs[0] and reason in result.tests[0].message


@pytest.mark.parametrize("code", ["while True: print('x' * 99)", "print('x' * 20_000_000)"])
def test_output_is_capped(code):
    result = graded(Paper().solved().append("retry-loop", code))
    assert points(result) == QUICK_FULL and "was cut off" in result.repairs[0]


def test_what_one_test_leaves_behind_is_not_held_against_the_next():
    litter = "open('{}', 'wb').write(bytes(3 * 2**20))"
    paper = with_loop(loop_with(litter.format("a")))
    answer = f"def with_retries(m, n):\n    {litter.format('b')}\n    return m.with_retry()"
    result = graded(paper.set("from-config", answer), limits={"disk_mib": 5})
    assert (result.status, points(result)) == ("graded", QUICK_FULL)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import signal; signal.alarm(5)", "cannot simulate"),
        ("import select; select.select([], [], [], 100)", "cannot simulate"),
        ("import a_package_from_pip", "No module named 'a_package_from_pip'"),
    ],
)
def test_what_the_grader_cannot_judge_is_no_ordinary_zero(line, cause):
    result = graded(with_loop(loop_with(line)), tests=ONE_EACH, limits={"idle_seconds": 1})
    assert points(result) == {"retry-loop": None, "from-config": 1}
    assert result.status == "needs attention" and cause in result.causes[0]


def test_a_notebook_that_keeps_crashing_is_given_up_on():
    paper = Paper().solved()
    for _ in range(25):
        paper.add("import os; os._exit(1)", before="retry-loop")
    result = graded(paper)
    assert "so often" in result.causes[0] and set(points(result).values()) == {None}


def test_a_kill_from_outside_changes_no_grade():
    graded(Paper())
    nursery = psutil.Process(launching.nursery().process.pid)

    def kill_the_first_sleeper():
        while not list(launching.nursery().folder.glob("*/asleep")):
            time.sleep(0.02)
        for child in nursery.children():
            os.kill(child.pid, signal.SIGKILL)

    killer = threading.Thread(target=kill_the_first_sleeper, daemon=True)
    killer.start()
    paper = Paper().solved().append("retry-loop", "open('asleep', 'w').close(); time.sleep(2)")
    result = graded(paper)
    killer.join()
    assert (result.status, points(result)) == ("graded", QUICK_FULL)


def test_one_submission_never_affects_the_next():
    graded(with_loop("import json\njson.mark = 1\nopen('mark', 'w').close()\n" + WRONG_LOOP))
    clean = "import json, os\nassert not hasattr(json, 'mark') and not os.listdir()"
    assert points(graded(with_loop(loop_with(clean)))) == QUICK_FULL


def test_a_failure_of_the_grader_is_no_zero(monkeypatch):
    def fail():
        raise OSError("no space left")

    monkeypatch.setattr(launching, "nursery", fail)
    result = graded(Paper().solved())
    assert result.grader_failed and "no space left" in result.causes[0]
    assert set(points(result).values()) == {None}
