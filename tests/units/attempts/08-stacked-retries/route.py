# %% right: two loops
from time import sleep


def build_route(plan):
    def ask(prompt):
        for model, attempts in plan:
            for attempt in range(attempts):
                if attempt:
                    sleep(0.5)
                try:
                    return model.invoke(prompt)
                except ModelAuthenticationError as error:
                    last = error
                    break
                except (ModelAPIError, ModelConnectionError) as error:
                    last = error
        raise last

    return RunnableLambda(ask)


# %% right: recursion and a predicate | seeds: 8
def build_route(plan):
    (model, attempts), *rest = plan
    errors = (ModelAPIError, ModelConnectionError)
    model = model.with_retry(
        retry_if_exception_type=lambda error: isinstance(error, errors), stop_after_attempt=attempts
    )
    if not rest:
        return model
    handled = errors + (ModelAuthenticationError,)
    return model.with_fallbacks([build_route(rest)], exceptions_to_handle=handled)


# %% wrong: retries outside | fails: in-order | says: inside the fallback
def build_route(plan):
    first, *rest = [model for model, _ in plan]
    return first.with_fallbacks(rest).with_retry(stop_after_attempt=max(n for _, n in plan))


# %% wrong: no filter on the retries | fails: which-errors | says: earns no retry
def build_route(plan):
    first, *rest = [model.with_retry(stop_after_attempt=n) for model, n in plan]
    return first.with_fallbacks(rest)


# %% wrong: no filter on the fallback | fails: which-errors | says: needs a filter too | seeds: 8
def build_route(plan):
    errors = (ModelAPIError, ModelConnectionError)
    first, *rest = [
        model.with_retry(retry_if_exception_type=errors, stop_after_attempt=n) for model, n in plan
    ]
    return first.with_fallbacks(rest)


# %% wrong: one filter for both | fails: which-errors | says: rejected key moves on
def build_route(plan):
    errors = (ModelAPIError, ModelConnectionError)
    first, *rest = [
        model.with_retry(retry_if_exception_type=errors, stop_after_attempt=n) for model, n in plan
    ]
    return first.with_fallbacks(rest, exceptions_to_handle=errors)


# %% wrong: hard-codes the visible plan | fails: all-down | says: its own attempts
def build_route(plan):
    return plan[0][0].with_retry(stop_after_attempt=2).with_fallbacks([plan[1][0].with_retry()])


# %% right: from the classroom edition alone | seeds: 8
def build_route(plan):
    def call(prompt):
        for model, attempts in plan:
            for attempt in range(attempts):
                if attempt:
                    time.sleep(0.1 * attempt)
                try:
                    return model.invoke(prompt)
                except ModelAuthenticationError as error:
                    last = error
                    break
                except (ModelAPIError, ModelConnectionError) as error:
                    last = error
        raise last

    return RunnableLambda(call)


# %% wrong: waits only between models | fails: all-down | says: first retry | seeds: 5
def build_route(plan):
    def ask(prompt):
        for model, attempts in plan:
            for _ in range(attempts):
                try:
                    return model.invoke(prompt)
                except (ModelAPIError, ModelConnectionError) as error:
                    last = error
                except ModelAuthenticationError as error:
                    last = error
                    break
            time.sleep(1)
        raise last

    return RunnableLambda(ask)


# %% wrong: goes by the flag | fails: which-errors | says: covers a 429 | seeds: 5
def build_route(plan):
    first, *others = [
        model.with_retry(
            retry_if_exception_type=lambda error: getattr(error, "is_retryable", False),
            stop_after_attempt=attempts,
        )
        for model, attempts in plan
    ]
    handled = (ModelAPIError, ModelConnectionError, ModelAuthenticationError)
    return first.with_fallbacks(others, exceptions_to_handle=handled)
