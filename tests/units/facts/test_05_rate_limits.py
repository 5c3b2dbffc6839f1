"""What 05-rate-limits says the libraries do."""

import time

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.exceptions import ModelRateLimitError
from langchain_core.rate_limiters import InMemoryRateLimiter
from langchain_openai import ChatOpenAI

from autograder.lab import concurrently, faults, simulate

model = ChatOpenAI(model="gpt-4o-mini", max_retries=0)
with_sdk_retries = ChatOpenAI(model="gpt-4o-mini")


def limited(every, bucket=None, **options):
    size = {"max_bucket_size": bucket} if bucket else {}
    limiter = InMemoryRateLimiter(requests_per_second=1 / every, **size)
    return ChatOpenAI(model="gpt-4o-mini", rate_limiter=limiter, **options)


def starts(run):
    return pytest.approx([call.start for call in run.calls], abs=0.35)


def test_a_429_carries_its_header():
    run = simulate(
        lambda: [model.invoke("Hi") for _ in range(4)], openai=faults.rate_limit(3, per=20)
    )
    assert isinstance(run.error, ModelRateLimitError)
    assert run.error.response.headers["retry-after"] == "17"


def test_an_empty_account_differs_only_in_its_code():
    quota = simulate(model.invoke, "Hi", openai=faults.error(429, code="insufficient_quota")).error
    rate = simulate(model.invoke, "Hi", openai=429).error
    assert type(quota) is type(rate)
    assert (quota.code, rate.code) == ("insufficient_quota", "rate_limit_exceeded")


def test_with_retry_ignores_the_header():
    retried = model.with_retry(retry_if_exception_type=(ModelRateLimitError,))
    run = simulate(retried.invoke, "Hi", openai=faults.error(429, retry_after=17))
    assert [int(wait) for wait in run.waits()] == [1, 2]


@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
def test_the_sdk_obeys_each_form(form):
    refusal = faults.error(429, retry_after=17, retry_after_as=form)
    (wait,) = simulate(with_sdk_retries.invoke, "Hi", openai=[refusal]).waits()
    assert 17 <= wait <= 18


def test_both_sdks_prefer_milliseconds():
    script = [faults.error(429, headers={"retry-after": "9", "retry-after-ms": "1500"})]
    for client in (with_sdk_retries, ChatAnthropic(model="claude-haiku-4-5")):
        assert simulate(client.invoke, "Hi", openai=script, anthropic=script).waits() == [1.5]


def test_the_sdk_waits_ninety_seconds_twice_and_then_raises():
    run = simulate(with_sdk_retries.invoke, "Hi", openai=faults.error(429, retry_after=90))
    assert run.waits() == [90, 90] and isinstance(run.error, ModelRateLimitError)


@pytest.mark.parametrize("bucket", [None, 5])
def test_the_bucket_starts_empty_whatever_its_size(bucket):
    assert starts(simulate(lambda: limited(7, bucket).invoke("Hi"))) == [7]


@pytest.mark.parametrize(("bucket", "expected"), [(None, [100, 107, 114]), (3, [100, 100, 100])])
def test_only_a_larger_bucket_saves_up_a_burst(bucket, expected):
    run = simulate(lambda: concurrently(limited(7, bucket).invoke, "abcd", [0, 100, 100, 100]))
    assert starts(run) == [7, *expected]


def test_two_limiters_at_half_the_rate_still_overrun_the_allowance():
    def serve():
        models = [limited(4, max_retries=0) for _ in range(2)]
        return concurrently(lambda n: models[n % 2].invoke("Hi"), range(6))

    assert not all(call.ok for call in simulate(serve, openai=faults.rate_limit(5, per=10)).calls)


def test_two_limiters_know_nothing_of_each_other():
    run = simulate(lambda: concurrently(lambda each: each.invoke("Hi"), [limited(7), limited(7)]))
    assert starts(run) == [7, 7]


def test_the_limiter_counts_requests_and_not_their_length():
    def long_then_short():
        paced = limited(7)
        paced.invoke("word " * 5000)
        time.sleep(1)
        paced.invoke("Hi")

    assert starts(simulate(long_then_short)) == [7, 14]


def test_the_sdks_retries_bypass_the_limiter():
    run = simulate(lambda: limited(10).with_retry().invoke("Hi"), openai=500)
    assert [call.start // 10 for call in run.calls] == [1, 1, 1, 2, 2, 2, 3, 3, 3]


def test_with_retry_comes_back_through_the_limiter():
    run = simulate(lambda: limited(10, max_retries=0).with_retry().invoke("Hi"), openai=500)
    assert starts(run) == [10, 20, 30]
