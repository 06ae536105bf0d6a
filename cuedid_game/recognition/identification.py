"""Algorithm 1 of the paper: choose a cue, observe the response, update the posterior, stop when sure."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.information import TINY, softmax
from cuedid_game.recognition.response_model import Tally
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.skeleton import Clip

CLOSED_SET_THRESHOLD = 0.99
STRANGER_THRESHOLD = 0.997
"""Stopping early turns away an enrolled player whom another cue might have named, so it takes near certainty."""
LAST_STRANGER_THRESHOLD = 0.9
"""When the evidence has run out, nobody is named either way."""
LEAST_ODDS = 10
"""Slack never takes the odds that a name needs below this."""
_NUMBER = (int, float, np.integer, np.floating)


@dataclass(frozen=True)
class Stopping:
    """The posteriors at which an identification ends. A closed set has no threshold for a ``stranger``."""

    known: float
    stranger: float | None = None

    @classmethod
    def of(
        cls, open_set: bool, false_accept_rate: float, threshold: float | None = None, slack: float = 1
    ) -> "Stopping":
        """The rule for an estimator's settings, which are checked here.

        By Ville's inequality, a stranger's odds ever reach 1 / rate with at most that probability. A model that is
        measured to stay well below this bound gives its ``slack``, by which the odds asked of a name are divided.
        """
        if not (isinstance(false_accept_rate, _NUMBER) and 0 < false_accept_rate < 1):
            raise CuedIdError(f"false_accept_rate must lie between 0 and 1, such as 0.01, not {false_accept_rate!r}.")
        if threshold is not None and not (isinstance(threshold, _NUMBER) and 0 < threshold <= 1):
            raise CuedIdError(f"threshold must be a probability, such as 0.99, not {threshold!r}.")
        if not open_set:
            return cls(threshold or CLOSED_SET_THRESHOLD)
        return cls(
            threshold or 1 / (1 + min(false_accept_rate * slack, max(false_accept_rate, LEAST_ODDS**-1))),
            STRANGER_THRESHOLD,
        )


class Belief:
    """Who the player may be, and the verdict that follows.

    At first a stranger is as likely as all the enrolled together, who share their half by the weights in ``prior``.
    With a ``claim``, that person is as likely as everyone else together, and nobody else is ever named.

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
        weights = _weights(self.people, prior)
        if stopping.stranger is not None:
            weights = np.append(weights, weights.sum())
        if self._claim is not None:
            weights[self._claim] = np.delete(weights, self._claim).sum()
        self._log_prior = np.log(weights + TINY)
        self.probabilities = softmax(self._log_prior)

    @property
    def posterior(self) -> dict[str, float]:
        """The probability of each person and of `STRANGER`, which a closed set holds at 0."""
        return dict(zip([*self.people, STRANGER], [*self.probabilities.tolist(), 0.0], strict=False))

    def update(self, log_likelihood: np.ndarray) -> None:
        """Apply Bayes' rule to the prior and the ``log_likelihood`` (hypotheses,) of everything observed so far."""
        self.probabilities = softmax(self._log_prior + log_likelihood)

    def decide(self, is_last: bool, may_guess: bool = True) -> Verdict | None:
        """The verdict, or None while more evidence is both needed and to be had.

        A closed set that ``may_guess`` ends with its leader, however unsure. To a claim, "stranger" means that it is
        someone else, enrolled or not.
        """
        best = int(self.probabilities[: len(self.people)].argmax()) if self._claim is None else self._claim
        probability, is_open = float(self.probabilities[best]), self.stopping.stranger is not None
        if probability >= self.stopping.known or (is_last and may_guess and not is_open and self._claim is None):
            return Verdict(Outcome.KNOWN, self.people[best], probability)
        against = 1 - probability if self._claim is not None else float(self.probabilities[-1]) * is_open
        if against >= (LAST_STRANGER_THRESHOLD if is_last else self.stopping.stranger or STRANGER_THRESHOLD):
            return Verdict(Outcome.STRANGER, None, against)
        return self.undecided() if is_last else None

    def undecided(self) -> Verdict:
        """With the probability of the claim, or else of the leading guess."""
        leading = self.probabilities.max() if self._claim is None else self.probabilities[self._claim]
        return Verdict(Outcome.UNDECIDED, None, float(leading))


def _weights(people: list[str], prior: Mapping[str, float] | None) -> np.ndarray:
    if prior is None:
        return np.ones(len(people))
    if isinstance(prior, Mapping) and all(isinstance(one, _NUMBER) and 0 <= one < np.inf for one in prior.values()):
        weights = np.array([prior.get(person, 1) for person in people], float)
        if weights.any():
            return weights
    raise CuedIdError("A prior maps people to weights of 0 or more, and someone's must be above 0.")


class Strategy(StrEnum):
    INFORMATION_GAIN = "information-gain"
    RANDOM = "random"


class Identification:
    """One player's identification. The caller owns the loop: `next_cue`, then `observe` or `skip`, until `verdict`.

    Attributes
    ----------
    verdict : Verdict or None
        None until the identification ends. Later responses still move the posterior, but not the verdict.
    shown : list of str
        The cues observed or skipped so far.
    """

    def __init__(
        self,
        tally: Tally,
        people: Sequence[str],
        stopping: Stopping,
        cues: Iterable[str],
        max_cues: int,
        strategy: str = Strategy.INFORMATION_GAIN,
        random_state: int | np.random.Generator | None = None,
        claim: str | None = None,
        prior: Mapping[str, float] | None = None,
    ) -> None:
        self.cues = list(dict.fromkeys(cues)) if isinstance(cues, Iterable) else []
        if isinstance(cues, str) or not self.cues:
            raise CuedIdError(f"An identification needs a list of at least one cue, not {cues!r}.")
        if not isinstance(max_cues, int | np.integer) or max_cues < 1:
            raise CuedIdError(f"max_cues must be a whole number of at least 1, not {max_cues!r}.")
        if strategy not in tuple(Strategy):
            raise CuedIdError(f"Unknown strategy {strategy!r}. Use {' or '.join(Strategy)}.")
        self.max_cues, self.strategy, self.stopping = max_cues, Strategy(strategy), stopping
        self.verdict: Verdict | None = None
        self.shown: list[str | None] = []
        self._tally = tally
        try:
            self._random = np.random.default_rng(random_state)
        except (TypeError, ValueError):
            raise CuedIdError(f"random_state must be a whole number from 0 up, not {random_state!r}.") from None
        self._skips: Counter[str | None] = Counter()
        self._n_responses = 0
        self._belief = Belief(people, stopping, claim, prior)
        self._gains: dict[str, float] | None = None
        self._update()

    @property
    def posterior(self) -> dict[str, float]:
        """The probability of each person and of `STRANGER`."""
        return self._belief.posterior

    @property
    def gains(self) -> dict[str, float]:
        """The bits that each allowed cue is expected to tell, were it shown next."""
        if self._gains is None:
            bits = self._tally.gains(self.cues, self._belief.probabilities)
            self._gains = dict(zip(self.cues, bits.tolist(), strict=True))
        return dict(self._gains)

    def next_cue(self) -> str:
        """The cue to show now. Skipped cues come again only when every cue was skipped."""
        fewest = min(self._skips[cue] for cue in self.cues)
        open_cues = [cue for cue in self.cues if self._skips[cue] == fewest]
        if self.strategy == Strategy.RANDOM:
            return open_cues[self._random.integers(len(open_cues))]
        return max(open_cues, key=self.gains.__getitem__)

    def observe(self, cue: str | None, clip: Clip) -> None:
        """Take the response to any cue, or to None for an unknown action. One that shows nothing counts as skipped."""
        if not isinstance(cue, Hashable):
            raise CuedIdError(f"observe takes a cue's label and then a clip, not a {type(cue).__name__}.")
        if not self._tally.observe(cue, clip):
            self.skip(cue)
            return
        self._n_responses += 1
        self._update()
        self._count(cue)

    def skip(self, cue: str | None) -> None:
        """Note a cue that got no usable response. It counts towards the limit and tells nothing."""
        self._skips[cue] += 1
        self._count(cue)

    def observe_body(self, clip: Clip) -> None:
        """Take the body as the player steps up. It moves the posterior if the model uses bodies, but never decides."""
        self._tally.observe_body(clip)
        self._update()

    def _update(self) -> None:
        self._belief.update(self._tally.log_likelihood)
        self._gains = None

    def _count(self, cue: str | None) -> None:
        self.shown.append(cue)
        if self.verdict is not None:
            return
        is_last = len(self.shown) >= self.max_cues
        if self._n_responses:
            self.verdict = self._belief.decide(is_last)
        elif is_last:
            self.verdict = self._belief.undecided()
