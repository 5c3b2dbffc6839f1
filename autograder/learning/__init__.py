"""What a learner touches in a cell: checks, quizzes and explorers."""

from autograder.language import set_language
from autograder.learning import expect
from autograder.learning.checks import check
from autograder.learning.explorers import choice, explore, slider
from autograder.learning.quizzes import quiz, right, wrong

__all__ = [
    "check",
    "choice",
    "expect",
    "explore",
    "quiz",
    "right",
    "set_language",
    "slider",
    "wrong",
]
