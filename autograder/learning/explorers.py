"""Sliders that run a simulation again whenever they move."""

import sys
from collections.abc import Callable
from typing import Any

from IPython.display import display
from IPython.utils.capture import capture_output

from autograder.lab.run import describe_error
from autograder.language import _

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
        values = {name: control.value for name, control in controls.items()}
        output.outputs = _outputs_of(lambda: experiment(**values))

    for control in controls.values():
        control.observe(refresh, "value")
    refresh()
    advice = _("Run this cell in JupyterLab to get its controls.")
    bundle = ipywidgets.VBox([*controls.values(), output])._repr_mimebundle_()
    display({**bundle, "text/html": advice, "text/plain": advice}, raw=True)


def _outputs_of(work: Callable[[], Any]) -> list[dict[str, Any]]:
    # Not `with output:`, whose messages back to the kernel can stall a run under nbgrader.
    with capture_output() as captured:
        try:
            if (result := work()) is not None:
                display(result)
        except Exception as error:
            print(describe_error(error), file=sys.stderr)
    streams = {"stdout": captured.stdout, "stderr": captured.stderr}
    return [
        *(
            {"output_type": "stream", "name": n, "text": text}
            for n, text in streams.items()
            if text
        ),
        *(
            {"output_type": "display_data", "data": shown.data, "metadata": shown.metadata}
            for shown in captured.outputs
        ),
    ]
