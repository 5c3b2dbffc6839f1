"""Carries grading jobs to a Dask cluster. A job holds all it needs, so no disk is shared."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib.metadata import version

from autograder.errors import CourseError

CONNECT_SECONDS = 30


@contextmanager
def executor(address: str) -> Iterator[Executor]:
    """An executor on the scheduler at `address`. The jobs of a lost worker go to the others."""
    try:
        from distributed import Client
    except ImportError as error:
        raise CourseError(
            "--cluster needs Dask. Install the course's extra `cluster`, or `distributed`."
        ) from error
    if not address.strip():  # Dask would start a cluster of its own
        raise CourseError("--cluster needs the scheduler's address, like tcp://10.0.0.5:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CourseError(f"No Dask scheduler answers at {address} ({error}).") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError as error:
            raise CourseError(f"The scheduler at {address} has no workers.") from error
        _require_same_code(client.run(_installed, on_error="return"))
        yield client.get_executor(pure=False)


def _installed() -> dict[str, str]:
    """The versions that decide a score."""
    packages = ("retry-course", "langchain-core", "llama-index-core", "openai", "anthropic")
    return {package: version(package) for package in packages}


def _require_same_code(workers: dict[str, object]) -> None:
    for worker, installed in workers.items():
        if installed != _installed():
            raise CourseError(
                f"The worker {worker} could give other scores: it has {installed!r}, and this "
                f"machine has {_installed()}. Install the same requirements.txt on both."
            )
