# %% right: a predicate and a chain of waits
from workflows.retry_policy import retry_if_exception, wait_chain


def provider_policy(attempts):
    return retry_policy(
        retry_if_exception(lambda error: isinstance(error, UNAVAILABLE)),
        wait_chain(*map(wait_fixed, (1, 2, 4, 8))),
        stop_after_attempt(attempts),
    )


# %% right: a policy class of its own | seeds: 10
def provider_policy(attempts):
    class Policy:
        def next(self, elapsed_time, failures, error):
            if failures < attempts and isinstance(error, UNAVAILABLE):
                print("retrying after", error)
                return min(2 ** (failures - 1), 8)

    return Policy()


# %% wrong: no filter | fails: which-errors | says: nothing else | seeds: 4
def provider_policy(attempts):
    return retry_policy(
        stop=stop_after_attempt(attempts),
        wait=wait_exponential(max=8),
    )


# %% wrong: server errors only | fails: which-errors | says: Retry every | seeds: 4
def provider_policy(attempts):
    return retry_policy(
        retry=retry_if_exception_type(InternalServerError),
        stop=stop_after_attempt(attempts),
        wait=wait_exponential(max=8),
    )


# %% wrong: counts retries | fails: limits | says: includes the first call | seeds: 4
def provider_policy(attempts):
    return retry_policy(
        retry=retry_if_exception_type(UNAVAILABLE),
        stop=stop_after_attempt(attempts + 1),
        wait=wait_exponential(max=8),
    )


# %% wrong: hard-codes the visible attempts | fails: limits | says: includes the first call
def provider_policy(attempts):
    return retry_policy(
        retry=retry_if_exception_type(UNAVAILABLE),
        stop=stop_after_attempt(4),
        wait=wait_exponential(max=8),
    )


# %% wrong: no cap | fails: limits | says: stop growing | seeds: 4
def provider_policy(attempts):
    return retry_policy(
        retry=retry_if_exception_type(UNAVAILABLE),
        stop=stop_after_attempt(attempts),
        wait=wait_exponential(),
    )


# %% wrong: takes the multiplier for the growth | fails: recovers | says: Start at 1 second
def provider_policy(attempts):
    return retry_policy(
        retry=retry_if_exception_type(UNAVAILABLE),
        stop=stop_after_attempt(attempts),
        wait=wait_exponential(multiplier=2, max=8),
    )


# %% right: from the classroom edition alone | seeds: 4
def provider_policy(attempts):
    return retry_policy(
        retry=retry_if_exception_type(UNAVAILABLE),
        stop=stop_after_attempt(attempts),
        wait=wait_exponential(multiplier=1, max=8),
    )


# %% wrong: adds jitter | fails: recovers | says: Start at 1 second
from workflows.retry_policy import wait_full_jitter


def provider_policy(attempts):
    return retry_policy(
        retry=retry_if_exception_type(UNAVAILABLE),
        stop=stop_after_attempt(attempts),
        wait=wait_full_jitter(multiplier=1, max=8),
    )
