"""What 14-circuit-breakers says the libraries do, and the numbers in its prose."""

import re
from itertools import pairwise
from types import SimpleNamespace

import pytest

from autograder.lab import faults, simulate
from tests.units.exercises import read_master


@pytest.fixture(scope="module")
def lesson():
    cells = {cell.id: cell.source for cell in read_master("14-circuit-breakers").cells}
    names = {"__name__": "__main__"}
    for cell in (
        "setup",
        "shared-names",
        "service",
        "benched",
        "with-memory",
        "lock-held",
        "shared",
    ):
        exec(cells[cell], names)
    exec(re.search(r"```python\n(.*?)```", cells["recap"], re.S)[1], names)
    return SimpleNamespace(**names)


def latencies(run):
    return [caller.latency for caller in run.result]


@pytest.mark.parametrize("fault", [500, 503, 529, faults.drop(), faults.hang()])
def test_every_sign_of_an_unwell_provider_is_an_outage_error(lesson, fault):
    for model in (lesson.primary, lesson.backup):
        run = simulate(model.invoke, "Hi", openai=fault, anthropic=fault)
        assert isinstance(run.error, lesson.OUTAGE)


def test_a_bad_request_is_not_an_outage_error(lesson):
    error = simulate(lesson.primary.invoke, "Hi", openai=400).error
    assert isinstance(error, lesson.ModelInvalidRequestError)
    assert not isinstance(error, lesson.OUTAGE)


def test_with_fallbacks_remembers_nothing(lesson):
    run = lesson.traffic(lesson.plain_fallback, faults.hang(), calls=5, every=15)
    assert latencies(run) == [11] * 5


def test_with_a_memory_only_the_first_caller_pays(lesson):
    run = lesson.traffic(lesson.with_memory, faults.hang(), calls=5, every=15)
    assert latencies(run) == [11, 1, 1, 1, 1]


def test_a_fallback_must_be_told_to_handle_a_refusal(lesson):
    def build():
        guarded = lesson.benched(lesson.primary, 60)
        return guarded.with_fallbacks([lesson.backup], exceptions_to_handle=lesson.OUTAGE)

    assert lesson.outcomes(lesson.traffic(build, 503, calls=2, every=5))[1] == "refused"


def test_one_blip_sends_all_twelve_calls_to_the_backup(lesson):
    assert len(lesson.traffic(lesson.with_memory, [503], calls=12, every=5).to("anthropic")) == 12


def test_without_a_single_probe_ten_callers_wait_and_the_cooldown_stretches(lesson):
    run = lesson.traffic(lambda: lesson.with_memory(20), faults.hang(), calls=60, every=1)
    sent = [call.start for call in run.to("openai")]
    first_failure = run.to("openai")[0].end
    assert len(sent) == 20
    assert [b - a for a, b in pairwise(sent)].count(1) == 18
    assert sent[10] > first_failure + 20


def test_a_lock_around_the_request_queues_the_callers(lesson):
    run = lesson.traffic(lesson.behind_a_lock, "Hello", calls=5, every=0)
    assert sorted(latencies(run)) == [1, 2, 3, 4, 5]


def test_the_production_lines_stop_calling_a_dead_primary(lesson):
    run = lesson.traffic(lesson.build_model, faults.hang(), calls=7, every=12)
    assert latencies(run) == [11] * 5 + [1, 1]
