"""The look of verdicts and quiz replies. Text keeps the theme's colour, light or dark."""

from typing import Literal

Tone = Literal["good", "bad", "neutral"]
_COLOURS = {"good": "46, 139, 87", "bad": "205, 70, 30", "neutral": "128, 128, 128"}


def panel(html: str, tone: Tone) -> str:
    colour = _COLOURS[tone]
    style = (
        f"border-left: 4px solid rgb({colour}); background-color: rgba({colour}, 0.1); "
        "padding: 6px 12px; line-height: 1.5; overflow-wrap: anywhere"
    )
    return f'<div style="{style}">{html}</div>'
