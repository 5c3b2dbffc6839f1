"""How each ticket ended, and the five numbers that sum up a day."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from autograder.lab.calls import Call, Email
from autograder.lab.day.plan import Ticket
from autograder.lab.run import Run


@dataclass(frozen=True)
class Outcome:
    arrival: float
    answered: bool
    latency: float  # until the answer arrived, or else until the assistant stopped trying
    emails: int


@dataclass(frozen=True)
class Measures:
    """A day's results."""

    success: float  # the share of tickets answered
    p99: float  # seconds within which 99% of tickets ended
    cost: float  # credits per ticket
    load: float  # provider requests per ticket; a ticket needs one
    duplicates: float  # emails beyond the first for a ticket

    def missed(self, targets: Mapping[str, float]) -> list[str]:
        """The measures that are worse than their targets."""
        return [
            name
            for name, value in asdict(self).items()
            if (value < targets[name] if name == "success" else value > targets[name])
        ]

    def written(self) -> dict[str, str]:
        return {
            "success": f"{self.success:.2%}",
            "p99": f"{self.p99:.1f} s",
            "cost": f"{self.cost:.2f}",
            "load": f"{self.load:.2f}",
            "duplicates": f"{self.duplicates:g}",
        }


def outcomes_of(tickets: Sequence[Ticket], run: Run) -> list[Outcome]:
    """`run.result` holds a caller for each ticket, unless the day never came to its end."""
    inboxes: dict[str, list[Email]] = defaultdict(list)
    for email in run.emails:
        inboxes[email.to].append(email)
    ends = [caller.end for caller in run.result] if run.result else [math.inf] * len(tickets)
    outcomes = []
    for ticket, end in zip(tickets, ends, strict=True):
        inbox = inboxes[ticket.email]
        answers = [email.at for email in inbox if _answers(email, ticket)]
        latency = round(min(answers, default=end) - ticket.arrival, 3)
        outcomes.append(Outcome(ticket.arrival, bool(answers), latency, len(inbox)))
    return outcomes


def _answers(email: Email, ticket: Ticket) -> bool:
    """A greeting around the reply is fine. The model's raw JSON is not."""
    return ticket.reply in email.body and '"reply"' not in email.body


def measure(outcomes: Sequence[Outcome], requests: Sequence[Call]) -> Measures:
    count = len(outcomes)
    return Measures(
        success=sum(outcome.answered for outcome in outcomes) / count,
        p99=sorted(outcome.latency for outcome in outcomes)[math.ceil(count * 99 / 100) - 1],
        cost=sum(request.cost for request in requests) / count,
        load=len(requests) / count,
        duplicates=sum(max(outcome.emails - 1, 0) for outcome in outcomes),
    )
