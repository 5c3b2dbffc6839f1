"""nbgrader's own commands and its formgrader, in a class folder."""

import csv
import os
import re
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

from autograder.classroom.grader import grade_class
from autograder.classroom.grades import standings
from tests.grading.work import UNIT, Paper, hand_in, run

NBGRADER = [sys.executable, "-m", "nbgrader"]
SCRIPTS = (
    "</pre><script>window.attacked = 1</script>\n\n<img src=x onerror='window.attacked = 1'>\n\n"
    "```\n[link](javascript:window.attacked=1) $\\href{javascript:alert(1)}{x}$"
)


def test_autograde_repairs_confines_and_scores_as_we_do(folder):
    paper = Paper().solved().duplicate("selective")
    peek = f"try:\n    open({str(folder.masters()[UNIT])!r})\nexcept PermissionError:\n"
    hand_in(folder, "ada", paper.append("retry-loop", peek + "    del call_with_retry"), "a.ipynb")
    hand_in(folder, "bob", b"")
    assert "bob: 01-retry.ipynb is empty" in run([*NBGRADER, "autograde", UNIT], folder.root)
    ada, bob = standings(folder, UNIT).values()
    assert (ada.state, ada.score, bob.state) == ("final", 2, "needs attention")


@contextmanager
def formgrader(folder, home):
    command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    with subprocess.Popen(
        command,
        cwd=folder.root,
        env={**os.environ, "HOME": str(home), "JUPYTER_RUNTIME_DIR": str(home / "runtime")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as server:
        try:
            addresses = (re.search(r"(http://127\S+)/\S*\?token=(\w+)", s) for s in server.stdout)
            yield next(filter(None, addresses)).groups()
        finally:
            server.terminate()


def test_a_mark_typed_in_the_formgrader_reaches_the_export(folder, browser_page, tmp_path):
    paper = Paper().solved().set("written", SCRIPTS).add(SCRIPTS, before="bugs", kind="markdown")
    paper.set("selective", f"def build_triage(*args):\n    raise ValueError({SCRIPTS!r})")
    output = {"output_type": "display_data", "data": {"text/html": SCRIPTS}, "metadata": {}}
    paper["retry-loop"]["outputs"] = [output]
    hand_in(folder, "ada", paper)
    hand_in(folder, "bob", b"<html>")
    grade_class(folder, UNIT)
    hand_in(folder, "cy", Paper().solved(), "renamed.ipynb")
    with folder.gradebook() as gradebook:
        ada, bob = (gradebook.find_submission_notebook(UNIT, UNIT, s).id for s in ("ada", "bob"))

    page = browser_page
    page.route(re.compile(r"^(?!http://127\.0\.0\.1|file:)"), lambda route: route.abort())
    with formgrader(folder, tmp_path) as (address, token):
        page.goto(f"{address}/login")
        page.fill("#password_input", token)
        page.click("#login_submit")
        page.goto(f"{address}/formgrader/submissions/{bob}/")
        assert "is a web page" in page.inner_text("body")

        page.goto(f"{address}/formgrader/submissions/{ada}/", wait_until="networkidle")
        assert SCRIPTS in page.locator(".nbgrader_cell pre").last.inner_text()
        assert page.evaluate("window.attacked") is None
        assert not page.locator("#notebook img, #notebook a[href^=javascript]").count()
        for box, text in (("input#written", "2"), ("#written-comment", "Name a remedy.")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.fill(box, text)
                page.locator(box).blur()

        page.goto(f"{address}/formgrader/manage_submissions/{UNIT}")
        page.locator("tr", has_text="cy").locator(".autograde a").click()
        expect(page.locator("#success-modal")).to_contain_text("renamed.ipynb", timeout=180_000)

    run([*NBGRADER, "export"], folder.root)
    with (folder.root / "grades.csv").open(encoding="utf-8") as file:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert (scores["ada"], scores["cy"]) == (6, 5)

    grade_class(folder, UNIT)
    page.goto((folder.feedback("ada", UNIT) / f"{UNIT}.html").as_uri())
    assert "6 / 8" in page.inner_text(".total") and "Name a remedy." in page.inner_text("body")
    assert page.evaluate("window.attacked") is None
