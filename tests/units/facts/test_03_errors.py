"""What 03-errors says the libraries do."""

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core import exceptions
from langchain_core.exceptions import ContextOverflowError, ModelAPIError, ModelError
from langchain_openai import ChatOpenAI
from langchain_text_splitters import RecursiveCharacterTextSplitter

from autograder.lab import faults, simulate

gpt = ChatOpenAI(model="gpt-4o-mini", max_retries=0, timeout=5)
claude = ChatAnthropic(model="claude-haiku-4-5", max_retries=0, timeout=5)
each_provider = pytest.mark.parametrize("model", [gpt, claude], ids=["openai", "anthropic"])
NO_CREDIT = faults.error(429, code="insufficient_quota")


def failing(model, fault):
    return simulate(model.invoke, "Hi", openai=fault, anthropic=fault)


@each_provider
@pytest.mark.parametrize(
    ("status", "kind", "retryable"),
    [
        (400, exceptions.ModelInvalidRequestError, False),
        (401, exceptions.ModelAuthenticationError, False),
        (403, exceptions.ModelPermissionDeniedError, False),
        (404, exceptions.ModelNotFoundError, False),
        (429, exceptions.ModelRateLimitError, True),
        (503, ModelAPIError, True),
        (529, ModelAPIError, True),
    ],
)
def test_both_providers_share_the_standard_classes(model, status, kind, retryable):
    error = failing(model, status).error
    assert isinstance(error, kind)
    assert (error.status_code, error.is_retryable) == (status, retryable)
    assert hasattr(error, "code") == (model is gpt)


@each_provider
@pytest.mark.parametrize("status", [402, 408, 409, 413, 422])
def test_some_statuses_have_no_standard_class_and_no_flag(model, status):
    error = failing(model, status).error
    assert error.status_code == status
    assert not isinstance(error, ModelError) and not hasattr(error, "is_retryable")


@each_provider
@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (faults.drop(), exceptions.ModelConnectionError),
        (faults.hang(), exceptions.ModelTimeoutError),
    ],
)
def test_lost_connections_and_timeouts_are_retryable_and_have_no_status(model, fault, kind):
    error = failing(model, fault).error
    assert isinstance(error, kind) and error.is_retryable and not hasattr(error, "status_code")


def test_only_the_code_tells_a_spent_quota_from_a_rate_limit():
    quota, busy = failing(gpt, NO_CREDIT).error, failing(gpt, 429).error
    assert type(quota) is type(busy) and quota.is_retryable
    assert (quota.code, busy.code) == ("insufficient_quota", "rate_limit_exceeded")


def test_eight_attempts_on_a_spent_quota_take_over_two_minutes():
    errors = (exceptions.ModelRateLimitError,)
    run = failing(gpt.with_retry(retry_if_exception_type=errors, stop_after_attempt=8), NO_CREDIT)
    assert len(run.calls) == 8 and 120 < run.elapsed < 140


def test_a_predicate_decides_and_the_flag_is_not_consulted():
    model = gpt.with_retry(retry_if_exception_type=lambda error: error.status_code == 401)
    assert [len(failing(model, status).calls) for status in (401, 503)] == [3, 1]
    assert len(failing(gpt.with_retry(), 401).calls) == 3


def test_a_bare_class_retries_everything():
    assert len(failing(gpt.with_retry(retry_if_exception_type=ModelAPIError), 401).calls) == 3
    assert len(failing(gpt.with_retry(retry_if_exception_type=(ModelAPIError,)), 401).calls) == 1


def test_with_fallbacks_takes_no_predicate():
    with pytest.raises(ValueError, match="exceptions_to_handle"):
        gpt.with_fallbacks([claude], exceptions_to_handle=lambda error: True)


def test_an_overflow_is_known_by_its_class_on_one_provider_and_its_code_on_the_other():
    too_long = faults.error(400, code="context_length_exceeded")
    assert isinstance(failing(claude, too_long).error, ContextOverflowError)
    error = failing(gpt, too_long).error
    assert not isinstance(error, ContextOverflowError) and error.code == "context_length_exceeded"


def test_the_splitter_prefers_paragraphs_then_lines_then_words():
    splitter = RecursiveCharacterTextSplitter(chunk_size=12, chunk_overlap=0)
    pieces = splitter.split_text("aa\n\nbb cc\ndd ee ff gg hh")
    assert pieces == ["aa", "bb cc", "dd ee ff gg", "hh"]


def test_pieces_overlap_by_two_hundred_characters_by_default():
    text = " ".join(f"{number:04}" for number in range(100))
    first, second, *_ = RecursiveCharacterTextSplitter(chunk_size=300).split_text(text)
    assert len(set(first.split()) & set(second.split())) * 5 == 200
