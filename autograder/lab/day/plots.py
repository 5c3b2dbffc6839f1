"""Draws a day, and a scorecard. Shape and hatching carry the meaning, as well as colour."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from autograder.lab.calls import Call
from autograder.lab.day.measures import Measures, Outcome
from autograder.lab.day.plan import LENGTH, Plan
from autograder.lab.timeline import BAD, FAILED_LOOK, GOOD, INK, OK_LOOK, draw_requests, new_figure

_BIN = 10  # seconds
_FASTEST, _SLOWEST = 0.1, 1000.0  # latencies outside these are drawn at the edge


def draw_day(plan: Plan, outcomes: Sequence[Outcome], requests: Sequence[Call]) -> Figure:
    providers = [
        name for name in ("openai", "anthropic") if any(r.target == name for r in requests)
    ]
    height = 2.9 + 1.0 * len(providers)
    figure = Figure(figsize=(7.6, height))
    # Fixed margins: a layout engine would take longer than the day does.
    layout = {"left": 0.11, "right": 0.97, "bottom": 0.5 / height, "top": 1 - 0.6 / height}
    panels = figure.subplots(
        1 + len(providers),
        sharex=True,
        squeeze=False,
        height_ratios=[2] + [1] * len(providers),
        gridspec_kw=layout,
    )[:, 0]
    _latencies(panels[0], outcomes)
    for axes, name in zip(panels[1:], providers, strict=True):
        draw_requests(axes, [r for r in requests if r.target == name], _BIN, LENGTH)
        axes.set_ylabel(f"{name}\nrequests\nper {_BIN} s", size=9)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=9)
        for incident in plan.incidents:
            axes.axvspan(incident.start, incident.end, color="#e8e8e8", zorder=0)
    above = panels[0].get_xaxis_transform()
    for incident in plan.incidents:
        middle = (incident.start + incident.end) / 2
        panels[0].text(middle, 1.03, incident.name, transform=above, ha="center", size=9)
    keys = {
        label: handle
        for axes in panels
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        keys.values(), keys, loc="upper center", ncols=5, frameon=False, fontsize=9, columnspacing=1
    )
    panels[-1].set(xlabel="seconds into the day", xlim=(0, LENGTH))
    return figure


def _latencies(axes: Axes, outcomes: Sequence[Outcome]) -> None:
    groups = [
        ("answered", ".", GOOD, [o for o in outcomes if o.answered]),
        ("not answered", "x", BAD, [o for o in outcomes if not o.answered]),
        ("emailed twice", "s", INK, [o for o in outcomes if o.emails > 1]),
    ]
    for label, marker, colour, group in groups:
        arrivals = [outcome.arrival for outcome in group]
        latencies = [min(max(outcome.latency, _FASTEST), _SLOWEST) for outcome in group]
        fill = "full" if marker == "." else "none"
        axes.plot(arrivals, latencies, marker, color=colour, label=label, ms=5, fillstyle=fill)
    axes.set(yscale="log", ylim=(_FASTEST / 1.5, _SLOWEST * 1.5))
    axes.set_yticks([0.1, 1, 10, 100, 1000], ["0.1", "1", "10", "100", "1000"])
    axes.minorticks_off()
    axes.set_ylabel("seconds for\neach ticket", size=9)


def draw_measures(results: Mapping[str, Measures], targets: Mapping[str, float]) -> Figure:
    """A panel for each measure and a bar for each assistant. A dashed line marks the target."""
    figure, panels = new_figure(0.9 + 0.42 * len(results), columns=len(targets))
    for axes, (key, target) in zip(panels, targets.items(), strict=True):
        values = [asdict(m)[key] for m in results.values()]
        reach = max(filter(math.isfinite, [target, *values])) or 1
        for row, (value, measures) in enumerate(zip(values, results.values(), strict=True)):
            look = FAILED_LOOK if key in measures.missed(targets) else OK_LOOK
            axes.barh(row, min(value, reach * 1.1), height=0.6, **look)
        axes.axvline(target, color=INK, linestyle="--", linewidth=1)
        axes.set(xlim=(-0.03 * reach, reach * 1.1), ylim=(len(results) - 0.4, -0.6))
        axes.set_title(key, size=10)
        axes.set_yticks(range(len(results)), list(results) if axes is panels[0] else [])
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.tick_params(labelsize=9)
    figure.supxlabel("dashed line: the target; hatched bar: missed", size=9)
    return figure
