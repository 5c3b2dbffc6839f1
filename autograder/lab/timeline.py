"""Draws a run. Every outcome has a label or a hatch, so colour is never the only sign."""

import base64
import io
import math
from collections import Counter
from itertools import pairwise
from typing import Any

from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from autograder.lab.calls import Call
from autograder.lab.run import Run

MAX_ROWS = 24
INK, GOOD, BAD = "#222222", "#1f5f99", "#b3411b"
OK_LOOK: dict[str, Any] = {"facecolor": GOOD, "edgecolor": GOOD}
FAILED_LOOK: dict[str, Any] = {"facecolor": "white", "edgecolor": BAD, "hatch": "////"}
_WIDTH = 7.6


def new_figure(height: float = 2.8, columns: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure in the course's style, with one axes for each column."""
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    panels = list(figure.subplots(1, columns, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def show_figure(figure: Figure, description: str) -> None:
    """Display on white, which reads in either theme, with a description for text-only readers."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100, facecolor="white", metadata={"Software": None})
    bundle = {"image/png": base64.b64encode(image.getvalue()).decode(), "text/plain": description}
    display(bundle, raw=True, metadata={"image/png": {"alt": description}})


def draw(run: Run) -> Figure:
    """A row for each request, or for a long run, requests over time for each service."""
    return _rows(run) if len(run.calls) <= MAX_ROWS else _load(run)


def _span(run: Run) -> float:
    return max(run.elapsed, *(call.end for call in run.calls), 0.1)


def _rows(run: Run) -> Figure:
    # Fixed margins: a layout engine would double the time that a failing check takes.
    height = 0.85 + 0.26 * max(len(run.calls), 1)
    figure = Figure(figsize=(_WIDTH, height))
    labels, span = _row_labels(run.calls), _span(run)
    left = 0.03 + 0.0105 * max(map(len, labels), default=0)
    axes = figure.add_axes((left, 0.5 / height, 0.98 - left, 1 - 0.78 / height))
    for row, (call, wait) in enumerate(zip(run.calls, _waits_before(run.calls), strict=True)):
        width = max(call.duration, span / 150)
        look = OK_LOOK if call.ok else FAILED_LOOK
        axes.barh(row, width, left=call.start, height=0.6, **look)
        note = call.outcome
        if wait >= 0.05:
            axes.plot([call.start - wait, call.start], [row, row], ":", color=INK, linewidth=1)
            note += f" (waited {wait:.1f} s)"
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(call.start + width + span / 80, row, note, va="center", size=9, bbox=backing)
    ending = "stopped" if run.stopped else "returned" if run.error is None else "raised"
    axes.axvline(run.elapsed, color=INK, linestyle="--", linewidth=1)
    label = f"{ending} at {run.elapsed:.1f} s"
    axes.text(run.elapsed, 1.03, label, transform=axes.get_xaxis_transform(), ha="center", size=9)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlim=(0, span * 1.42), ylim=(max(len(labels), 1) - 0.4, -0.6), xlabel="seconds")
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.tick_params(labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _waits_before(calls: list[Call]) -> list[float]:
    """For each request, the time since the one that it follows on from had ended."""
    # The items of a batch overlap and share a caller, so only their prompts tell them apart.
    batch = any(a.client == b.client and b.start < a.end for a, b in pairwise(calls))
    last_end: dict[tuple[int | None, str], float] = {}
    waits = []
    for call in calls:
        thread = (call.client, call.prompt if batch else "")
        waits.append(call.start - last_end.get(thread, call.start))
        last_end[thread] = call.end
    return waits


def _row_labels(calls: list[Call]) -> list[str]:
    models = Counter(target for target, _model in {(call.target, call.model) for call in calls})
    seen: Counter[str] = Counter()
    labels = []
    for call in calls:
        name = call.model if models[call.target] > 1 else call.target
        name = name if call.client is None else f"caller {call.client + 1}: {name}"
        seen[name] += 1
        labels.append(f"{name} #{seen[name]}")
    return labels


def _load(run: Run) -> Figure:
    targets = list(dict.fromkeys(call.target for call in run.calls))
    height = 1.0 + 1.3 * len(targets)
    figure = Figure(figsize=(_WIDTH, height))
    margins = {"left": 0.11, "right": 0.98, "bottom": 0.5 / height, "top": 1 - 0.35 / height}
    panels = figure.subplots(len(targets), sharex=True, squeeze=False, gridspec_kw=margins)[:, 0]
    span = _span(run)
    width = MaxNLocator(70, steps=[1, 2, 5, 10]).tick_values(0, span)[1]
    for axes, target in zip(panels, targets, strict=True):
        draw_requests(axes, run.to(target), width, span)
    panels[0].legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, frameon=False)
    panels[-1].set(xlabel="seconds")
    return figure


def draw_requests(axes: Axes, calls: list[Call], width: float, span: float) -> None:
    """How many of one service's requests succeeded and failed, in each `width` seconds."""
    edges = [n * width for n in range(math.floor(span / width) + 2)]
    bins = Counter((int(call.start / width + 1e-9), call.ok) for call in calls)
    good = [bins[n, True] for n in range(len(edges) - 1)]
    total = [count + bins[n, False] for n, count in enumerate(good)]
    axes.stairs(total, edges, fill=True, label="failed", linewidth=1, **FAILED_LOOK)
    axes.stairs(good, edges, fill=True, label="ok", **OK_LOOK)
    axes.set_ylabel(f"{calls[0].target} requests\nper {width:g} s", size=9)
    axes.set_xlim(0, edges[-1])
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.spines[["top", "right"]].set_visible(False)
