"""How an identification ends."""

from dataclasses import dataclass
from enum import StrEnum

STRANGER = "(stranger)"
"""The key of "nobody who is enrolled" in a posterior."""


class Outcome(StrEnum):
    KNOWN = "known"
    STRANGER = "stranger"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Verdict:
    """``person`` is None unless known. ``probability`` is the posterior of the answer, or of the leading guess."""

    outcome: Outcome
    person: str | None
    probability: float


def as_percent(probability: float) -> str:
    """A probability for people to read, never rounded up to certainty."""
    return f"{min(probability, 0.999):.1%}"
