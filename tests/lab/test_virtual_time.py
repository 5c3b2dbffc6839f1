import asyncio
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from time import perf_counter, sleep

import pytest
import tenacity
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.runnables import RunnableLambda

from autograder.lab import call_service, concurrently, simulate, simulation


def in_notebook(source):
    names = {"__name__": "__main__"}
    exec(source, names)
    return names


@pytest.mark.parametrize(
    "clock",
    [
        lambda: time.time(),
        lambda: time.monotonic(),
        lambda: perf_counter(),
        lambda: time.monotonic_ns() / 1e9,
        lambda: datetime.now(UTC).timestamp(),
    ],
)
def test_every_clock_sees_a_sleep(clock):
    def measure():
        before = clock()
        sleep(3600)
        return clock() - before

    assert simulate(measure).result == pytest.approx(3600)


def test_sleep_imported_before_the_lab_is_virtual():
    program = (
        "from time import sleep\nfrom autograder.lab import simulate\n"
        "print(simulate(lambda: sleep(9999)).elapsed)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "9999.0"


def test_code_outside_a_simulation_keeps_real_time():
    before = time.monotonic()
    simulate(sleep, 50_000)
    assert time.monotonic() - before < 50_000


def test_tenacity_waits_and_stops_in_virtual_time():
    @tenacity.retry(wait=tenacity.wait_fixed(10), stop=tenacity.stop_after_delay(35))
    def always_fails():
        raise ValueError

    assert simulate(always_fails).elapsed == 40


def test_asyncio_timeout_fires():
    async def wait():
        async with asyncio.timeout(5):
            await asyncio.sleep(100)

    for run in (simulate(wait), simulate(lambda: asyncio.run(wait()))):
        assert (type(run.error), run.elapsed) == (TimeoutError, 5)


def test_a_quick_thread_never_loses_to_a_timeout():
    async def wait():
        return await asyncio.wait_for(asyncio.to_thread(sum, range(1_000_000)), 30)

    run = simulate(wait)
    assert (run.error, run.elapsed) == (None, 0)


def test_a_pool_made_in_a_cell_times_out_in_every_simulation():
    pool = in_notebook("import concurrent.futures as f\npool = f.ThreadPoolExecutor(1)")["pool"]
    for _ in range(2):
        run = simulate(lambda: pool.submit(sleep, 60).result(timeout=2))
        assert (type(run.error), run.elapsed) == (TimeoutError, 2)


def test_leaving_a_pool_waits_for_the_job_that_timed_out():
    def wait():
        with ThreadPoolExecutor() as pool:
            pool.submit(sleep, 60).result(timeout=2)

    assert simulate(wait).elapsed == 60


def test_waits_in_a_batch_overlap_whatever_the_number_of_cores():
    assert simulate(RunnableLambda(lambda n: sleep(n)).batch, [5] * 20).elapsed == 5


def test_a_lock_made_in_a_cell_can_be_held_through_a_sleep():
    names = in_notebook(
        "import threading, time\nlock = threading.Lock()\n"
        "def work(n):\n    with lock:\n        time.sleep(2)"
    )
    assert simulate(concurrently, names["work"], range(3)).elapsed == 6


@pytest.mark.parametrize("kind", ["Queue", "SimpleQueue"])
def test_queues_and_timers_wait_in_virtual_time(kind):
    def wait():
        box = getattr(queue, kind)()
        threading.Timer(7, box.put, ["done"]).start()
        return box.get(timeout=8)

    run = simulate(wait)
    assert (run.result, run.elapsed) == ("done", 7)


def test_join_with_a_timeout_leaves_the_thread_alive():
    def wait():
        thread = threading.Thread(target=sleep, args=(9,))
        thread.start()
        thread.join(4)
        return thread.is_alive()

    run = simulate(wait)
    assert (run.result, run.elapsed) == (True, 4)


def test_a_busy_wait_lets_time_pass():
    names = in_notebook(
        "import time\ndef wait():\n    end = time.time() + 3\n    while time.time() < end: pass"
    )
    assert simulate(names["wait"]).elapsed == pytest.approx(3, abs=0.02)


def test_work_left_running_still_finishes():
    async def give_up():
        await asyncio.wait_for(asyncio.to_thread(call_service, "slow"), 0.5)

    run = simulate(give_up)
    assert (run.elapsed, run.calls[0].outcome, run.calls[0].end) == (0.5, "ok", 1)


@pytest.mark.parametrize("body", ["call_service('x')", "time.sleep(1000)", "time.sleep(0.0001)"])
def test_a_runaway_loop_ends_through_a_bare_except(body):
    names = in_notebook(
        "import time\nfrom autograder.lab import call_service\n"
        f"def loop():\n    while True:\n        try: {body}\n        except: pass"
    )
    run = simulate(names["loop"])
    assert run.stopped and run.simulated


def test_an_async_runaway_loop_ends_through_a_bare_except():
    names = in_notebook(
        "from autograder.lab import acall_service\nasync def loop():\n"
        "    while True:\n        try: await acall_service('x')\n        except: pass"
    )
    assert "100 requests" in simulate(names["loop"]).stopped


def test_swallowing_the_stop_is_not_a_result():
    def swallow():
        try:
            threading.Event().wait()
        except BaseException:
            return "fine"

    run = simulate(swallow)
    assert run.result is None and "nothing would ever end" in run.stopped


def test_a_loop_that_never_waits_is_interrupted(monkeypatch):
    monkeypatch.setattr(simulation, "PATIENCE", 0.25)
    run = simulate(in_notebook("def spin():\n    while True: pass")["spin"])
    assert not run.simulated and "never ends" in run.stopped


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("signal.signal", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)),
        ("subprocess", lambda: subprocess.run([sys.executable, "-c", ""])),
        ("os.system", lambda: os.system("exit")),
    ],
)
def test_what_cannot_be_simulated_says_so(name, work):
    run = simulate(work)
    assert not run.simulated and f"cannot simulate {name}" in run.stopped


def test_a_socket_cannot_be_simulated():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        run = simulate(socket.create_connection, listener.getsockname())
    assert not run.simulated and "socket" in run.stopped


def test_waiting_on_a_thread_from_outside_says_so():
    names = in_notebook(
        "import threading\ndone = threading.Event()\n"
        "thread = threading.Thread(target=done.wait)\nthread.start()"
    )
    run = simulate(names["done"].wait, 5)
    names["done"].set()
    names["thread"].join()
    assert not run.simulated and "started before" in run.stopped


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.floats(0, 100), max_size=4), min_size=1, max_size=8))
def test_concurrent_sleeps_overlap_and_repeat(plans):
    def trace():
        order = []

        def follow(number):
            for seconds in plans[number]:
                sleep(seconds)
                order.append(number)

        concurrently(follow, range(len(plans)))
        return order

    first, second = simulate(trace), simulate(trace)
    assert first.elapsed == pytest.approx(max(map(sum, plans)), abs=0.002)
    assert first.result == second.result
