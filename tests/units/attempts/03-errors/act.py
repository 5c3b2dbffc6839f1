# %% right: a loop that logs
import logging
from time import sleep


def build_guarded(primary, backup, classify):
    def ask(prompt):
        for attempt in range(3):
            if attempt:
                sleep(1)
            try:
                return primary.invoke(prompt)
            except Exception as error:
                verdict = classify(error)
                logging.warning("%s: %s", verdict, error)
                if verdict == "stop":
                    raise
                if verdict == "fallback":
                    break
        return backup.invoke(prompt)

    return RunnableLambda(ask)


# %% right: tenacity, and a class of its own for with_fallbacks
import tenacity


class UseBackup(Exception):
    pass


def build_guarded(primary, backup, classify):
    @tenacity.retry(
        retry=tenacity.retry_if_exception(lambda error: classify(error) == "retry"),
        stop=tenacity.stop_after_attempt(3),
        wait=tenacity.wait_random(1, 3),
        reraise=True,
    )
    def patient(prompt):
        return primary.invoke(prompt)

    def ask(prompt):
        try:
            return patient(prompt)
        except Exception as error:
            if classify(error) == "stop":
                raise
            raise UseBackup from error

    return RunnableLambda(ask).with_fallbacks([backup], exceptions_to_handle=(UseBackup,))


# %% wrong: the classifier as the predicate | fails: retry-then-fallback | says: Only the verdict
def build_guarded(primary, backup, classify):
    return primary.with_retry(retry_if_exception_type=classify).with_fallbacks([backup])


# %% wrong: falls back on stop | fails: stop | says: neither model
def build_guarded(primary, backup, classify):
    patient = primary.with_retry(retry_if_exception_type=lambda e: classify(e) == "retry")
    return patient.with_fallbacks([backup])


# %% wrong: hard-codes the visible rules | fails: attempts | says: Follow `classify`
def build_guarded(primary, backup, classify):
    patient = primary.with_retry(retry_if_exception_type=(ModelAPIError,))
    return patient.with_fallbacks([backup], exceptions_to_handle=(ModelAuthenticationError,))


# %% wrong: raises when attempts run out | fails: attempts | says: ask the backup
def build_guarded(primary, backup, classify):
    patient = primary.with_retry(retry_if_exception_type=lambda e: classify(e) == "retry")

    def ask(prompt):
        try:
            return patient.invoke(prompt)
        except Exception as error:
            if classify(error) != "fallback":
                raise
            return backup.invoke(prompt)

    return RunnableLambda(ask)


# %% wrong: does not wait | fails: attempts | says: no wait
def build_guarded(primary, backup, classify):
    return primary.with_retry(
        retry_if_exception_type=lambda e: classify(e) == "retry", wait_exponential_jitter=False
    ).with_fallbacks([backup])


# %% right: from the classroom edition alone
def build_guarded(primary, backup, classify):
    import time

    def call(question, left=3):
        try:
            return primary.invoke(question)
        except Exception as error:
            verdict = classify(error)
            if verdict == "stop":
                raise error
        if verdict == "retry" and left > 1:
            time.sleep(10)
            return call(question, left - 1)
        return backup.invoke(question)

    return RunnableLambda(lambda question: call(question))
