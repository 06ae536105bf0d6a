"""Algorithm 1 of the paper: choose a cue, observe the response, update the posterior, stop when sure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.information import softmax
from cuedid_game.recognition.response_model import Tally
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.skeleton import Clip


class Strategy(StrEnum):
    INFORMATION_GAIN = "information-gain"
    RANDOM = "random"


@dataclass(frozen=True)
class Stopping:
    """The posteriors at which an identification ends. A closed set has no threshold for a ``stranger``."""

    known: float
    stranger: float | None = None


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
    ) -> None:
        self.cues = list(dict.fromkeys(cues))
        if isinstance(cues, str) or not self.cues:
            raise CuedIdError(f"An identification needs a list of at least one cue, not {cues!r}.")
        if max_cues < 1:
            raise CuedIdError(f"max_cues must be at least 1, not {max_cues}.")
        if strategy not in tuple(Strategy):
            raise CuedIdError(f"Unknown strategy {strategy!r}. Use {' or '.join(Strategy)}.")
        self.max_cues, self.strategy, self.stopping = max_cues, Strategy(strategy), stopping
        self.verdict: Verdict | None = None
        self.shown: list[str] = []
        self._tally = tally
        self._random = np.random.default_rng(random_state)
        self._skips: Counter[str] = Counter()
        self._n_responses = 0
        self._n_people = len(people)
        self._hypotheses = list(people)
        self._log_prior = np.zeros(len(people))
        if stopping.stranger is not None:  # A stranger is as likely as all the enrolled together.
            self._hypotheses.append(STRANGER)
            self._log_prior = np.append(self._log_prior, np.log(len(people)))
        self._update()

    @property
    def posterior(self) -> dict[str, float]:
        """The probability of each person and of `STRANGER`, which a closed-set method holds at 0."""
        posterior = dict(zip(self._hypotheses, self._posterior.tolist(), strict=True))
        posterior.setdefault(STRANGER, 0.0)
        return posterior

    @property
    def gains(self) -> dict[str, float]:
        """The bits that each allowed cue is expected to tell, were it shown next."""
        if self._gains is None:
            self._gains = dict(zip(self.cues, self._tally.gains(self.cues, self._posterior).tolist(), strict=True))
        return dict(self._gains)

    def next_cue(self) -> str:
        """The cue to show now. Skipped cues come again only when every cue was skipped."""
        fewest = min(self._skips[cue] for cue in self.cues)
        open_cues = [cue for cue in self.cues if self._skips[cue] == fewest]
        if self.strategy == Strategy.RANDOM:
            return open_cues[self._random.integers(len(open_cues))]
        return max(open_cues, key=self.gains.__getitem__)

    def observe(self, cue: str, clip: Clip) -> None:
        """Take the response to any cue. One that shows nothing, such as a clip of unseen joints, counts as skipped."""
        if not self._tally.observe(cue, clip):
            self.skip(cue)
            return
        self._n_responses += 1
        self._update()
        self._count(cue)

    def skip(self, cue: str) -> None:
        """Note a cue that got no usable response. It counts towards the limit and tells nothing."""
        self._skips[cue] += 1
        self._count(cue)

    def observe_body(self, clip: Clip) -> None:
        """Take the body as the player steps up. It moves the posterior if the model uses bodies, but never decides."""
        self._tally.observe_body(clip)
        self._update()

    def _update(self) -> None:
        self._posterior = softmax(self._log_prior + self._tally.log_likelihood)
        self._gains: dict[str, float] | None = None

    def _count(self, cue: str) -> None:
        self.shown.append(cue)
        self.verdict = self.verdict or self._decide(is_last=len(self.shown) >= self.max_cues)

    def _decide(self, is_last: bool) -> Verdict | None:
        best = int(self._posterior[: self._n_people].argmax())
        probability = float(self._posterior[best])
        if self._n_responses:
            is_closed = self.stopping.stranger is None
            if probability >= self.stopping.known or (is_closed and is_last):
                return Verdict(Outcome.KNOWN, self._hypotheses[best], probability)
            if not is_closed and self._posterior[-1] >= self.stopping.stranger:
                return Verdict(Outcome.STRANGER, None, float(self._posterior[-1]))
        return Verdict(Outcome.UNDECIDED, None, float(self._posterior.max())) if is_last else None
