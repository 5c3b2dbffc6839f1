"""Sliders that run a simulation again whenever they move."""

from collections.abc import Callable
from typing import Any

from IPython.display import display

_WIDE_LABEL = {
    "style": {"description_width": "initial"},
    "layout": {"width": "95%", "max_width": "36em"},
}


def slider(label: str, low: float, high: float, *, value: float, step: float = 1) -> Any:
    import ipywidgets

    whole = all(isinstance(number, int) for number in (low, high, value, step))
    return (ipywidgets.IntSlider if whole else ipywidgets.FloatSlider)(
        description=label,
        min=low,
        max=high,
        value=value,
        step=step,
        continuous_update=False,
        **_WIDE_LABEL,
    )


def choice(label: str, options: list[Any]) -> Any:
    import ipywidgets

    return ipywidgets.Dropdown(description=label, options=options, **_WIDE_LABEL)


def explore(experiment: Callable[..., Any], **controls: Any) -> None:
    """Show `experiment(**values)` under its controls, and again after each change."""
    import ipywidgets

    output = ipywidgets.Output()

    def refresh(_change: object = None) -> None:
        with output:
            output.clear_output(wait=True)
            result = experiment(**{name: control.value for name, control in controls.items()})
            if result is not None:
                display(result)

    for control in controls.values():
        control.observe(refresh, "value")
    display(ipywidgets.VBox([*controls.values(), output]))
    refresh()
