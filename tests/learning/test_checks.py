import pytest

from autograder.learning import checks
from autograder.learning.checks import CheckFailed, recording
from tests.units.exercises import run_cell

SETUP = """
import subprocess, sys
from autograder.lab import call_service, simulate
from autograder.learning import check, expect
"""
TEST = '''
@check
def recovers(rng):
    """One failure, then a reply."""
    secret_number = rng.randint(1, 10**9)
    run = simulate(answer, services={"api": [503, "Paris"]})
    expect.returns(run, "Paris", hint="Try again.")
'''
RIGHT = """
def answer():
    try:
        return call_service("api")
    except ConnectionError:
        print("retrying", file=sys.stderr)
        return call_service("api")
"""
WRONG = "def answer():\n    return call_service('api')"


def run_notebook(answer, test=TEST):
    names = {"__name__": "__main__"}
    for name, source in {"setup": SETUP, "answer": answer, "test": test}.items():
        run_cell(source, f"<{name}>", names)


def verdict_on(answer):
    with recording() as verdicts:
        run_notebook(answer)
    return verdicts[0]


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    for module in ("autograder.learning.checks", "autograder.lab.timeline"):
        monkeypatch.setattr(f"{module}.display", lambda bundle, **_: bundles.append(bundle))
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    return bundles


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (RIGHT, "right"),
        (WRONG, "wrong"),
        ("def answer():\n    raise NotImplementedError()", "not attempted"),
        ("def answer():\n    return cal_service('api')", "crashed"),
        ("", "crashed"),
        ("def answer():\n    subprocess.run([sys.executable, '-V'])", "not simulated"),
    ],
)
def test_outcomes_are_told_apart(answer, status):
    assert verdict_on(answer).status == status


def test_a_wrong_answer_gets_the_scenario_what_happened_the_expectation_and_the_cause():
    message = verdict_on(WRONG).message
    for part in (
        "One failure, then",
        "Raised ConnectionError",
        "should return 'Paris'",
        "Try again",
    ):
        assert part in message


def test_a_crash_shows_the_learners_lines_and_none_of_the_tests():
    message = verdict_on("def answer():\n    return cal_service('api')").message
    assert "line 2: return cal_service('api')" in message
    assert "simulate(" not in message and "site-packages" not in message


def test_a_right_answer_that_logs_leaves_stderr_empty(shown, capsys):
    run_notebook(RIGHT)
    assert capsys.readouterr().err == ""
    assert [bundle["text/plain"] for bundle in shown] == ["Passed: recovers"]


def test_a_failing_check_raises_and_shows_the_timeline(shown):
    with pytest.raises(CheckFailed):
        run_notebook(WRONG)
    assert shown[0]["text/plain"].startswith("Wrong") and "image/png" in shown[1]


def test_a_practice_check_raises_only_under_nbgrader(shown, monkeypatch):
    practice = TEST.replace("@check", "@check.practice")
    run_notebook(WRONG, practice)
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    with pytest.raises(CheckFailed):
        run_notebook(WRONG, practice)


def test_what_an_answer_returns_is_shown_as_text(shown):
    with pytest.raises(CheckFailed):
        run_notebook("def answer():\n    return '<script>'")
    assert "&lt;script&gt;" in shown[0]["text/html"] and "<script>" not in shown[0]["text/html"]


def test_the_seed_decides_the_scenario():
    def drawn(seed):
        numbers = []
        with recording(seed):
            checks.check(lambda rng: numbers.append(rng.random()))
        return numbers

    assert drawn("a") == drawn("a") != drawn("b")
