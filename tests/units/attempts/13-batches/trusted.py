# %% right: rounds of its own
def answer_all(chain, inputs, attempts, limit):
    results, pending = [None] * len(inputs), list(range(len(inputs)))
    for attempt in range(attempts):
        if attempt and pending:
            time.sleep(1)
        batch = chain.batch(
            [inputs[n] for n in pending], {"max_concurrency": limit}, return_exceptions=True
        )
        for n, result in zip(pending, batch):
            results[n] = result
        pending = [
            n for n in pending if isinstance(results[n], (ModelAPIError, ModelConnectionError))
        ]
    return results


# %% right: asyncio with a semaphore that is free during waits
import asyncio


def answer_all(chain, inputs, attempts, limit):
    slots = asyncio.Semaphore(limit)

    async def one(text):
        for left in reversed(range(attempts)):
            try:
                async with slots:
                    return await chain.ainvoke(text)
            except (ModelAPIError, ModelConnectionError):
                if not left:
                    raise
                await asyncio.sleep(1)

    async def everything():
        return await asyncio.gather(*map(one, inputs), return_exceptions=True)

    return asyncio.run(everything())


# %% wrong: retries the batch | fails: own-answers | says: mixes them up
def answer_all(chain, inputs, attempts, limit):
    steady = chain.with_retry(
        retry_if_exception_type=(ModelAPIError, ModelConnectionError), stop_after_attempt=attempts
    )
    return steady.batch(inputs, {"max_concurrency": limit}, return_exceptions=True)


# %% wrong: lets batch raise | fails: own-answers | says: in its place
def answer_all(chain, inputs, attempts, limit):
    steady = chain.with_retry(
        retry_if_exception_type=(ModelAPIError, ModelConnectionError), stop_after_attempt=attempts
    )
    return RunnableLambda(steady.invoke).batch(inputs, {"max_concurrency": limit})


# %% wrong: retries any error | fails: each-its-own | says: no others | seeds: 5
def answer_all(chain, inputs, attempts, limit):
    steady = chain.with_retry(retry_if_exception_type=(Exception,), stop_after_attempt=attempts)
    return RunnableLambda(steady.invoke).batch(
        inputs, {"max_concurrency": limit}, return_exceptions=True
    )


# %% wrong: hard-codes the attempts | fails: each-its-own | says: up to `attempts`
def answer_all(chain, inputs, attempts, limit):
    steady = chain.with_retry(
        retry_if_exception_type=(ModelAPIError, ModelConnectionError), stop_after_attempt=3
    )
    return RunnableLambda(steady.invoke).batch(
        inputs, {"max_concurrency": limit}, return_exceptions=True
    )


# %% wrong: has no limit | fails: pace | says: Most requests at once | seeds: 5
def answer_all(chain, inputs, attempts, limit):
    steady = chain.with_retry(
        retry_if_exception_type=(ModelAPIError, ModelConnectionError), stop_after_attempt=attempts
    )
    return RunnableLambda(steady.invoke).batch(inputs, return_exceptions=True)


# %% wrong: one at a time | fails: pace | says: Most requests at once | seeds: 5
def answer_all(chain, inputs, attempts, limit):
    steady = chain.with_retry(
        retry_if_exception_type=(ModelAPIError, ModelConnectionError), stop_after_attempt=attempts
    )
    return RunnableLambda(steady.invoke).batch(
        inputs, {"max_concurrency": 1}, return_exceptions=True
    )


# %% wrong: does not wait | fails: pace | says: Wait before | seeds: 5
def answer_all(chain, inputs, attempts, limit):
    steady = chain.with_retry(
        retry_if_exception_type=(ModelAPIError, ModelConnectionError),
        stop_after_attempt=attempts,
        wait_exponential_jitter=False,
    )
    return RunnableLambda(steady.invoke).batch(
        inputs, {"max_concurrency": limit}, return_exceptions=True
    )


# %% right: from the classroom edition alone
def answer_all(chain, inputs, attempts, limit):
    results = [None] * len(inputs)
    pending = list(range(len(inputs)))
    for attempt in range(attempts):
        if attempt and pending:
            time.sleep(2**attempt)
        texts = [inputs[place] for place in pending]
        found = chain.batch(texts, {"max_concurrency": limit}, return_exceptions=True)
        for place, result in zip(pending, found):
            results[place] = result
        again = (ModelAPIError, ModelConnectionError)
        pending = [place for place in pending if isinstance(results[place], again)]
    return results


# %% wrong: catches only the model's errors | fails: each-its-own | says: later step | seeds: 5
def answer_all(chain, inputs, attempts, limit):
    steady = chain.with_retry(
        retry_if_exception_type=(ModelAPIError, ModelConnectionError), stop_after_attempt=attempts
    )

    def one(text):
        try:
            return steady.invoke(text)
        except (ModelAPIError, ModelConnectionError, ModelInvalidRequestError) as error:
            return error

    return RunnableLambda(one).batch(inputs, config={"max_concurrency": limit})
