"""A newcomer's first quarter of an hour, in real Chromium."""

from playwright.sync_api import expect

from tests.learner.jupyterlab import Notebook, started

ANSWER = "def with_retries(model, n): return model.with_retry(stop_after_attempt=n + {})"


def test_from_the_welcome_page_through_a_unit_and_back(tmp_path, browser_page):
    page = browser_page
    with started(tmp_path) as address:
        without_token = page.request.get(address.split("/lab")[0] + "/api/contents")
        assert without_token.status == 403

        page.goto(address)
        welcome = Notebook(page, "00-welcome")
        welcome.run_all()
        welcome.cell("Next:").get_by_role("link", name="1. Retry").first.click()

        unit = Notebook(page, "01-retry")
        unit.run_all()
        expect(unit.cell("def recovers_from_two_failures")).to_contain_text("Not attempted")
        expect(unit.panel.locator('[data-mime-type$="jupyter.stderr"]')).to_have_count(0)

        quiz = unit.cell("What comes back?")
        quiz.get_by_role("button", name="after a short pause").click()
        expect(quiz).to_contain_text("Not quite. That takes a second request")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(quiz).to_contain_text("Right. One call makes one request")

        explorer = unit.cell("def ride_out")
        expect(explorer).to_contain_text("Requests: 3.")
        explorer.get_by_role("slider").first.press("ArrowLeft")
        expect(explorer).to_contain_text("Requests: 2.")

        test = unit.cell("def two_retries_survive_two_failures")
        unit.type_into(unit.cell("def with_retries"), ANSWER.format(0))
        unit.run(test)
        expect(test).to_contain_text("Likely cause: Two retries are three attempts.")
        expect(test.locator(".jp-RenderedImage img")).to_be_visible()
        unit.type_into(unit.cell("def with_retries"), ANSWER.format(1))
        unit.run(test)
        expect(test).to_contain_text("Passed")

        unit.save()
        page.get_by_role("tab", name="00-welcome").click()
        welcome.run(welcome.cell("show_progress()"))
        expect(welcome.panel.get_by_role("row", name="3 of 10 tests")).to_contain_text("1. Retry")

        page.get_by_role("tab", name="01-retry").click()
        unit.menu("Kernel", "Shut Down Kernel")
        page.goto(address.replace("00-welcome", "01-retry"))
        reopened = Notebook(page, "01-retry")
        expect(reopened.cell("What comes back?").locator("summary")).to_have_count(3)


def test_an_interrupted_check_leaves_the_notebook_working(tmp_path, browser_page):
    with started(tmp_path) as address:
        browser_page.goto(address.replace("00-welcome", "01-retry"))
        unit = Notebook(browser_page, "01-retry")
        unit.run(unit.cell("import json"))
        test = unit.cell("def two_retries_survive_two_failures")
        endless = (
            "def with_retries(model, n):\n    open('spinning', 'w').close()\n    while True: pass"
        )
        unit.type_into(unit.cell("def with_retries"), endless)
        unit.run(test)
        unit.wait_for_file(tmp_path / "my-course/spinning")
        unit.menu("Kernel", "Interrupt Kernel")
        expect(test).to_contain_text("KeyboardInterrupt")

        unit.type_into(unit.cell("def with_retries"), ANSWER.format(1))
        unit.run(test)
        expect(test).to_contain_text("Passed")
