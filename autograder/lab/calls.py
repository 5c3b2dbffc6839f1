"""The call log: what was asked of each simulated service, and how it went."""

from dataclasses import dataclass, field
from typing import Any

# Made-up prices, in credits for each reply that the provider starts to generate.
PRICES = {"gpt-4o-mini": 1, "claude-haiku-4-5": 2, "gpt-4o": 10, "claude-sonnet-4-6": 12}
OTHER_PRICE = 10


@dataclass
class Call:
    """One request. Times are seconds since the simulation began, to the millisecond.

    `outcome` is "ok", a status such as "503", or one of "timeout", "dropped", "cancelled",
    "truncated", "ended early", "stream error", "ack lost", "duplicate" and "waiting".
    """

    target: str
    start: float
    prompt: str = ""
    model: str = ""
    client: int | None = None
    body: dict[str, Any] = field(default_factory=dict, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    end: float = 0.0
    outcome: str = "waiting"
    cost: int = 0

    @property
    def ok(self) -> bool:
        return self.outcome in ("ok", "duplicate")

    @property
    def duration(self) -> float:
        return round(self.end - self.start, 3)


@dataclass(frozen=True)
class Email:
    """A message that reached its recipient."""

    to: str
    body: str
    idempotency_key: str | None
    at: float
