"""One multiple-choice question, with a reason for every option. Quizzes carry no marks."""

import re
from dataclasses import dataclass
from html import escape
from string import ascii_uppercase
from typing import Any

from IPython.display import display

from autograder.language import _
from autograder.learning.styles import panel

WIDGET = "application/vnd.jupyter.widget-view+json"
# A button's label is cut to one line unless told otherwise.
_STYLE = """<style>
.quiz-option.jupyter-button {
  height: auto; width: auto; white-space: normal; text-align: left;
  line-height: 1.5; padding: 6px 12px;
}
.quiz-option.jupyter-button:focus-visible { outline: 2px solid var(--jp-brand-color1); }
.quiz-text .widget-html-content { line-height: 1.5; font-size: var(--jp-content-font-size1); }
</style>"""


@dataclass(frozen=True)
class Option:
    text: str
    reason: str
    is_right: bool

    @property
    def label(self) -> str:
        return _("Right.") if self.is_right else _("Not quite.")


def right(text: str, reason: str) -> Option:
    return Option(text, reason, True)


def wrong(text: str, reason: str) -> Option:
    return Option(text, reason, False)


def quiz(question: str, *options: Option) -> None:
    """Show buttons, or where widgets do not render, the options with their reasons folded."""
    if len(options) < 2 or sum(option.is_right for option in options) != 1:
        raise ValueError("A quiz needs exactly one right option and at least one wrong one.")
    lettered = dict(zip(ascii_uppercase, options, strict=False))
    bundle = {
        WIDGET: _widget(question, lettered)._repr_mimebundle_()[WIDGET],
        "text/html": _folded(question, lettered),
        "text/plain": _plain(question, lettered),
    }
    display(bundle, raw=True)


def _html(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text, quote=False))


def _reply(option: Option) -> str:
    return f"<strong>{option.label}</strong> {_html(option.reason)}"


def _widget(question: str, options: dict[str, Option]) -> Any:
    import ipywidgets

    heading = ipywidgets.HTML(f"{_STYLE}<strong>{_html(question)}</strong>")
    reply = ipywidgets.HTML()
    buttons: list[Any] = []
    for letter, option in options.items():

        def choose(chosen: Any, letter: str = letter, option: Option = option) -> None:
            for button in buttons:
                button.style.font_weight = "bold" if button is chosen else "normal"
            html = f'<span role="status">{letter}: {_reply(option)}</span>'
            reply.value = panel(html, "good" if option.is_right else "bad")

        buttons.append(ipywidgets.Button(description=f"{letter}. {option.text.replace('`', '')}"))
        buttons[-1].add_class("quiz-option").on_click(choose)
    children = [heading.add_class("quiz-text"), *buttons, reply.add_class("quiz-text")]
    return ipywidgets.VBox(children, layout={"max_width": "48em"})


def _folded(question: str, options: dict[str, Option]) -> str:
    return f"<p><strong>{_html(question)}</strong></p>" + "".join(
        f"\n<details><summary>{letter}. {_html(option.text)}</summary>"
        f"<p>{_reply(option)}</p></details>"
        for letter, option in options.items()
    )


def _plain(question: str, options: dict[str, Option]) -> str:
    choices = [f"  {letter}. {option.text}" for letter, option in options.items()]
    reasons = [f"  {letter}: {option.label} {option.reason}" for letter, option in options.items()]
    return "\n".join([question, *choices, "", _("Answers:"), *reasons])
