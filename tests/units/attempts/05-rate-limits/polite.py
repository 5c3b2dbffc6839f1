# %% right: tenacity
import tenacity


def call_politely(call, attempts, max_wait):
    def asked(error):
        return int(error.response.headers.get("Retry-After", "5"))

    def worth_it(error):
        limited = isinstance(error, ModelRateLimitError) and error.code != "insufficient_quota"
        return limited and asked(error) <= max_wait

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(worth_it),
        stop=tenacity.stop_after_attempt(attempts),
        wait=lambda state: asked(state.outcome.exception()),
        reraise=True,
    )(call)


# %% right: recursion with a whole second to spare
from time import sleep


def call_politely(call, attempts, max_wait):
    try:
        return call()
    except ModelRateLimitError as error:
        wait = float(error.response.headers.get("retry-after") or 5)
        if attempts == 1 or wait > max_wait or error.code == "insufficient_quota":
            raise error
        print("rate limited for", wait)
    sleep(wait + 1)
    return call_politely(call, attempts - 1, max_wait)


# %% wrong: full jitter on the header | fails: obeys | says: as the header asks
def call_politely(call, attempts, max_wait):
    for _ in range(attempts - 1):
        try:
            return call()
        except ModelRateLimitError as error:
            asked = float(error.response.headers.get("retry-after", 5))
            if error.code == "insufficient_quota" or asked > max_wait:
                raise
            time.sleep(random.uniform(0, asked))
    return call()


# %% wrong: shortens a long wait | fails: too-long | says: do not retry early
def call_politely(call, attempts, max_wait):
    for _ in range(attempts - 1):
        try:
            return call()
        except ModelRateLimitError as error:
            asked = float(error.response.headers.get("retry-after", 5))
            if error.code == "insufficient_quota":
                raise
            time.sleep(min(asked, max_wait))
    return call()


# %% wrong: refuses exactly the limit | fails: each-header | says: Use all the attempts
def call_politely(call, attempts, max_wait):
    for _ in range(attempts - 1):
        try:
            return call()
        except ModelRateLimitError as error:
            asked = float(error.response.headers.get("retry-after", 5))
            if error.code == "insufficient_quota" or asked >= max_wait:
                raise
            time.sleep(asked)
    return call()


# %% wrong: takes zero for missing | fails: each-header | says: only when there is none
def call_politely(call, attempts, max_wait):
    for _ in range(attempts - 1):
        try:
            return call()
        except ModelRateLimitError as error:
            asked = float(error.response.headers.get("retry-after", 0)) or 5
            if error.code == "insufficient_quota" or asked > max_wait:
                raise
            time.sleep(asked)
    return call()


# %% wrong: one attempt too many | fails: each-header | says: expected 5, got 6
def call_politely(call, attempts, max_wait):
    for _ in range(attempts):
        try:
            return call()
        except ModelRateLimitError as error:
            asked = float(error.response.headers.get("retry-after", 5))
            if error.code == "insufficient_quota" or asked > max_wait:
                raise
            time.sleep(asked)
    return call()


# %% wrong: retries an empty account | fails: no-retry | says: empty account
def call_politely(call, attempts, max_wait):
    for _ in range(attempts - 1):
        try:
            return call()
        except ModelRateLimitError as error:
            asked = float(error.response.headers.get("retry-after", 5))
            if asked > max_wait:
                raise
            time.sleep(asked)
    return call()


# %% wrong: retries server errors too | fails: no-retry | says: nothing else
def call_politely(call, attempts, max_wait):
    for _ in range(attempts - 1):
        try:
            return call()
        except Exception as error:
            asked = float(error.response.headers.get("retry-after", 5))
            if error.code == "insufficient_quota" or asked > max_wait:
                raise
            time.sleep(asked)
    return call()


# %% wrong: hard-codes the visible case | fails: each-header | says: own header
def call_politely(call, attempts, max_wait):
    for _ in range(attempts - 1):
        try:
            return call()
        except ModelRateLimitError as error:
            asked = float(error.response.headers.get("retry-after", 5))
            if error.code == "insufficient_quota" or asked > max_wait:
                raise
            time.sleep(17)
    return call()


# %% right: from the classroom edition alone
import tenacity


def call_politely(call, attempts, max_wait):
    def asked(error):
        return float(error.response.headers.get("retry-after") or 5)

    def worth_it(error):
        return (
            isinstance(error, ModelRateLimitError)
            and error.code != "insufficient_quota"
            and asked(error) <= max_wait
        )

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(worth_it),
        stop=tenacity.stop_after_attempt(attempts),
        wait=lambda state: asked(state.outcome.exception()) + 1,
        reraise=True,
    )(call)
