# %% right: tenacity
import tenacity


def call_with_retry(call, attempts, wait):
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((ModelAPIError, ModelConnectionError)),
        stop=tenacity.stop_after_attempt(attempts),
        wait=tenacity.wait_fixed(wait),
        reraise=True,
    )(call)


# %% right: logs each retry and imports sleep by name
import logging
from time import sleep


def call_with_retry(call, attempts, wait):
    for attempt in range(1, attempts + 1):
        try:
            return call()
        except (ModelAPIError, ModelConnectionError) as error:
            if attempt == attempts:
                raise
            logging.getLogger("retry").warning("attempt %d failed: %s", attempt, error)
            sleep(wait)


# %% wrong: one attempt too many | fails: gives-up | says: the first call included
def call_with_retry(call, attempts, wait):
    for _ in range(attempts):
        try:
            return call()
        except (ModelAPIError, ModelConnectionError):
            time.sleep(wait)
    return call()


# %% wrong: catches everything | fails: which-errors | says: nothing else
def call_with_retry(call, attempts, wait):
    for _ in range(attempts - 1):
        try:
            return call()
        except Exception:
            time.sleep(wait)
    return call()


# %% wrong: sleeps after the last attempt | fails: gives-up | says: Do not wait after
def call_with_retry(call, attempts, wait):
    for _ in range(attempts):
        try:
            return call()
        except (ModelAPIError, ModelConnectionError) as error:
            last = error
            time.sleep(wait)
    raise last


# %% wrong: swallows the last error | fails: gives-up | says: Returned None
def call_with_retry(call, attempts, wait):
    for _ in range(attempts):
        try:
            return call()
        except (ModelAPIError, ModelConnectionError):
            time.sleep(wait)


# %% wrong: keeps its count between uses | fails: fresh-count | says: inside the function
failures = 0


def call_with_retry(call, attempts, wait):
    global failures
    while True:
        try:
            return call()
        except (ModelAPIError, ModelConnectionError):
            failures += 1
            if failures >= attempts:
                raise
            time.sleep(wait)


# %% wrong: never gives up | fails: gives-up | says: no sign of stopping | seeds: 3
def call_with_retry(call, attempts, wait):
    while True:
        try:
            return call()
        except:
            time.sleep(wait)


# %% right: from the classroom edition alone
def call_with_retry(call, attempts, wait):
    for attempt in range(attempts):
        try:
            return call()
        except (ModelAPIError, ModelConnectionError):
            if attempt == attempts - 1:
                raise
            time.sleep(wait)


# %% wrong: retries all but a rejected key | fails: which-errors | says: nothing else
def call_with_retry(call, attempts, wait):
    for _ in range(attempts - 1):
        try:
            return call()
        except ModelAuthenticationError:
            raise
        except Exception:
            time.sleep(wait)
    return call()
