"""A bad day at a support desk: run an assistant through it, measure it, and compare assistants."""

from autograder.lab.day.measures import Measures
from autograder.lab.day.scorecard import scorecard
from autograder.lab.day.shift import Day, run_day

__all__ = ["Day", "Measures", "run_day", "scorecard"]
