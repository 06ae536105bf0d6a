"""The posterior over who the player is, and the rule that turns it into a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.information import softmax
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict

CLOSED_SET_THRESHOLD = 0.99
STRANGER_THRESHOLD = 0.997
"""Stopping early turns away an enrolled player whom another cue might have named, so it takes near certainty."""
LAST_STRANGER_THRESHOLD = 0.9
"""When the evidence has run out, nobody is named either way."""


@dataclass(frozen=True)
class Stopping:
    """The posteriors at which an identification ends. A closed set has no threshold for a ``stranger``."""

    known: float
    stranger: float | None = None

    @classmethod
    def of(cls, open_set: bool, false_accept_rate: float, threshold: float | None = None) -> "Stopping":
        """The rule for an estimator's settings, which are checked here."""
        if not 0 < false_accept_rate < 1:
            raise CuedIdError(f"false_accept_rate must lie between 0 and 1, such as 0.01, not {false_accept_rate}.")
        if threshold is not None and not 0 < threshold <= 1:
            raise CuedIdError(f"threshold must be a probability, such as 0.99, not {threshold}.")
        if not open_set:
            return cls(threshold or CLOSED_SET_THRESHOLD)
        # Ville's inequality: a stranger's odds of being enrolled ever reach 1 / rate with at most that probability.
        return cls(threshold or 1 / (1 + false_accept_rate), STRANGER_THRESHOLD)


class Belief:
    """Who the player may be. At first, a stranger is as likely as all the enrolled together.

    Attributes
    ----------
    probabilities : (hypotheses,)
        For the people in order and then, in an open set, the stranger.
    """

    def __init__(
        self,
        people: Sequence[str],
        stopping: Stopping,
        claim: str | None = None,
        prior: Mapping[str, float] | None = None,
    ) -> None:
        self.people, self.stopping = list(people), stopping
        if claim is not None and claim not in self.people:
            raise CuedIdError(f"{claim!r} is not enrolled, so the claim cannot be checked.")
        self._claim = None if claim is None else self.people.index(claim)
        weights = np.array([(prior or {}).get(person, 1.0) for person in people])
        self._log_prior = np.log(weights / weights.mean() + 1e-300)
        if stopping.stranger is not None:
            self._log_prior = np.append(self._log_prior, np.log(len(people)))
        self.probabilities = softmax(self._log_prior)

    @property
    def posterior(self) -> dict[str, float]:
        """The probability of each person and of `STRANGER`, which a closed set holds at 0."""
        return dict(zip([*self.people, STRANGER], [*self.probabilities.tolist(), 0.0], strict=False))

    def update(self, log_likelihood: np.ndarray) -> None:
        """Apply Bayes' rule to the prior and the ``log_likelihood`` (hypotheses,) of everything observed so far."""
        self.probabilities = softmax(self._log_prior + log_likelihood)

    def decide(self, is_last: bool, is_thorough: bool = True) -> Verdict | None:
        """The verdict, or None while more evidence is both needed and to be had.

        Unless the evidence ``is_thorough``, a poor match may be the evidence's fault, and nobody is called a stranger.
        """
        best = int(self.probabilities[: len(self.people)].argmax())
        probability = float(self.probabilities[best])
        if self._claim not in (None, best) and probability >= self.stopping.known:
            return Verdict(Outcome.STRANGER, None, probability)
        if probability >= self.stopping.known or (is_last and self.stopping.stranger is None and self._claim is None):
            return Verdict(Outcome.KNOWN, self.people[best], probability)
        bar = self.stopping.stranger if is_thorough else None
        if bar is not None and self.probabilities[-1] >= (min(bar, LAST_STRANGER_THRESHOLD) if is_last else bar):
            return Verdict(Outcome.STRANGER, None, float(self.probabilities[-1]))
        return self.undecided() if is_last else None

    def undecided(self) -> Verdict:
        return Verdict(Outcome.UNDECIDED, None, float(self.probabilities.max()))
