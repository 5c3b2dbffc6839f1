"""The words that fault scripts are written in: `[503, faults.hang(), "Paris"]`."""

from autograder.lab.scripts import always, by_model, by_prompt, capacity, outage, rate_limit
from autograder.lab.steps import (
    answer,
    cut,
    drip,
    drop,
    end_early,
    error,
    hang,
    lost_ack,
    stall,
    stream_error,
    truncated,
)

__all__ = [
    "always",
    "answer",
    "by_model",
    "by_prompt",
    "capacity",
    "cut",
    "drip",
    "drop",
    "end_early",
    "error",
    "hang",
    "lost_ack",
    "outage",
    "rate_limit",
    "stall",
    "stream_error",
    "truncated",
]
