# %% right: one function with a loop
def build_reply(look_up, model, send):
    def retried(step, value, errors):
        for left in (2, 1, 0):
            try:
                return step(value)
            except errors:
                if not left:
                    raise
                time.sleep(1)

    def reply(order):
        status = retried(look_up, order, ConnectionError)
        return send(retried(model.invoke, status, (ModelAPIError, ModelConnectionError)).content)

    return RunnableLambda(reply)


# %% right: tenacity around the lookup
import tenacity


def build_reply(look_up, model, send):
    patient = tenacity.retry(
        retry=tenacity.retry_if_exception_type(ConnectionError),
        stop=tenacity.stop_after_attempt(3),
        wait=tenacity.wait_fixed(2),
        reraise=True,
    )
    errors = (ModelConnectionError, ModelAPIError)
    text = (model | StrOutputParser()).with_retry(retry_if_exception_type=errors)
    return patient(look_up) | text | send


# %% wrong: retries the whole chain | fails: no-retry | says: outside every retry
def build_reply(look_up, model, send):
    errors = (ConnectionError, ModelAPIError, ModelConnectionError)
    return (look_up | model | StrOutputParser() | send).with_retry(retry_if_exception_type=errors)


# %% wrong: one retry for both safe steps | fails: own-attempts | says: a retry of its own
def build_reply(look_up, model, send):
    errors = (ConnectionError, ModelAPIError, ModelConnectionError)
    return (look_up | model).with_retry(retry_if_exception_type=errors) | StrOutputParser() | send


# %% wrong: no filters | fails: no-retry | says: only on its named error
def build_reply(look_up, model, send):
    return RunnableLambda(look_up).with_retry() | model.with_retry() | StrOutputParser() | send


# %% wrong: sends the message object | fails: recovers | says: must be strings
def build_reply(look_up, model, send):
    return RunnableLambda(look_up).with_retry() | model.with_retry() | send


# %% wrong: hard-codes the visible case | fails: own-attempts | says: a retry of its own
def build_reply(look_up, model, send):
    return RunnableLambda(lambda order: send("It is on its way."))


# %% right: from the classroom edition alone | seeds: 5
def build_reply(look_up, model, send):
    def retried(step, value, errors):
        for _ in range(2):
            try:
                return step(value)
            except errors:
                time.sleep(1)
        return step(value)

    def reply(order):
        status = retried(look_up, order, ConnectionError)
        return send(retried(model.invoke, status, (ModelAPIError, ModelConnectionError)).text)

    return RunnableLambda(reply)


# %% wrong: four attempts for the lookup | fails: own-attempts | says: The lookup gets 3 | seeds: 5
def build_reply(look_up, model, send):
    status = RunnableLambda(look_up).with_retry(
        retry_if_exception_type=(ConnectionError,), stop_after_attempt=4
    )
    reply = model.with_retry(retry_if_exception_type=(ModelAPIError, ModelConnectionError))
    return status | reply | StrOutputParser() | send
