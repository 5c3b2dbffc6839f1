# %% right: books turns under a lock
import threading
from langchain_core.runnables import RunnableLambda


def paced_models(names, per_minute):
    lock, next_turn = threading.Lock(), [0.0]

    def take_a_turn(prompt):
        with lock:
            turn = max(next_turn[0], time.monotonic())
            next_turn[0] = turn + 60 / per_minute
        time.sleep(max(0, turn - time.monotonic()))
        return prompt

    return {
        name: (RunnableLambda(take_a_turn) | ChatOpenAI(model=name, max_retries=0)).with_retry(
            retry_if_exception_type=(ModelAPIError, ModelConnectionError)
        )
        for name in names
    }


# %% right: one bound model with a margin and slow polling
def paced_models(names, per_minute):
    limiter = InMemoryRateLimiter(
        requests_per_second=0.95 * per_minute / 60, check_every_n_seconds=0.5, max_bucket_size=1
    )
    model = ChatOpenAI(max_retries=0, rate_limiter=limiter)
    errors = (ModelConnectionError, ModelAPIError)
    return {
        name: model.bind(model=name).with_retry(
            retry_if_exception_type=errors, wait_exponential_jitter=False
        )
        for name in names
    }


# %% wrong: mixes up the units | fails: spaces | says: requests a second
def paced_models(names, per_minute):
    limiter = InMemoryRateLimiter(requests_per_second=per_minute)
    errors = (ModelAPIError, ModelConnectionError)
    models = {}
    for name in names:
        model = ChatOpenAI(model=name, max_retries=0, rate_limiter=limiter)
        models[name] = model.with_retry(retry_if_exception_type=errors)
    return models


# %% wrong: a limiter for each model | fails: shared | says: Share one limiter
def paced_models(names, per_minute):
    errors = (ModelAPIError, ModelConnectionError)
    models = {}
    for name in names:
        model = ChatOpenAI(
            model=name,
            max_retries=0,
            rate_limiter=InMemoryRateLimiter(requests_per_second=per_minute / 60),
        )
        models[name] = model.with_retry(retry_if_exception_type=errors)
    return models


# %% wrong: saves up a burst | fails: shared | says: no more than one token
def paced_models(names, per_minute):
    limiter = InMemoryRateLimiter(requests_per_second=per_minute / 60, max_bucket_size=per_minute)
    errors = (ModelAPIError, ModelConnectionError)
    models = {}
    for name in names:
        model = ChatOpenAI(model=name, max_retries=0, rate_limiter=limiter)
        models[name] = model.with_retry(retry_if_exception_type=errors)
    return models


# %% wrong: splits the allowance | fails: shared | says: whole allowance
def paced_models(names, per_minute):
    limiter = InMemoryRateLimiter(requests_per_second=per_minute / 60 / len(names))
    errors = (ModelAPIError, ModelConnectionError)
    models = {}
    for name in names:
        model = ChatOpenAI(model=name, max_retries=0, rate_limiter=limiter)
        models[name] = model.with_retry(retry_if_exception_type=errors)
    return models


# %% wrong: leaves the SDK's retries on | fails: retries | says: one layer only
def paced_models(names, per_minute):
    limiter = InMemoryRateLimiter(requests_per_second=per_minute / 60)
    errors = (ModelAPIError, ModelConnectionError)
    models = {}
    for name in names:
        model = ChatOpenAI(model=name, rate_limiter=limiter)
        models[name] = model.with_retry(retry_if_exception_type=errors)
    return models


# %% wrong: lets the SDK do the retrying | fails: retries | says: back through the limiter
def paced_models(names, per_minute):
    limiter = InMemoryRateLimiter(requests_per_second=per_minute / 60)
    models = {}
    for name in names:
        model = ChatOpenAI(model=name, max_retries=2, rate_limiter=limiter)
        models[name] = model
    return models


# %% wrong: retries everything | fails: no-retry | says: nothing else
def paced_models(names, per_minute):
    limiter = InMemoryRateLimiter(requests_per_second=per_minute / 60)
    errors = (Exception,)
    models = {}
    for name in names:
        model = ChatOpenAI(model=name, max_retries=0, rate_limiter=limiter)
        models[name] = model.with_retry(retry_if_exception_type=errors)
    return models


# %% wrong: hard-codes the visible case | fails: shared | says: Requests should start at least
def paced_models(names, per_minute):
    limiter = InMemoryRateLimiter(requests_per_second=0.5)
    errors = (ModelAPIError, ModelConnectionError)
    models = {}
    for name in names:
        model = ChatOpenAI(model=name, max_retries=0, rate_limiter=limiter)
        models[name] = model.with_retry(retry_if_exception_type=errors)
    return models


# %% right: from the classroom edition alone
import threading

from langchain_core.runnables import RunnableLambda


def paced_models(names, per_minute):
    lock = threading.Lock()
    next_turn = [time.monotonic()]

    def take_turn():
        with lock:
            now = time.monotonic()
            turn = max(now, next_turn[0])
            next_turn[0] = turn + 60 / per_minute
        time.sleep(turn - now)

    def build(name):
        model = ChatOpenAI(model=name, max_retries=0)

        def invoke(prompt):
            for left in (2, 1, 0):
                take_turn()
                try:
                    return model.invoke(prompt)
                except (ModelAPIError, ModelConnectionError):
                    if not left:
                        raise

        return RunnableLambda(invoke)

    return {name: build(name) for name in names}


# %% wrong: retries a 429 too | fails: no-retry | says: nothing else
def paced_models(names, per_minute):
    limiter = InMemoryRateLimiter(requests_per_second=per_minute / 60)
    return {
        name: ChatOpenAI(model=name, max_retries=0, rate_limiter=limiter).with_retry(
            retry_if_exception_type=(ModelAPIError, ModelConnectionError, ModelRateLimitError),
            stop_after_attempt=3,
        )
        for name in names
    }
