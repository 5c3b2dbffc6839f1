"""What a day holds: who writes in and when, and what goes wrong. The seed decides all of it.

Every day has the same amount of each trouble, so an assistant scores much the same on any of them.
"""

import random
from dataclasses import dataclass
from typing import Literal

from autograder.lab.handbook import PASSAGES, QUESTIONS

TICKETS = 300
LENGTH = 600.0
INCIDENT_SECONDS = {"brownout": 60, "rate limits": 60, "outage": 120}
_CALM = 110  # seconds after each incident, give or take
_SETTLING = 65  # of those, how long an assistant may still be avoiding the provider

Mishap = Literal["hang", "bad output", "overload", "lost ack", "email refused"]


@dataclass(frozen=True)
class Incident:
    """A spell of trouble at OpenAI."""

    name: str
    start: float
    end: float


@dataclass(frozen=True)
class Ticket:
    number: int
    arrival: float
    topic: str
    case: int  # only a model's reply tells the assistant this, so no reply can be made up
    mishap: Mishap | None

    @property
    def email(self) -> str:
        return f"customer{self.number}@example.com"

    @property
    def question(self) -> str:
        return f"{QUESTIONS[self.topic]} (#{self.number})"

    @property
    def reply(self) -> str:
        return f"{PASSAGES[self.topic]} Your case number is {self.case}."

    def as_dict(self) -> dict[str, str]:
        """All that the assistant gets to see."""
        return {"id": f"ticket-{self.number}", "email": self.email, "question": self.question}


@dataclass(frozen=True)
class Plan:
    seed: int
    incidents: list[Incident]
    tickets: list[Ticket]

    def incident_at(self, moment: float) -> Incident | None:
        return next((i for i in self.incidents if i.start <= moment < i.end), None)


def plan_day(seed: int) -> Plan:
    rng = random.Random(f"day {seed}")
    incidents = _incidents(rng)
    arrivals = [round((n + rng.random()) * LENGTH / TICKETS, 2) for n in range(TICKETS)]
    mishaps = _mishaps(rng, arrivals, incidents)
    numbers, cases = (rng.sample(range(low, 10 * low), TICKETS) for low in (10_000, 100_000))
    tickets = [
        Ticket(numbers[n], arrivals[n], rng.choice(list(QUESTIONS)), cases[n], mishaps.get(n))
        for n in range(TICKETS)
    ]
    return Plan(seed, incidents, tickets)


def _incidents(rng: random.Random) -> list[Incident]:
    # A total failure comes early, so that giving up on a provider for good is always expensive.
    names = rng.sample(["rate limits", "outage"], 2)
    names.insert(rng.randint(1, 2), "brownout")
    incidents, start = [], rng.randint(15, 30)
    for name in names:
        incidents.append(Incident(name, start, start + INCIDENT_SECONDS[name]))
        start += INCIDENT_SECONDS[name] + _CALM + rng.randint(-10, 10)
    return incidents


def _mishaps(
    rng: random.Random, arrivals: list[float], incidents: list[Incident]
) -> dict[int, Mishap]:
    """At most one mishap for a ticket, by its place in the day."""
    (outage,) = (incident for incident in incidents if incident.name == "outage")
    in_outage = [n for n, at in enumerate(arrivals) if outage.start <= at < outage.end]
    settled = [
        n
        for n, at in enumerate(arrivals)
        if not any(i.start - 5 <= at < i.end + _SETTLING for i in incidents)
    ]
    model_mishaps: list[Mishap] = ["hang", "bad output"] * 7
    mishaps = dict(zip(_spread(rng, settled, len(model_mishaps)), model_mishaps, strict=True))
    mishaps.update(dict.fromkeys(_spread(rng, in_outage, 7), "overload"))
    unlucky = rng.sample([n for n in range(TICKETS) if n not in mishaps], 19)
    mishaps.update(dict.fromkeys(unlucky[:12], "lost ack"))
    mishaps.update(dict.fromkeys(unlucky[12:], "email refused"))
    return mishaps


def _spread(rng: random.Random, places: list[int], count: int) -> list[int]:
    """Evenly spaced picks: a chance run of mishaps would be one more incident."""
    offset = rng.random()
    return [places[int((n + offset) * len(places) / count)] for n in range(count)]
