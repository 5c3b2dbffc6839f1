"""What 11-bad-output says the libraries do."""

import json
from typing import Literal

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.output_parsers import PydanticOutputParser
from langchain_openai import ChatOpenAI
from openai import LengthFinishReasonError
from pydantic import BaseModel, ValidationError

from autograder.lab import faults, simulate


class Ticket(BaseModel):
    priority: Literal["low", "normal", "high"]
    action: str


parser = PydanticOutputParser(pydantic_object=Ticket)
cheap = ChatOpenAI(model="gpt-4o-mini", max_retries=0)
strong = ChatOpenAI(model="gpt-4o", max_retries=0)
BAD = '{"priority": "urgent", "action": "Refund"}'
GOOD = '{"priority": "high", "action": "Refund the customer only if the bank confirms"}'
CUT = faults.truncated(GOOD, words=6)


def test_neither_the_sdk_nor_a_retry_on_the_model_sees_bad_output():
    run = simulate((ChatOpenAI(model="gpt-4o-mini").with_retry() | parser).invoke, "Hi", openai=BAD)
    assert isinstance(run.error, OutputParserException)
    assert [call.outcome for call in run.calls] == ["ok"]


def test_a_plain_retry_waits_and_pays_for_the_same_request_again():
    run = simulate((cheap | parser).with_retry().invoke, "Hi", openai=BAD)
    assert [call.body for call in run.calls] == [run.calls[0].body] * 3
    assert run.cost == 3 and min(run.waits()) >= 1


def test_the_parser_completes_json_that_was_cut():
    text = simulate(cheap.invoke, "Hi", openai=CUT).result.text
    with pytest.raises(json.JSONDecodeError):
        json.loads(text)
    assert parser.parse(text) == Ticket(priority="high", action="Refund the customer")


@pytest.mark.parametrize(
    ("step", "openai", "anthropic"), [(GOOD, "stop", "end_turn"), (CUT, "length", "max_tokens")]
)
def test_each_provider_has_its_own_word_for_why_a_reply_ended(step, openai, anthropic):
    claude = ChatAnthropic(model="claude-haiku-4-5", max_retries=0)
    for model, expected in ((cheap, openai), (claude, anthropic)):
        metadata = simulate(
            model.invoke, "Hi", openai=step, anthropic=step
        ).result.response_metadata
        assert metadata["finish_reason"] == expected


def test_the_parse_error_names_the_field_and_the_values_allowed():
    with pytest.raises(OutputParserException, match="priority\n.*'low', 'normal' or 'high'"):
        parser.parse(BAD)


def test_a_model_sends_the_messages_it_is_given_and_remembers_nothing():
    conversation = [HumanMessage("Hi"), AIMessage(BAD), HumanMessage("No")]
    run = simulate(lambda: [cheap.invoke(conversation), cheap.invoke("Again")])
    roles = [[message["role"] for message in call.body["messages"]] for call in run.calls]
    assert roles == [["user", "assistant", "user"], ["user"]]


@pytest.mark.parametrize(
    ("step", "error"), [(BAD, ValidationError), (CUT, LengthFinishReasonError)]
)
def test_structured_output_sends_the_schema_once_and_raises_errors_of_its_own(step, error):
    run = simulate(cheap.with_structured_output(Ticket).invoke, "Hi", openai=step)
    (call,) = run.calls
    assert call.body["response_format"]["json_schema"]["name"] == "Ticket"
    assert isinstance(run.error, error) and not isinstance(run.error, OutputParserException)


def test_a_retrying_model_has_no_structured_output():
    assert not hasattr(cheap.with_retry(), "with_structured_output")


def test_a_fallback_on_the_model_never_sees_a_parse_error():
    run = simulate((cheap.with_fallbacks([strong]) | parser).invoke, "Hi", openai=[BAD, GOOD])
    assert isinstance(run.error, OutputParserException) and not run.to("gpt-4o")


def test_naming_the_error_escalates_bad_output_and_not_an_outage():
    named = (cheap | parser).with_fallbacks(
        [strong | parser], exceptions_to_handle=(OutputParserException,)
    )
    unnamed = (cheap | parser).with_fallbacks([strong | parser])
    assert simulate(named.invoke, "Hi", openai=[BAD, GOOD]).cost == 1 + 10
    assert not simulate(named.invoke, "Hi", openai=[503, GOOD]).to("gpt-4o")
    assert simulate(unnamed.invoke, "Hi", openai=[503, GOOD]).to("gpt-4o")


def test_fallbacks_raise_the_first_parse_error():
    chain = (cheap | parser).with_fallbacks([strong | parser])
    assert "first" in str(simulate(chain.invoke, "Hi", openai=["first", "second"]).error)
