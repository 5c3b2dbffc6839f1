"""Virtual time. Only threads inside a simulation see it; every other thread keeps real time."""

from autograder.lab.virtual import clocks, event_loop, threads, unsupported


def install() -> None:
    clocks.install()
    threads.install()
    event_loop.install()
    unsupported.install()
