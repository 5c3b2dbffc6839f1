import pytest

from autograder.learning import quiz, right, wrong


def test_a_quiz_reads_without_widgets_and_keeps_markup_as_text(monkeypatch):
    shown = []
    monkeypatch.setattr("autograder.learning.quizzes.display", lambda b, **_: shown.append(b))
    quiz("Is `a<b`?", wrong("No", "It <is>."), right("Yes", "Because."))
    assert shown[0]["text/plain"].splitlines() == [
        "Is `a<b`?",
        "  A. No",
        "  B. Yes",
        "",
        "Answers:",
        "  A: Not quite. It <is>.",
        "  B: Right. Because.",
    ]
    assert "<code>a&lt;b</code>" in shown[0]["text/html"] and "<is>" not in shown[0]["text/html"]


@pytest.mark.parametrize("kinds", [(wrong, wrong), (right, right), (right,)])
def test_a_quiz_needs_one_right_option_among_several(kinds):
    with pytest.raises(ValueError, match="exactly one right"):
        quiz("?", *(kind("Option", "Reason") for kind in kinds))
