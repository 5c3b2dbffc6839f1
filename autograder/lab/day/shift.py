"""Runs an assistant through one day."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from llama_index.core.retrievers import BaseRetriever

from autograder.lab.calls import Call
from autograder.lab.crowd import Caller, concurrently
from autograder.lab.day.measures import Measures, Outcome, measure, outcomes_of
from autograder.lab.day.plan import TICKETS, Plan, plan_day
from autograder.lab.day.troubles import Troubles
from autograder.lab.handbook import handbook_index
from autograder.lab.run import Run
from autograder.lab.services import send_email
from autograder.lab.simulation import simulate
from autograder.lab.world import current_world
from autograder.language import _

MAX_REQUESTS = 5 * TICKETS  # emails included

Assistant = Callable[[dict[str, str]], Any]
Builder = Callable[[BaseRetriever, Callable[..., str]], Assistant]


@dataclass(repr=False)
class Day:
    """What happened. As a cell's last value, it shows a summary and a plot."""

    plan: Plan
    run: Run

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return outcomes_of(self.plan.tickets, self.run)

    @cached_property
    def requests(self) -> list[Call]:
        """The requests to model providers, in order."""
        return [call for call in self.run.calls if call.model]

    @cached_property
    def measures(self) -> Measures:
        return measure(self.outcomes, self.requests)

    @property
    def errors(self) -> list[BaseException]:
        """What the assistant raised, in the order of the tickets."""
        return [caller.error for caller in self.run.result or [] if caller.error is not None]

    def __repr__(self) -> str:
        lines = [
            _("Answered {answered} of {tickets} tickets with {requests} provider requests.").format(
                answered=sum(outcome.answered for outcome in self.outcomes),
                tickets=len(self.outcomes),
                requests=len(self.requests),
            )
        ]
        if self.run.result is None:
            lines.append(self.run.ending)
        kinds = Counter(type(error).__name__ for error in self.errors)
        if counts := ", ".join(f"{n} {kind}" for kind, n in kinds.most_common()):
            lines.append(_("Raised {error}").format(error=counts))
        return "\n".join(lines)

    def plot(self) -> None:
        """Show each ticket's latency, and the requests to each provider, over the day."""
        from autograder.lab.day.plots import draw_day
        from autograder.lab.timeline import show_figure

        figure = draw_day(self.plan, self.outcomes, self.requests)
        show_figure(figure, _("Timeline. {summary}").format(summary=self))

    def _ipython_display_(self) -> None:
        print(self)
        self.plot()


def run_day(build: Builder, seed: int = 0) -> Day:
    """Call `build(retriever, send_email)` once, and give what it returns each ticket in a thread.

    The same seed gives the same tickets and the same faults.
    """
    plan = plan_day(seed)
    troubles = Troubles(plan)
    retriever = handbook_index().as_retriever(similarity_top_k=2)

    def work() -> list[Caller]:
        assistant = build(retriever, send_email)
        if not callable(assistant):
            message = _("The builder must return a function that takes a ticket, not {kind}.")
            raise TypeError(message.format(kind=type(assistant).__name__))
        # Customers keep to the plan, however long the assistant took to start.
        arrivals = [ticket.arrival - current_world().now for ticket in plan.tickets]
        return concurrently(assistant, [ticket.as_dict() for ticket in plan.tickets], arrivals)

    run = simulate(
        work,
        openai=troubles.openai,
        anthropic=troubles.anthropic,
        email=troubles.email,
        seed=seed,
        max_requests=MAX_REQUESTS,
    )
    return Day(plan, run)
