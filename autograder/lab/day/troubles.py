"""The fault scripts that play out a day's plan."""

import json
import math
import random
import re
from collections import Counter

from autograder.lab import steps
from autograder.lab.calls import Call
from autograder.lab.day.plan import Plan, Ticket
from autograder.lab.handbook import PASSAGES
from autograder.lab.steps import Step

WEAK_MODEL = "gpt-4o-mini"
HANG = 300.0  # seconds until something on the way closes a silent connection
_BROWNOUT_FAILURES = 0.4
_NO_ANSWER = "I could not find that in the handbook."


class Troubles:
    """Decides each request by its ticket, so one assistant's luck is every assistant's luck."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._by_number = {str(ticket.number): ticket for ticket in plan.tickets}
        self._by_email = {ticket.email: ticket for ticket in plan.tickets}
        self._requests: Counter[tuple[Ticket | None, str]] = Counter()
        self._confusing_prompts: dict[Ticket, str] = {}

    def openai(self, call: Call) -> Step:
        """a brownout, rate limits, an outage, hangs and bad output"""
        ticket, luck = self._receive(call)
        incident = self._plan.incident_at(call.start)
        if incident is None:
            return self._reply(call, ticket, luck.uniform(0.8, 2.0))
        if incident.name == "rate limits":
            return steps.error(429, retry_after=math.ceil(incident.end - call.start))
        if incident.name == "outage":
            return luck.choice([steps.error(503), steps.error(500), steps.drop()])
        if luck.random() < _BROWNOUT_FAILURES:
            return steps.error(503, after=0.5)
        return self._reply(call, ticket, luck.uniform(2.5, 4.5))

    def anthropic(self, call: Call) -> Step:
        """now and then a 529 or a hang"""
        ticket, luck = self._receive(call)
        if ticket and ticket.mishap == "overload" and self._requests[ticket, call.target] == 1:
            return steps.error(529)
        return self._reply(call, ticket, luck.uniform(1.0, 2.5))

    def email(self, call: Call) -> Step:
        """lost acknowledgements and refused connections"""
        ticket = self._by_email.get(call.body["to"])
        self._requests[ticket, call.target] += 1
        mishap = ticket.mishap if ticket and self._requests[ticket, call.target] == 1 else None
        if mishap == "lost ack":
            return steps.lost_ack()
        return steps.drop() if mishap == "email refused" else steps.answer(after=0.2)

    def _receive(self, call: Call) -> tuple[Ticket | None, random.Random]:
        numbers = re.findall(r"#(\d+)", call.prompt)
        ticket = next(filter(None, map(self._by_number.get, reversed(numbers))), None)
        self._requests[ticket, call.target] += 1
        request = (ticket and ticket.number, call.target, self._requests[ticket, call.target])
        return ticket, random.Random(f"{self._plan.seed} {request}")

    def _reply(self, call: Call, ticket: Ticket | None, after: float) -> Step:
        if ticket is None or PASSAGES[ticket.topic] not in call.prompt:
            return steps.answer(json.dumps({"reply": _NO_ANSWER}), after=after)
        asked = self._requests[ticket, "openai"] + self._requests[ticket, "anthropic"]
        if ticket.mishap == "hang" and asked == 1:
            return steps.drop(after=HANG)
        text = json.dumps({"reply": ticket.reply})
        if not self._is_confused(call, ticket):
            return steps.answer(text, after=after)
        return [
            steps.answer("Sure, I would be happy to help with that.", after=after),
            steps.answer('{"reply": ""}', after=after),
            steps.truncated(text, words=4, after=after),
        ][ticket.number % 3]

    def _is_confused(self, call: Call, ticket: Ticket) -> bool:
        """A prompt that confused the weak model once does so every time."""
        if ticket.mishap != "bad output" or call.model != WEAK_MODEL:
            return False
        return self._confusing_prompts.setdefault(ticket, call.prompt) == call.prompt
