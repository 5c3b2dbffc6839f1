from click.testing import CliRunner

from autograder.cli import main
from tests.grading.work import Paper


def test_a_file_name_cannot_send_commands_to_the_instructors_terminal(folder, monkeypatch):
    handed_in = folder.submitted("asha", "01-retry")
    handed_in.mkdir(parents=True)
    (handed_in / "work\x1b[2J.ipynb").write_bytes(Paper().solved().bytes())
    monkeypatch.chdir(folder.root)
    result = CliRunner().invoke(main, ["grade", "01-retry"], color=True)
    assert "work?[2J.ipynb" in result.output and "\x1b" not in result.output
