# %% right: tenacity, paying before each sleep
import tenacity


def with_budget(model, ratio, burst):
    bucket = {"tokens": burst}

    def pay(state):
        bucket["tokens"] -= 1

    def ask(prompt):
        bucket["tokens"] = min(burst, bucket["tokens"] + ratio)
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((ModelAPIError, ModelConnectionError)),
            stop=lambda state: state.attempt_number == 3 or bucket["tokens"] < 1,
            wait=tenacity.wait_fixed(1),
            before_sleep=pay,
            reraise=True,
        )(model.invoke, prompt)

    return RunnableLambda(ask)


# %% right: exact fractions, and a predicate that counts its attempts | seeds: 8
from fractions import Fraction


def with_budget(model, ratio, burst):
    spent = Fraction(0)

    def ask(prompt):
        nonlocal spent
        spent, failures = max(0, spent - Fraction(str(ratio))), []

        def may_retry(error):
            nonlocal spent
            failures.append(error)
            transient = isinstance(error, (ModelAPIError, ModelConnectionError))
            allowed = transient and len(failures) < 3 and spent + 1 <= burst
            spent += allowed
            return allowed

        return model.with_retry(retry_if_exception_type=may_retry).invoke(prompt)

    return RunnableLambda(ask)


# %% wrong: has no cap | fails: cap | says: Cap the bucket
def with_budget(model, ratio, burst):
    bucket = [burst]

    def ask(prompt):
        bucket[0] += ratio
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                if attempt == 3 or bucket[0] < 1:
                    raise
                bucket[0] -= 1
                time.sleep(1)

    return RunnableLambda(ask)


# %% wrong: a new bucket for each call | fails: load | says: share one bucket
def with_budget(model, ratio, burst):
    bucket = [burst]

    def ask(prompt):
        bucket[0] = burst
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                if attempt == 3 or bucket[0] < 1:
                    raise
                bucket[0] -= 1
                time.sleep(1)

    return RunnableLambda(ask)


# %% wrong: charges for the last failure | fails: cap | says: retry that is made
def with_budget(model, ratio, burst):
    bucket = [burst]

    def ask(prompt):
        bucket[0] = min(burst, bucket[0] + ratio)
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                if bucket[0] < 1:
                    raise
                bucket[0] -= 1
                if attempt == 3:
                    raise
                time.sleep(1)

    return RunnableLambda(ask)


# %% wrong: spends part of a token | fails: cap | says: whole token | seeds: 8
def with_budget(model, ratio, burst):
    bucket = [burst]

    def ask(prompt):
        bucket[0] = min(burst, bucket[0] + ratio)
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                if attempt == 3 or bucket[0] <= 0:
                    raise
                bucket[0] -= 1
                time.sleep(1)

    return RunnableLambda(ask)


# %% wrong: pays after the wait | fails: sharing | says: before the wait | seeds: 8
def with_budget(model, ratio, burst):
    bucket = [burst]

    def ask(prompt):
        bucket[0] = min(burst, bucket[0] + ratio)
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                if attempt == 3 or bucket[0] < 1:
                    raise
                time.sleep(1)
                bucket[0] -= 1

    return RunnableLambda(ask)


# %% wrong: retries any error | fails: spending | says: two named errors
def with_budget(model, ratio, burst):
    bucket = [burst]

    def ask(prompt):
        bucket[0] = min(burst, bucket[0] + ratio)
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except Exception:
                if attempt == 3 or bucket[0] < 1:
                    raise
                bucket[0] -= 1
                time.sleep(1)

    return RunnableLambda(ask)


# %% wrong: waits before it looks | fails: spending | says: no retry to wait for
def with_budget(model, ratio, burst):
    bucket = [burst]

    def ask(prompt):
        bucket[0] = min(burst, bucket[0] + ratio)
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                time.sleep(1)
                if attempt == 3 or bucket[0] < 1:
                    raise
                bucket[0] -= 1

    return RunnableLambda(ask)


# %% wrong: one bucket for every runnable | fails: sharing | says: of its own | seeds: 8
bucket = [0]


def with_budget(model, ratio, burst):
    bucket[0] = burst

    def ask(prompt):
        bucket[0] = min(burst, bucket[0] + ratio)
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                if attempt == 3 or bucket[0] < 1:
                    raise
                bucket[0] -= 1
                time.sleep(1)

    return RunnableLambda(ask)


# %% wrong: hard-codes the visible settings | fails: cap | says: Cap the bucket | seeds: 8
def with_budget(model, ratio, burst):
    bucket = [2]

    def ask(prompt):
        bucket[0] = min(2, bucket[0] + 0.1)
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except (ModelAPIError, ModelConnectionError):
                if attempt == 3 or bucket[0] < 1:
                    raise
                bucket[0] -= 1
                time.sleep(1)

    return RunnableLambda(ask)


# %% right: from the classroom edition alone | seeds: 8
def with_budget(model, ratio, burst):
    from fractions import Fraction

    lock = threading.Lock()
    bucket = {"tokens": Fraction(burst)}

    def call(prompt):
        with lock:
            bucket["tokens"] = min(burst, bucket["tokens"] + Fraction(str(ratio)))
        failures = []

        def may_retry(error):
            failures.append(error)
            if len(failures) == 3 or not isinstance(error, (ModelAPIError, ModelConnectionError)):
                return False
            with lock:
                if bucket["tokens"] < 1:
                    return False
                bucket["tokens"] -= 1
                return True

        return model.with_retry(retry_if_exception_type=may_retry).invoke(prompt)

    return RunnableLambda(call)


# %% wrong: goes by the flag | fails: spending | says: covers a 429 | seeds: 1
def with_budget(model, ratio, burst):
    tokens = burst

    def ask(prompt):
        nonlocal tokens
        tokens = min(burst, tokens + ratio)
        for attempt in (1, 2, 3):
            try:
                return model.invoke(prompt)
            except ModelError as error:
                if not error.is_retryable or attempt == 3 or tokens < 1:
                    raise
            tokens -= 1
            time.sleep(1)

    return RunnableLambda(ask)
