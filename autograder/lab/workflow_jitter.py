"""Makes the jittered waits of a LlamaIndex workflow follow the simulation's seed.

The library seeds them from the run's id, which comes from `secrets`. The id itself has to stay
unique, since the library refuses that of any earlier run that is still in memory.
"""

import random
from typing import Any

from wrapt import register_post_import_hook

from autograder.lab.virtual.scheduler import current


def install() -> None:
    # A hook, since the library is slow to import and an answer may be the first to import it.
    register_post_import_hook(_seed_the_waits, "workflows.runtime.control_loop.runner")


def _seed_the_waits(runner: Any) -> None:
    decide = runner._decide_retry_delay

    def decide_repeatably(*args: Any, run_id: str | None, **details: Any) -> Any:
        # A new draw for each wait, so that runs which fail together still spread out.
        return decide(*args, run_id=str(random.random()) if current() else run_id, **details)

    runner._decide_retry_delay = decide_repeatably
