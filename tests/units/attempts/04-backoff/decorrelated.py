# %% right: tenacity | seeds: 8
def with_backoff(model, attempts, base, cap):
    def invoke(prompt):
        waits = [base]

        def wait(state):
            waits.append(min(cap, random.uniform(base, waits[-1] * 3)))
            return waits[-1]

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((ModelAPIError, ModelConnectionError)),
            stop=tenacity.stop_after_attempt(attempts),
            wait=wait,
            reraise=True,
        )(model.invoke, prompt)

    return RunnableLambda(invoke)


# %% right: a subclass that logs and rounds
import logging
from time import sleep


def with_backoff(model, attempts, base, cap):
    class Patient(Runnable):
        def invoke(self, input, config=None, **kwargs):
            draw, previous = random.Random(), base
            for attempt in range(1, attempts + 1):
                try:
                    return model.invoke(input, config, **kwargs)
                except (ModelAPIError, ModelConnectionError) as error:
                    if attempt == attempts:
                        raise
                    logging.getLogger("retry").info("attempt %d: %s", attempt, error)
                previous = round(min(base + draw.random() * (3 * previous - base), cap), 2)
                sleep(previous)

    return Patient()


# %% wrong: shares the previous wait | fails: crowd | says: no other caller | seeds: 8
def with_backoff(model, attempts, base, cap):
    wait = base

    def invoke(prompt):
        nonlocal wait
        for _ in range(attempts - 1):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                wait = min(cap, random.uniform(base, 3 * wait))
                time.sleep(wait)
        return model.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: forgets the previous wait | fails: crowd | says: range can grow | seeds: 8
def with_backoff(model, attempts, base, cap):
    def invoke(prompt):
        wait = base
        for _ in range(attempts - 1):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                wait = min(cap, random.uniform(base, 3 * base))
                time.sleep(wait)
        return model.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: gives every call the same seed | fails: crowd | says: no fixed seed | seeds: 8
def with_backoff(model, attempts, base, cap):
    def invoke(prompt):
        wait, draw = base, random.Random(7)
        for _ in range(attempts - 1):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                wait = min(cap, draw.uniform(base, 3 * wait))
                time.sleep(wait)
        return model.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: has no cap | fails: cap | says: `cap`
def with_backoff(model, attempts, base, cap):
    def invoke(prompt):
        wait = base
        for _ in range(attempts - 1):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                wait = random.uniform(base, 3 * wait)
                time.sleep(wait)
        return model.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: draws from zero | fails: cap | says: Draw from `base`
def with_backoff(model, attempts, base, cap):
    def invoke(prompt):
        wait = base
        for _ in range(attempts - 1):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                wait = min(cap, random.uniform(0, 6 * wait))
                time.sleep(wait)
        return model.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: catches everything | fails: gives-up | says: nothing else
def with_backoff(model, attempts, base, cap):
    def invoke(prompt):
        wait = base
        for _ in range(attempts - 1):
            try:
                return model.invoke(prompt)
            except Exception:
                wait = min(cap, random.uniform(base, 3 * wait))
                time.sleep(wait)
        return model.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: one attempt too many | fails: gives-up | says: times in all
def with_backoff(model, attempts, base, cap):
    def invoke(prompt):
        wait = base
        for _ in range(attempts):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                wait = min(cap, random.uniform(base, 3 * wait))
                time.sleep(wait)
        return model.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: hard-codes the visible case | fails: gives-up | says: times in all
def with_backoff(model, attempts, base, cap):
    return model.with_retry()


# %% right: from the classroom edition alone | seeds: 4
def with_backoff(model, attempts, base, cap):
    class Patient(Runnable):
        def invoke(self, input, config=None, **kwargs):
            rng = random.Random()

            def waits():
                previous = base
                while True:
                    previous = min(base + rng.random() * (3 * previous - base), cap)
                    yield previous

            schedule = waits()
            retrying = tenacity.Retrying(
                retry=tenacity.retry_if_exception_type((ModelAPIError, ModelConnectionError)),
                stop=tenacity.stop_after_attempt(attempts),
                wait=lambda state: next(schedule),
                reraise=True,
            )
            return retrying(model.invoke, input, config, **kwargs)

    return Patient()


# %% wrong: caps the range before it draws | fails: cap | says: cap afterwards
def with_backoff(model, attempts, base, cap):
    def invoke(prompt):
        wait = base
        for attempt in range(1, attempts + 1):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                if attempt == attempts:
                    raise
                wait = random.uniform(base, min(cap, 3 * wait))
                time.sleep(wait)

    return RunnableLambda(invoke)


# %% wrong: remembers the uncapped draw | fails: cap | says: The capped wait
def with_backoff(model, attempts, base, cap):
    def invoke(prompt):
        wait = base
        for attempt in range(1, attempts + 1):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                if attempt == attempts:
                    raise
                wait = random.uniform(base, 3 * wait)
                time.sleep(min(cap, wait))

    return RunnableLambda(invoke)
