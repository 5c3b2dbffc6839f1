from tests.classroom.school import UNIT, course, grade_quickly, save, worked

TRICK = "<img src=x onerror=document.title='run'>"


def test_the_page_shows_what_to_reteach_and_who_needs_attention(folder, tmp_path, browser_page):
    work = {
        "a": worked(),
        "b": worked("no waits"),
        "c": worked("no waits", "Not yet marked."),
        "d": worked("blank"),
        "e": b"<html>",
    }
    roster = [["id", "name"], *([id, f"{TRICK} {id}"] for id in [*work, "f"])]
    course(folder, "roster", save(tmp_path / "roster.csv", roster))
    download = save(tmp_path / "in.zip", {f"{id}/{UNIT}.ipynb": data for id, data in work.items()})
    course(folder, "collect", UNIT, download)
    grade_quickly(folder)
    course(folder, "report", UNIT)

    requests = []
    browser_page.on("request", lambda request: requests.append(request.url))
    browser_page.goto(address := (folder.root / "outbox" / "report.html").as_uri())

    def texts(selector):
        return browser_page.locator(selector).all_inner_texts()

    assert requests == [address]
    assert texts(".bands b") == ["1", "0", "0", "2", "0", "1", "0", "0", "0", "0"]
    assert texts(".tests td:nth-child(3)") == ["3 of 4 (75%)", "3 of 4 (75%)", "1 of 4 (25%)"]
    students, hint, section = texts(".misconceptions td")
    assert (students, section) == ("2", "The same with with_retry")
    assert "does not wait at all" in hint
    for part, id in (
        (".attention td:first-child", "e"),
        (".unmarked li", "c"),
        (".missing li", "f"),
    ):
        assert texts(part) == [f"{id}, {TRICK} ({id})"]
    assert not texts("img")
    browser_page.set_viewport_size({"width": 400, "height": 800})
    assert browser_page.evaluate("document.documentElement.scrollWidth") <= 400


def test_a_report_needs_collected_work(folder):
    assert "course collect" in course(folder, "report", code=2)
