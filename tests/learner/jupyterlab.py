"""Starts the course as a learner does, and drives JupyterLab in the browser."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect
from tenacity import retry, stop_after_delay, wait_fixed

COURSE = [sys.executable, "-m", "autograder"]
PATIENCE = 120_000  # ms: a busy machine must not fail a test
expect.set_options(timeout=PATIENCE)


@retry(stop=stop_after_delay(PATIENCE / 1000), wait=wait_fixed(0.1), reraise=True)
def _wait_for_port(port):
    socket.create_connection(("127.0.0.1", port)).close()


@contextmanager
def started(home, *options, course=COURSE):
    """Run `course start` in a home of its own, and give the address that it prints."""
    settings = {"HOME": str(home), "JUPYTER_RUNTIME_DIR": str(Path(home, ".runtime"))}
    with subprocess.Popen(
        [*course, "start", "--no-browser", "--port=0", *options],
        cwd=home,
        env={**os.environ, **settings},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as server:
        try:
            said = []
            for line in server.stdout:
                said.append(line)
                if address := re.search(r"http://127\.0\.0\.1:(\d+)/\S*token=\w+", line):
                    break
            assert address, "".join(said)
            _wait_for_port(int(address[1]))
            yield address[0]
        finally:
            server.terminate()


class Notebook:
    """The notebook in front."""

    def __init__(self, page, unit):
        self.page = page
        self.tab = page.locator("#jp-main-dock-panel .lm-TabBar-tab.lm-mod-current", has_text=unit)
        self.tab.wait_for()
        self.panel = page.locator(f'[id="{self.tab.get_attribute("data-id")}"]')
        # The status bar is shared, and may still speak of the notebook that was in front before.
        expect(self.panel.locator(".jp-Toolbar-kernelName")).to_contain_text("ipykernel")
        expect(page.locator("#jp-main-statusbar")).to_contain_text(f"{unit}.ipynb")
        self.wait_until_idle()

    def wait_until_idle(self):
        expect(self.page.locator("#jp-main-statusbar")).to_contain_text("(ipykernel) | Idle")
        expect(self.panel.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)

    def menu(self, title, item):
        self.page.get_by_role("menuitem", name=title, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def run_all(self):
        self.menu("Run", "Run All Cells")
        expect(self.panel.locator(".jp-InputPrompt", has_text="[1]")).to_have_count(1)
        self.wait_until_idle()

    def cell(self, text):
        return self.panel.locator(".jp-Cell", has_text=text).first

    def type_into(self, cell, code):
        cell.locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)
        self.page.keyboard.press("ControlOrMeta+Enter")

    def run(self, cell):
        cell.locator(".jp-InputPrompt").first.click()
        self.page.keyboard.press("ControlOrMeta+Enter")

    def save(self):
        with self.page.expect_response(
            lambda response: response.request.method == "PUT" and "/api/contents/" in response.url
        ):
            self.page.keyboard.press("ControlOrMeta+s")

    def wait_for_file(self, path):
        for _ in range(PATIENCE // 100):
            if path.exists():
                return
            self.page.wait_for_timeout(100)
        raise TimeoutError(path)
