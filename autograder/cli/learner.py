"""Commands for learners."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.errors import CourseError
from autograder.language import LANGUAGES

if TYPE_CHECKING:
    from autograder.lab.calls import Call

_PORT = click.IntRange(0, 65535)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="my-course")
@click.option("--lang", type=click.Choice(LANGUAGES), default="en", show_default=True)
@click.option("--port", type=_PORT, help="By default, the first free one from 8888.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def start(folder: Path, lang: str, port: int | None, no_browser: bool) -> None:
    """Open the course in JupyterLab.

    Notebooks that FOLDER (by default, my-course) lacks are copied there. None is overwritten.
    """
    from autograder import workspace

    folder = workspace.folder_for(lang, folder)
    added = workspace.add_missing_notebooks(folder, lang)
    click.echo(f"Your notebooks are in {folder.resolve()} ({len(added)} new). Ctrl-C stops this.")
    workspace.open_jupyterlab(folder, port, browser=not no_browser)


@click.command()
@click.option("--openai", metavar="SCRIPT", help="""A fault script: "[503, hang(), 'Paris']".""")
@click.option("--anthropic", metavar="SCRIPT", help="The same, for Anthropic's API.")
@click.option("--port", type=_PORT, default=8765, show_default=True, help="0 picks a free one.")
def serve(port: int, **scripts: str | None) -> None:
    """Run the simulated provider on loopback, for your own programs."""
    from autograder.lab.script_text import parse_script
    from autograder.lab.server import ProviderServer

    def report(call: "Call") -> None:
        click.echo(f"{call.start:8.1f} s  {call.target}  {call.model!r}  {call.outcome}")

    rules = {name: parse_script(text) for name, text in scripts.items() if text is not None}
    try:
        server = ProviderServer(port, rules, report)
    except OSError as error:
        raise CourseError(f"Cannot listen on port {port}: {error.strerror}. Try --port.") from error
    for name, base in (("openai", f"{server.url}/v1"), ("anthropic", server.url)):
        script = rules[name].description if name in rules else "healthy"
        click.echo(f"{name}: base_url={base} ({script})")
    click.echo("Any API key will do. Ctrl-C stops this.")
    with server:
        server.serve_forever()


COMMANDS: list[click.Command] = [start, serve]
