# %% right: a loop in a lambda
def with_retries(model, retries):
    def invoke(prompt):
        for _ in range(retries):
            try:
                return model.invoke(prompt)
            except Exception:
                time.sleep(1)
        return model.invoke(prompt)

    return RunnableLambda(invoke)


# %% right: filters errors and leaves zero retries unwrapped
def with_retries(model, retries):
    if not retries:
        return model
    return model.with_retry(
        stop_after_attempt=1 + retries,
        retry_if_exception_type=(ModelAPIError, ModelConnectionError),
    )


# %% wrong: takes retries for attempts | fails: two-retries | says: three attempts
def with_retries(model, retries):
    return model.with_retry(stop_after_attempt=retries)


# %% wrong: ignores the setting | fails: count | says: first call plus
def with_retries(model, retries):
    return model.with_retry()


# %% wrong: does not wait | fails: waits | says: does not wait at all
def with_retries(model, retries):
    return model.with_retry(stop_after_attempt=retries + 1, wait_exponential_jitter=False)


# %% wrong: drops the new runnable | fails: two-retries | says: Requests: 1
def with_retries(model, retries):
    model.with_retry(stop_after_attempt=retries + 1)
    return model


# %% right: from the classroom edition alone
def with_retries(model, retries):
    if not retries:
        return model

    def ask(prompt, left=retries):
        try:
            return model.invoke(prompt)
        except (ModelAPIError, ModelConnectionError):
            if left == 0:
                raise
        time.sleep(1)
        return ask(prompt, left - 1)

    return RunnableLambda(ask)
