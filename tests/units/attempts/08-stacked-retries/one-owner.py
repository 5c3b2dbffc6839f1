# %% right: with_retry is the owner
def build_model(limit, runs):
    return ChatOpenAI(model="gpt-4o-mini", max_retries=0).with_retry(
        retry_if_exception_type=(ModelAPIError,), stop_after_attempt=int(limit / runs)
    )


# %% right: a loop with full jitter
def build_model(limit, runs):
    model = ChatOpenAI(model="gpt-4o-mini", max_retries=0)

    def ask(prompt):
        for retry in range(limit // runs - 1):
            try:
                return model.invoke(prompt)
            except ModelAPIError:
                time.sleep(random.uniform(0, 2**retry))
        return model.invoke(prompt)

    return RunnableLambda(ask)


# %% wrong: leaves the SDK's retries on | fails: four-each | says: got 12
def build_model(limit, runs):
    return ChatOpenAI(model="gpt-4o-mini").with_retry(stop_after_attempt=limit // runs)


# %% wrong: takes attempts for retries | fails: four-each | says: the first attempt
def build_model(limit, runs):
    return ChatOpenAI(model="gpt-4o-mini", max_retries=limit // runs)


# %% wrong: rounds to the nearest | fails: other-limits | says: round down
def build_model(limit, runs):
    return ChatOpenAI(model="gpt-4o-mini", max_retries=round(limit / runs) - 1)


# %% wrong: hard-codes the visible case | fails: other-limits | says: Share `limit`
def build_model(limit, runs):
    return ChatOpenAI(model="gpt-4o-mini", max_retries=3)


# %% wrong: has no filter | fails: good-retries | says: retries a rejected key | seeds: 8
def build_model(limit, runs):
    model = ChatOpenAI(model="gpt-4o-mini", max_retries=0)
    return model.with_retry(stop_after_attempt=limit // runs)


# %% right: from the classroom edition alone
def build_model(limit, runs):
    model = ChatOpenAI(model="gpt-4o-mini", max_retries=0)

    def call(prompt):
        for left in reversed(range(limit // runs)):
            try:
                return model.invoke(prompt)
            except ModelError as error:
                if isinstance(error, ModelAuthenticationError) or not left:
                    raise
                time.sleep(random.uniform(0.2, 0.4))

    return RunnableLambda(call)


# %% wrong: its first wait is zero | fails: good-retries | says: first retry | seeds: 5
def build_model(limit, runs):
    model = ChatOpenAI(model="gpt-4o-mini", max_retries=0)

    def ask(prompt):
        for attempt in range(limit // runs - 1):
            try:
                return model.invoke(prompt)
            except ModelAPIError:
                time.sleep(attempt)
        return model.invoke(prompt)

    return RunnableLambda(ask)
