import linecache
import secrets
import uuid

import pytest

from autograder.lab.machines import on_a_new_machine, watching_randomness

IMPORTS = "import functools, hashlib, uuid"


def key_from(*cells):
    names = {"__name__": "__main__"}
    for number, source in enumerate([IMPORTS, *cells]):
        name = f"<machines {number}>"
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        exec(compile(source, name, "exec"), names)
    return names["key"]


@pytest.mark.parametrize(
    "cells",
    [
        ["def key(id): return hashlib.sha256(id.encode()).hexdigest()"],
        ["def digest(id, *, n=8): return id * n", "def key(id): return digest(id)"],
        ["def other(id): return id\nkey = other"],
        ["key = functools.partial(str.upper)"],
        ["once = iter('a')", "prefix = next(once)\ndef key(id): return prefix + id"],
    ],
)
def test_a_stable_result_is_the_same_on_every_machine(cells):
    key = key_from(*cells)
    assert on_a_new_machine(key)("x") == on_a_new_machine(key)("x") == key("x")


@pytest.mark.parametrize(
    "cells",
    [
        ["def key(id): return hash(id)"],
        ["salt = uuid.uuid4()\ndef key(id): return (salt, id)"],
        ["@functools.cache\ndef key(id): return uuid.uuid4()"],
        ["def key(id, kept={}): return kept.setdefault(id, uuid.uuid4())"],
        [
            "kept = {}\ndef recall(id): return kept.setdefault(id, uuid.uuid4())",
            "def key(id): return recall(id)",
        ],
    ],
)
def test_what_a_process_keeps_stays_on_its_machine(cells):
    key = key_from(*cells)
    here, there = on_a_new_machine(key), on_a_new_machine(key)
    assert here("x") == here("x") != there("x")


def test_a_learners_own_trial_does_not_run_again():
    trials = []
    key = key_from("simulate = int", "def key(id): return id\nrun = simulate()")
    key.__globals__["simulate"] = lambda: trials.append("ran")
    on_a_new_machine(key)
    assert trials == []


def test_random_names_are_seen_as_they_are_drawn():
    with watching_randomness() as drawn:
        names = [str(uuid.uuid4()), secrets.token_hex(16)]
    assert all(name[:8] in drawn for name in names)
