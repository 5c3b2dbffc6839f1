from datetime import timedelta

import pytest

from autograder.classroom import archive
from tests.classroom.school import (
    UNIT,
    ZONE,
    Blackboard,
    Canvas,
    Moodle,
    Student,
    course,
    save,
    snapshot,
    zipped,
)

NAME = f"{UNIT}.ipynb"
ROSTER = "id,name,email\nann,Ann Lee,ann@example.edu\nbob,Bob Ray,bob@example.edu\n"


@pytest.fixture
def collect(folder, tmp_path):
    def run(files, *options, code=0):
        download = save(tmp_path / "download.zip", files)
        return course(folder, "collect", UNIT, download, *options, code=code)

    return run


def held(folder, top="submitted"):
    """What each student has there, without receipts."""
    return {
        path.relative_to(folder.root / top).as_posix().replace(f"/{UNIT}/", "/"): path.read_bytes()
        for path in (folder.root / top).rglob("[!.]*")
        if path.is_file()
    }


def ann(*attempts):
    student = Student(1, "Ann", "Lee")
    for n, work in enumerate(attempts):
        student.hands_in({NAME: work}, timedelta(hours=n))
    return student


@pytest.mark.parametrize(
    "paths",
    [
        (f"ann/{NAME}", f"bob/{NAME}"),
        (f"all/week 1/ann/{UNIT}/{NAME}", f"all/week 1/bob/{UNIT}/{NAME}"),
        ("ANN.ipynb", f"{UNIT}_bob (1).ipynb"),
        ("Lee, Ann/x.ipynb", "bob@example.edu.ipynb"),
        (f"ann\\{NAME}", f"bob\\{NAME}"),
    ],
)
def test_plain_files_go_by_id_name_or_email(paths, folder, collect, tmp_path):
    course(folder, "roster", save(tmp_path / "roster.csv", ROSTER))
    assert "carries no times" in collect(dict(zip(paths, [b"A", b"B"], strict=True)))
    assert {path[:3]: data for path, data in held(folder).items()} == {"ann": b"A", "bob": b"B"}


def test_a_folder_is_read_like_a_zip_and_its_links_are_not_followed(folder, tmp_path):
    for student in ("ann", "bob"):
        (tmp_path / "in" / student).mkdir(parents=True)
    save(tmp_path / "in" / "ann" / NAME, "A")
    (tmp_path / "in" / "bob" / NAME).symlink_to(folder.masters()[UNIT])
    assert "is a link" in course(folder, "collect", UNIT, tmp_path / "in")
    assert set(held(folder)) == {f"ann/{NAME}", "bob/not-collected.txt"}


def test_one_emailed_file_goes_to_the_student_named(folder, tmp_path):
    course(folder, "roster", save(tmp_path / "roster.csv", ROSTER))
    course(folder, "collect", UNIT, save(tmp_path / "Untitled.ipynb", "B"), "--student", "Bob Ray")
    assert held(folder) == {"bob/Untitled.ipynb": b"B"}


@pytest.mark.parametrize("lms", [Canvas(), Blackboard()], ids=lambda lms: lms.name)
@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 0)])
def test_the_latest_attempt_counts_in_whatever_order_downloads_come(lms, order, folder, collect):
    first, both = lms.download([ann(b"first")]), lms.download([ann(b"first", b"second")])
    downloads = [first, {name: data for name, data in both.items() if name not in first}]
    for n in order:
        collect(downloads[n])
    assert list(held(folder).values()) == [b"second"]
    assert list(held(folder, "earlier").values()) == [b"first"]


def test_an_old_plain_download_does_not_displace_the_newer_work(folder, collect):
    collect({"ann.ipynb": b"first"})
    assert "1 resubmitted" in collect({"ann.ipynb": b"second"})
    assert "a later attempt is already here" in collect({"ann.ipynb": b"first"})
    assert held(folder) == {"ann/ann.ipynb": b"second"}


def test_a_file_that_the_instructor_mended_survives_collecting_again(folder, collect):
    collect({"ann.ipynb": b"broken"})
    save(folder.submitted("ann", UNIT) / "ann.ipynb", "mended")
    collect({"ann.ipynb": b"broken"})
    assert held(folder) == {"ann/ann.ipynb": b"mended"}


def test_times_wait_for_a_zone_and_a_wrong_zone_can_be_put_right(folder, collect):
    download = Blackboard().download([ann(b"A")])
    assert "--timezone" in collect(download)
    assert [path.rpartition("/")[2] for path in held(folder)] == [NAME]
    collect(download, "--timezone", "America/New_York")
    collect(download, "--timezone", ZONE)
    assert b"2027-03-01 18:29:00.000000 UTC" in held(folder).values()
    assert not held(folder, "earlier")


def test_moodle_times_come_only_from_a_worksheet_that_fits(folder, collect, tmp_path):
    def times():
        return [data for path, data in held(folder).items() if path.endswith("timestamp.txt")]

    worksheet = ["--worksheet", save(tmp_path / "w.csv", Moodle().sheet([ann(b"A")]))]
    other = save(tmp_path / "other.csv", Moodle().sheet([Student(7, "Ann", "Lee")]))
    download = Moodle().download([ann(b"A")])
    assert "another assignment" in collect(download, "--worksheet", other, code=2)
    assert "--worksheet" in collect(download) and not times()
    collect(download, *worksheet, "--timezone", ZONE)
    collect(download)
    assert times() == [b"2027-03-01 18:29:00.000000 UTC"]
    for _ in range(2):  # new work with the old worksheet
        assert "download a fresh one" in collect(Moodle().download([ann(b"B")]), *worksheet)
        assert not times()


def test_a_german_worksheet_is_read_by_the_order_of_its_columns(folder, collect, tmp_path):
    worksheet = (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert "
        "werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in301,Ann Lee,ann@example.edu,Abgegeben,,"6,00",Ja,'
        '"Montag, 1. März 2027, 23:59",-'
    )
    options = ["--worksheet", save(tmp_path / "w.csv", worksheet), "--timezone", "Europe/Berlin"]
    collect(Moodle().download([ann(b"A")]), *options)
    assert held(folder)["ann@example.edu/timestamp.txt"].startswith(b"2027-03-01 22:59:00")


def test_namesakes_are_left_unmatched_until_a_worksheet_tells_them_apart(folder, collect, tmp_path):
    twins = [Student(n, "Jane", "Doe").hands_in({NAME: b"%d" % n}) for n in (1, 2)]
    worksheet = save(tmp_path / "w.csv", Moodle().sheet(twins))
    course(folder, "roster", worksheet)
    assert "Add --worksheet" in collect(Moodle().download(twins[1:]))
    assert not held(folder)
    collect(Moodle().download(twins[1:]), "--worksheet", worksheet)
    assert held(folder) == {f"{twins[1].email}/{NAME}": b"2"}


def test_without_a_roster_a_newcomer_never_takes_a_namesakes_place(folder, collect):
    for n in (1, 2):
        collect(Canvas().download([Student(n, "Jane", "Doe").hands_in({NAME: b"%d" % n})]))
    assert held(folder) == {f"5001/{NAME}": b"1", f"5002/{NAME}": b"2"}


def test_a_helper_module_comes_out_of_a_zip_with_its_notebook(folder, collect):
    collect({"ann.zip": zipped({f"a/{NAME}": b"A", "a/helpers.py": b"H", "venv/x.py": b"X"})})
    assert held(folder) == {f"ann/{NAME}": b"A", "ann/helpers.py": b"H"}


def test_utf8_names_are_read_from_a_zip_that_does_not_declare_them(folder, collect):
    collect(zipped({"XXXXXX.ipynb": b"A"}).replace(b"XXXXXX", "王伟".encode()))
    assert held(folder) == {"王伟/王伟.ipynb": b"A"}


@pytest.mark.parametrize("path", ["../out.ipynb", "a/../../out", "/out", "C:\\out", "..\\out"])
def test_a_path_that_leaves_the_folder_refuses_the_download(path, folder, collect):
    before = snapshot(folder.root)
    assert "would land outside" in collect({"ann.ipynb": b"A", path: b"x"}, code=2)
    assert snapshot(folder.root) == before


def test_a_download_past_the_limit_is_refused_before_it_is_unpacked(folder, collect, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    assert "past the limit" in collect({"ann.ipynb": b"A", "bob.ipynb": bytes(1000)}, code=2)
    assert not held(folder)


def test_a_cut_off_download_is_refused(collect):
    assert "damaged" in collect(zipped({"ann.ipynb": b"A"})[:-9], code=2)


def test_one_students_bad_zip_costs_nobody_else(folder, collect):
    deep = zipped({NAME: b"deep"})
    for _ in range(archive.MAX_NESTING):
        deep = zipped({"in.zip": deep})
    said = collect(
        {
            "ann.ipynb": b"A",
            "bomb.zip": zipped({NAME: bytes(archive.MAX_STUDENT_BYTES + 1)}),
            "cut.zip": zipped({NAME: b"cut"})[:-9],
            "deep.zip": deep,
            "out.zip": zipped({f"../../{NAME}": b"out"}),
        }
    )
    for cause in ("100 MiB", "damaged", "inside one another", "would land outside"):
        assert cause in said
    assert [path for path in held(folder) if path.endswith(".ipynb")] == ["ann/ann.ipynb"]
    assert "bomb/bomb.zip" in held(folder)
    assert len(folder.students(UNIT)) == 5


def test_control_characters_in_a_file_name_do_not_reach_the_terminal(folder, collect, tmp_path):
    course(folder, "roster", save(tmp_path / "roster.csv", ROSTER))
    assert "?]0;title?.ipynb" in collect({"\x1b]0;title\x07.ipynb": b"x"})
