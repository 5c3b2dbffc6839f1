# %% right: always sets aside the longest waits
def make_model(budget, attempts):
    timeout = (budget - 3.5) / attempts
    return ChatOpenAI(model="gpt-4o-mini", request_timeout=timeout, max_retries=attempts - 1)


# %% right: a second off each attempt
def make_model(budget, attempts):
    return ChatOpenAI(model="gpt-4o-mini", timeout=budget / attempts - 1, max_retries=attempts - 1)


# %% wrong: no timeout | fails: three-attempts | says: waits for ever
def make_model(budget, attempts):
    return ChatOpenAI(model="gpt-4o-mini", max_retries=attempts - 1)


# %% wrong: forgets the waits | fails: three-attempts | says: come on top
def make_model(budget, attempts):
    return ChatOpenAI(model="gpt-4o-mini", timeout=budget / attempts, max_retries=attempts - 1)


# %% wrong: takes attempts for retries | fails: three-attempts | says: the first call
def make_model(budget, attempts):
    return ChatOpenAI(model="gpt-4o-mini", timeout=(budget - 4) / attempts, max_retries=attempts)


# %% wrong: allows too little for the third wait | fails: other-budgets | says: the longest
def make_model(budget, attempts):
    retries = attempts - 1
    return ChatOpenAI(
        model="gpt-4o-mini", timeout=(budget - retries) / attempts, max_retries=retries
    )


# %% wrong: hard-codes the visible case | fails: slow-reply | says: grow with the budget
def make_model(budget, attempts):
    return ChatOpenAI(model="gpt-4o-mini", timeout=9, max_retries=2)


# %% right: from the classroom edition alone | seeds: 5
def make_model(budget, attempts):
    waits = sum([0.5, 1, 2][: attempts - 1])
    return ChatOpenAI(
        model="gpt-4o-mini", timeout=(budget - waits) / attempts, max_retries=attempts - 1
    )


# %% wrong: sets aside a tenth | fails: other-budgets | says: the longest
def make_model(budget, attempts):
    timeout = 0.9 * budget / attempts
    return ChatOpenAI(model="gpt-4o-mini", timeout=timeout, max_retries=attempts - 1)
