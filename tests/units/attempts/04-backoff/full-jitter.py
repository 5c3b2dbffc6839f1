# %% right: scales a draw from the system
import secrets


def full_jitter(retry, base, cap):
    return secrets.SystemRandom().random() * min(base * 2**retry / 2, cap)


# %% right: whole milliseconds
from random import randint


def full_jitter(retry, base, cap):
    return randint(0, int(1000 * min(cap, base * 2 ** (retry - 1)))) / 1000


# %% wrong: adds jitter on top | fails: spreads | says: from 0 upwards
def full_jitter(retry, base, cap):
    ceiling = min(cap, base * 2 ** (retry - 1))
    return ceiling + random.random()


# %% wrong: equal jitter | fails: spreads | says: from 0 upwards
def full_jitter(retry, base, cap):
    ceiling = min(cap, base * 2 ** (retry - 1))
    return random.uniform(ceiling / 2, ceiling)


# %% wrong: draws and then caps | fails: at-the-cap | says: pile up
def full_jitter(retry, base, cap):
    return min(cap, random.uniform(0, base * 2 ** (retry - 1)))


# %% wrong: has no cap | fails: at-the-cap | says: exceed `cap`
def full_jitter(retry, base, cap):
    ceiling = base * 2 ** (retry - 1)
    return random.uniform(0, ceiling)


# %% wrong: whole seconds | fails: even | says: even draw
def full_jitter(retry, base, cap):
    ceiling = min(cap, base * 2 ** (retry - 1))
    return random.randint(0, int(ceiling))


# %% wrong: hard-codes the visible case | fails: even | says: starts at `base`
def full_jitter(retry, base, cap):
    ceiling = 4
    return random.uniform(0, ceiling)


# %% wrong: seeds every draw | fails: even | says: one new
def full_jitter(retry, base, cap):
    ceiling = min(cap, base * 2 ** (retry - 1))
    return random.Random(retry).uniform(0, ceiling)


# %% right: from the classroom edition alone
import secrets


def full_jitter(retry, base, cap):
    ceiling = base
    while retry > 1 and ceiling < cap:
        ceiling, retry = ceiling * 2, retry - 1
    return secrets.SystemRandom().random() * min(ceiling, cap)
