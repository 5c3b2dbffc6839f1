"""A real Dask scheduler and two workers, on loopback."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from distributed import Client, Scheduler, SpecCluster

from autograder.classroom import cluster
from autograder.classroom.grades import standings
from tests.classroom.school import ANSWERS, UNIT, course, run, save, worked


@pytest.fixture
def scheduler():
    options = {"host": "127.0.0.1", "port": 0, "dashboard": False}
    options["dashboard_address"] = "127.0.0.1:0"
    with SpecCluster(scheduler={"cls": Scheduler, "options": options}) as running:
        yield running.scheduler_address


@pytest.fixture
def workers(scheduler, tmp_path):
    """Each in an empty folder, and with no nanny to bring it back."""
    with ExitStack() as stack:
        started = {}
        for name in ("one", "two"):
            (tmp_path / name).mkdir()
            command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler]
            command += ["--name", name, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            started[name] = stack.enter_context(subprocess.Popen(command, cwd=tmp_path / name))
            stack.callback(started[name].kill)
        yield started


def test_a_worker_killed_midway_loses_no_score(folder, scheduler, workers, tmp_path):
    answers = {f"student{n:02}": list(ANSWERS)[n % 3] for n in range(30)}
    download = {f"{id}.ipynb": worked(answer, f"I am {id}.") for id, answer in answers.items()}
    course(folder, "collect", UNIT, save(tmp_path / "in.zip", download))

    def victim(dask_scheduler):
        """A worker with jobs in hand, once some job has finished."""
        done = sum(
            prefix.state_counts["memory"] for prefix in dask_scheduler.task_prefixes.values()
        )
        busy = (w.name for w in dask_scheduler.workers.values() if len(w.processing) > 1)
        return next(busy, None) if done else None

    with Client(scheduler, set_as_default=False) as client, ThreadPoolExecutor() as background:
        client.wait_for_workers(2, timeout=300)
        command = ["course", "grade", UNIT, "--cluster", scheduler]
        grading = background.submit(run, command, folder.root)
        while not (name := client.run_on_scheduler(victim)):
            assert not grading.done(), grading.result()
            time.sleep(0.05)
        workers[name].kill()
        grading.result()

    scores = {id: standing.score for id, standing in standings(folder, UNIT).items()}
    assert scores == {id: ANSWERS[answer][1] for id, answer in answers.items()}


def test_a_scheduler_that_is_not_there_or_has_no_workers_is_named(folder, scheduler, monkeypatch):
    folder.submitted("ann", UNIT).mkdir(parents=True)
    save(folder.submitted("ann", UNIT) / "work.ipynb", worked())
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert "No Dask scheduler" in course(folder, "grade", UNIT, "--cluster", address, code=2)
    assert scheduler in course(folder, "grade", UNIT, "--cluster", scheduler, code=2)
