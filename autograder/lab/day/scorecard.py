"""Several assistants' days side by side, against the targets."""

from collections.abc import Mapping
from html import escape

from IPython.display import display

from autograder.lab.day.measures import Measures
from autograder.lab.day.shift import Day
from autograder.language import _


def scorecard(days: Mapping[str, Day], targets: Mapping[str, float], *, plot: bool = True) -> None:
    """Show a table of each day's measures with every miss marked, and a chart of the same."""
    results = {name: day.measures for name, day in days.items()}
    rows = _rows(results, targets)
    display({"text/plain": _as_text(rows), "text/html": _as_html(rows)}, raw=True)
    if plot:
        from autograder.lab.day.plots import draw_measures
        from autograder.lab.timeline import show_figure

        show_figure(draw_measures(results, targets), _("The scorecard above, as bar charts."))


def _rows(results: Mapping[str, Measures], targets: Mapping[str, float]) -> list[list[str]]:
    headings = [_("Success"), _("p99 latency"), _("Cost"), _("Load"), _("Duplicates")]
    rows = [["", *headings], [_("Target"), *Measures(**targets).written().values()]]
    for name, measures in results.items():
        missed = measures.missed(targets)
        cells = [
            _("{value} (missed)").format(value=value) if key in missed else value
            for key, value in measures.written().items()
        ]
        rows.append([name, *cells])
    return rows


def _as_text(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _as_html(rows: list[list[str]]) -> str:
    def cell(text: str, is_heading: bool) -> str:
        tag = "th" if is_heading else "td"
        return f'<{tag} style="text-align: left">{escape(text)}</{tag}>'

    lines = (
        "".join(cell(text, 0 in (down, across)) for across, text in enumerate(row))
        for down, row in enumerate(rows)
    )
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
