# %% right: comprehensions
def draft_all(chain, tickets):
    results = chain.batch([*tickets.values()], return_exceptions=True)
    pairs = list(zip(tickets, results))
    replies = {key: result for key, result in pairs if isinstance(result, str)}
    return replies, {key: result for key, result in pairs if key not in replies}


# %% right: a thread pool
from concurrent.futures import ThreadPoolExecutor


def draft_all(chain, tickets):
    with ThreadPoolExecutor(2) as pool:
        futures = {key: pool.submit(chain.invoke, text) for key, text in tickets.items()}
    failures = {key: f.exception() for key, f in futures.items() if f.exception()}
    return {key: f.result() for key, f in futures.items() if key not in failures}, failures


# %% wrong: lets batch raise | fails: one-failure | says: makes `batch` raise
def draft_all(chain, tickets):
    results = chain.batch([*tickets.values()])
    pairs = list(zip(tickets, results))
    replies = {key: result for key, result in pairs if isinstance(result, str)}
    return replies, {key: result for key, result in pairs if key not in replies}


# %% wrong: filters before pairing | fails: one-failure | says: its own result
def draft_all(chain, tickets):
    results = chain.batch([*tickets.values()], return_exceptions=True)
    pairs = list(zip(tickets, [r for r in results if isinstance(r, str)]))
    replies = {key: result for key, result in pairs if isinstance(result, str)}
    return replies, {key: result for key, result in pairs if key not in replies}


# %% wrong: knows only server errors | fails: mixed | says: Any exception
def draft_all(chain, tickets):
    results = chain.batch([*tickets.values()], return_exceptions=True)
    pairs = list(zip(tickets, results))
    replies = {key: result for key, result in pairs if not isinstance(result, ModelAPIError)}
    return replies, {key: result for key, result in pairs if key not in replies}


# %% wrong: drops an empty reply | fails: mixed | says: even an empty one | seeds: 5
def draft_all(chain, tickets):
    results = chain.batch([*tickets.values()], return_exceptions=True)
    pairs = list(zip(tickets, results))
    replies = {key: result for key, result in pairs if result and isinstance(result, str)}
    return replies, {key: result for key, result in pairs if key not in replies}


# %% wrong: keeps the error's text | fails: mixed | says: not its text | seeds: 5
def draft_all(chain, tickets):
    results = chain.batch([*tickets.values()], return_exceptions=True)
    pairs = list(zip(tickets, results))
    replies = {key: result for key, result in pairs if isinstance(result, str)}
    return replies, {key: str(result) for key, result in pairs if key not in replies}


# %% wrong: hard-codes the failed id | fails: mixed | says: Replies
def draft_all(chain, tickets):
    results = chain.batch([*tickets.values()], return_exceptions=True)
    pairs = list(zip(tickets, results))
    replies = {key: result for key, result in pairs if key != "T2"}
    return replies, {key: result for key, result in pairs if key not in replies}


# %% wrong: one at a time | fails: once | says: overlap | seeds: 5
def draft_all(chain, tickets):
    results = chain.batch([*tickets.values()], {"max_concurrency": 1}, return_exceptions=True)
    pairs = list(zip(tickets, results))
    replies = {key: result for key, result in pairs if isinstance(result, str)}
    return replies, {key: result for key, result in pairs if key not in replies}


# %% wrong: retries | fails: once | says: no retry
def draft_all(chain, tickets):
    results = chain.with_retry().batch([*tickets.values()], return_exceptions=True)
    pairs = list(zip(tickets, results))
    replies = {key: result for key, result in pairs if isinstance(result, str)}
    return replies, {key: result for key, result in pairs if key not in replies}


# %% right: from the classroom edition alone
def draft_all(chain, tickets):
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(3) as pool:
        futures = {key: pool.submit(chain.invoke, text) for key, text in tickets.items()}
    replies = {key: each.result() for key, each in futures.items() if not each.exception()}
    return replies, {key: each.exception() for key, each in futures.items() if each.exception()}


# %% wrong: knows only the model's errors | fails: mixed | says: later step | seeds: 5
def draft_all(chain, tickets):
    results = dict(zip(tickets, chain.batch(list(tickets.values()), return_exceptions=True)))
    known = (ModelAPIError, ModelConnectionError, ModelInvalidRequestError)
    failures = {key: value for key, value in results.items() if isinstance(value, known)}
    return {key: value for key, value in results.items() if key not in failures}, failures
