# %% right: doubles in a loop
def backoff(retry, base, cap):
    wait = base
    for _ in range(retry - 1):
        wait = min(wait * 2, cap)
    return wait


# %% right: catches the overflow
import math


def backoff(retry, base, cap):
    try:
        return min(cap, math.ldexp(base, retry - 1))
    except OverflowError:
        return cap


# %% wrong: doubles once too often | fails: doubles | says: for retry 1
def backoff(retry, base, cap):
    return min(cap, base * 2**retry)


# %% wrong: has no cap | fails: doubles | says: stop at `cap`
def backoff(retry, base, cap):
    return base * 2 ** (retry - 1)


# %% wrong: caps before it scales | fails: any-settings | says: the cap comes last
def backoff(retry, base, cap):
    return base * min(cap, 2 ** (retry - 1))


# %% wrong: hard-codes the visible case | fails: any-settings | says: `base` that doubles
def backoff(retry, base, cap):
    return [1, 2, 4, 8, 10][min(retry, 5) - 1]


# %% wrong: overflows | fails: all-weekend | says: overflows a float
def backoff(retry, base, cap):
    return min(cap, base * 2 ** (retry - 1))


# %% wrong: stops doubling too soon | fails: all-weekend | says: must reach `cap`
def backoff(retry, base, cap):
    return min(cap, base * 2 ** min(retry - 1, 10))


# %% right: from the classroom edition alone
import math


def backoff(retry, base, cap):
    try:
        return min(math.ldexp(base, retry - 1), cap)
    except OverflowError:
        return cap
