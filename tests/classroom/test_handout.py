import re
import shutil
import sys
import zipfile

import nbformat
import pytest

from autograder import content
from autograder.authoring.leaks import without_markers
from autograder.classroom import folder as class_folder
from autograder.language import LANGUAGES, LOCALES, catalogue
from tests.classroom.school import UNIT, course, grade_quickly, read_csv, run, save, worked

SECRET = re.compile(r"### BEGIN (?:SOLUTION|HIDDEN TESTS)\n(.*?)### END", re.S)


def handed_out(folder, *arguments):
    course(folder, "handout", *arguments)
    with zipfile.ZipFile(folder.root / "outbox" / "handout.zip") as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def squeezed(text):
    """Without layout, quotes or escapes, so that a copy is found in JSON, code or a catalogue."""
    return re.sub(r"\\n|[\s\\\"',]", "", text)


@pytest.mark.parametrize("language", LANGUAGES[-1:])  # a translated handout holds English too
def test_no_byte_of_the_whole_course_gives_anything_away(language, tmp_path):
    folder = class_folder.create(tmp_path / "class")
    files = handed_out(folder, "--lang", language)
    everything = squeezed("".join(data.decode() for data in files.values()))

    secrets = re.findall(r"seed\s*=\s*\"(\w+)\"", (folder.root / "class.toml").read_text("utf-8"))
    assert secrets
    for unit, path in folder.masters().items():
        secrets.append(folder.seed_for(unit))
        translations = LOCALES / language / f"{unit}.po"
        spoken = catalogue(translations) if translations.exists() else {}
        for cell in nbformat.read(path, 4).cells:
            for region in SECRET.findall(cell.source + "\n" + spoken.get(cell.source, "")):
                secrets += [region] if len(region.strip()) > 30 else []
                if cell.cell_type == "markdown":
                    secrets += [line for line in region.splitlines() if len(line) > 60]
                secrets += re.findall(r"@check\n(def \w+\()", region)
    assert len(secrets) > 10 * len(folder.masters())
    assert [secret for secret in secrets if squeezed(secret) in everything] == []
    assert (
        squeezed("def call_with_retry(call: Callable[[], str],") in everything
    )  # the search works
    assert {name.rpartition("/")[2] for name in files if name.endswith(".po")} <= {"messages.po"}
    edition = content.self_study_folder(language).relative_to(content.ROOT) / f"{UNIT}.ipynb"
    assert (
        nbformat.reads(files[edition.as_posix()].decode(), 4).metadata.course.language == language
    )


def test_the_handout_follows_the_classs_own_master_and_links_units_side_by_side(folder):
    master = folder.masters()[UNIT]
    master.write_bytes(master.read_bytes().replace(b"## Recap", b"## Before Friday"))
    save(master.with_name("solutions.txt"), "private")
    files = handed_out(folder)
    notebook = files[f"notebooks/{UNIT}.ipynb"].decode()
    assert "Before Friday" in notebook and "](02-fallbacks.ipynb)" in notebook
    assert b"private" not in files.values() and b"MIT" in files["LICENSE"]
    assert handed_out(folder) == files


def test_a_student_installs_it_solves_a_unit_and_is_graded(folder, tmp_path):
    course(folder, "handout")
    shutil.unpack_archive(folder.root / "outbox" / "handout.zip", tmp_path / "home")
    (home,) = (tmp_path / "home").iterdir()
    run(["uv", "venv", "--python", sys.executable], home)
    run(["uv", "pip", "install", "--python", ".venv", "-r", "requirements.txt"], home)
    (program,) = home.glob(".venv/*/course*")
    commands = re.findall(r"(?m)^  (\w+)  ", run([program, "--help"], home))
    assert commands == ["check", "serve", "start"]
    # JupyterLab itself is tested with the learner's commands.
    no_jupyterlab = "import autograder.workspace as w; w.open_jupyterlab = lambda *a, **k: None"
    start = f"{no_jupyterlab}; from autograder.__main__ import main; main(['start'])"
    run([program.with_name("python"), "-c", start], home)

    mine = home / "my-course" / f"{UNIT}.ipynb"
    run([program, "check", "my-course"], home, code=1)
    notebook = nbformat.read(mine, 4)
    (answer,) = (cell for cell in notebook.cells if cell.id == "from-config")
    (solved,) = (c for c in nbformat.read(folder.masters()[UNIT], 4).cells if c.id == answer.id)
    answer.source = without_markers(solved.source)
    nbformat.write(notebook, mine)
    run([program, "check", "my-course"], home)

    shutil.rmtree(home / ".venv")
    shutil.make_archive(tmp_path / "in" / "ann", "zip", home)  # as some students do
    course(folder, "collect", UNIT, tmp_path / "in")
    grade_quickly(folder)
    course(folder, "export")
    assert read_csv(folder.root / "outbox" / "grades.csv")[1][5:8] == ["3", "6", "final"]


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader's exchange needs Unix")
def test_nbgraders_own_exchange_carries_the_work_and_its_time(folder, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    exchange.mkdir()
    home.mkdir()
    options = [f"--Exchange.root={exchange}", f"--Exchange.cache={tmp_path / 'cache'}"]
    options.append(f"--course={folder.course_id}")
    run(["nbgrader", "generate_assignment", UNIT], folder.root)
    run(["nbgrader", "release_assignment", UNIT, *options], folder.root)
    run(["nbgrader", "fetch_assignment", UNIT, *options], home)
    fetched = home / UNIT / f"{UNIT}.ipynb"
    assert "retries + 1" not in fetched.read_text(encoding="utf-8")
    save(fetched, worked())
    run(["nbgrader", "submit", UNIT, *options], home)
    run(["nbgrader", "collect", UNIT, *options], folder.root)

    course(folder, "due", UNIT, "2001-01-01T00:00Z", "--per-day", "10")
    grade_quickly(folder)
    course(folder, "export")
    (row,) = read_csv(folder.root / "outbox" / "grades.csv")[1:]
    assert (row[5], row[7], row[9]) == ("0", "final", "3")
