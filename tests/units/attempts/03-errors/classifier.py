# %% right: by status alone, with classes for the errors that have none
from langchain_core.exceptions import ModelConnectionError, ModelTimeoutError


def decide(error):
    if isinstance(error, (ModelConnectionError, ModelTimeoutError)):
        return "retry"
    match getattr(error, "status_code", 0):
        case 429 if getattr(error, "code", "") == "insufficient_quota":
            return "fallback"
        case 401 | 402 | 403 | 404:
            return "fallback"
        case status if status >= 500 or status in (408, 409, 429):
            return "retry"
    return "stop"


# %% right: by the SDKs' own classes
import anthropic
import openai


def decide(error):
    if isinstance(error, (openai.APIConnectionError, anthropic.APIConnectionError)):
        return "retry"
    if not isinstance(error, (openai.APIStatusError, anthropic.APIStatusError)):
        return "stop"
    if isinstance(error, openai.RateLimitError) and error.code == "insufficient_quota":
        return "fallback"
    if 401 <= error.status_code <= 404:
        return "fallback"
    return "retry" if error.status_code in (408, 409, 429, *range(500, 600)) else "stop"


# %% wrong: trusts the flag first | fails: two-429s | says: Read its code first
def decide(error):
    status = getattr(error, "status_code", None)
    if getattr(error, "is_retryable", False) or status in (408, 409):
        return "retry"
    quota = getattr(error, "code", None) == "insufficient_quota"
    return "fallback" if quota or status in (401, 402, 403, 404) else "stop"


# %% wrong: assumes every error has a code | fails: two-429s | says: AttributeError
def decide(error):
    if error.code == "insufficient_quota" or error.status_code in (401, 402, 403, 404):
        return "fallback"
    return "retry" if error.is_retryable else "stop"


# %% wrong: forgets the errors with no flag | fails: whole-table | says: 408
def decide(error):
    quota = getattr(error, "code", None) == "insufficient_quota"
    if quota or getattr(error, "status_code", None) in (401, 402, 403, 404):
        return "fallback"
    return "retry" if getattr(error, "is_retryable", False) else "stop"


# %% wrong: takes no status for a lost connection | fails: unknown | says: is a bug
def decide(error):
    status = getattr(error, "status_code", None)
    if status in (401, 402, 403, 404) or getattr(error, "code", None) == "insufficient_quota":
        return "fallback"
    return "retry" if status is None or status >= 500 or status in (408, 409, 429) else "stop"


# %% wrong: reads the message | fails: unknown | says: whatever its message
def decide(error):
    if "quota" in str(error):
        return "fallback"
    return "retry" if getattr(error, "is_retryable", False) else "stop"


# %% wrong: hard-codes the visible case | fails: whole-table | says: should return 'retry'
def decide(error):
    return {503: "retry", 401: "fallback"}.get(getattr(error, "status_code", None), "stop")


# %% right: from the classroom edition alone
def decide(error):
    from langchain_core.exceptions import ModelConnectionError, ModelTimeoutError

    if isinstance(error, (ModelConnectionError, ModelTimeoutError)):
        return "retry"
    match getattr(error, "status_code", None):
        case 429 if getattr(error, "code", None) == "insufficient_quota":
            return "fallback"
        case 401 | 402 | 403 | 404:
            return "fallback"
        case 408 | 409 | 429:
            return "retry"
        case int(status) if status // 100 == 5:
            return "retry"
    return "stop"


# %% wrong: lists the 5xx that it knows | fails: whole-table | says: 520 | seeds: 1
def decide(error):
    status = getattr(error, "status_code", None)
    if status in (401, 402, 403, 404) or getattr(error, "code", None) == "insufficient_quota":
        return "fallback"
    if status is None:
        return "retry" if getattr(error, "is_retryable", False) else "stop"
    return "retry" if status in (408, 409, 429, 500, 502, 503, 504, 529) else "stop"


# %% wrong: falls back on any other 4xx | fails: whole-table | says: 405 | seeds: 1
def decide(error):
    status = getattr(error, "status_code", None)
    if getattr(error, "code", None) == "insufficient_quota":
        return "fallback"
    if status in (408, 409) or getattr(error, "is_retryable", False):
        return "retry"
    return "stop" if status in (None, 400, 413, 422) else "fallback"
