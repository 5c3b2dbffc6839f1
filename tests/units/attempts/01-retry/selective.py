# %% right: wraps the whole chain
def build_triage(model, parse):
    return (model | StrOutputParser() | RunnableLambda(parse)).with_retry(
        retry_if_exception_type=(ModelConnectionError, ModelAPIError), stop_after_attempt=4
    )


# %% right: a loop that prints
def build_triage(model, parse):
    def triage(ticket):
        for left in (3, 2, 1, 0):
            try:
                return parse(model.invoke(ticket).content)
            except (ModelAPIError, ModelConnectionError):
                if not left:
                    raise
                print("retrying", flush=True)
                time.sleep(1.5)

    return RunnableLambda(triage)


# %% wrong: no filter on the chain | fails: no-retry | says: a bug is retried too
def build_triage(model, parse):
    return (model | StrOutputParser() | parse).with_retry(stop_after_attempt=4)


# %% wrong: no filter on the model | fails: no-retry | says: stays rejected
def build_triage(model, parse):
    return model.with_retry(stop_after_attempt=4) | StrOutputParser() | parse


# %% wrong: forgets lost connections | fails: limit | says: both error classes
def build_triage(model, parse):
    steady = model.with_retry(retry_if_exception_type=(ModelAPIError,), stop_after_attempt=4)
    return steady | StrOutputParser() | parse


# %% wrong: gives the parser a message | fails: recovers | says: AttributeError
def build_triage(model, parse):
    errors = (ModelAPIError, ModelConnectionError)
    return model.with_retry(retry_if_exception_type=errors, stop_after_attempt=4) | parse


# %% right: from the classroom edition alone
def build_triage(model, parse):
    def triage(ticket):
        for pause in (1, 5, 30, None):
            try:
                reply = model.invoke([("human", ticket)])
            except (ModelAPIError, ModelConnectionError):
                if pause is None:
                    raise
                time.sleep(pause)
            else:
                return parse(reply.text)

    return RunnableLambda(triage)
