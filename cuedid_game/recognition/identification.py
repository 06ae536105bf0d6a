"""Algorithm 1 of the paper: choose a cue, observe the response, update the posterior, stop when sure."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.belief import Belief, Stopping
from cuedid_game.recognition.response_model import Tally
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.skeleton import Clip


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
        self.cues = list(dict.fromkeys(cues))
        if isinstance(cues, str) or not self.cues:
            raise CuedIdError(f"An identification needs a list of at least one cue, not {cues!r}.")
        if max_cues < 1:
            raise CuedIdError(f"max_cues must be at least 1, not {max_cues}.")
        if strategy not in tuple(Strategy):
            raise CuedIdError(f"Unknown strategy {strategy!r}. Use {' or '.join(Strategy)}.")
        self.max_cues, self.strategy, self.stopping = max_cues, Strategy(strategy), stopping
        self.verdict: Verdict | None = None
        self.shown: list[str | None] = []
        self._tally = tally
        self._random = np.random.default_rng(random_state)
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
            self.verdict = self._belief.decide(is_last, getattr(self._tally, "is_thorough", True))
        elif is_last:
            self.verdict = self._belief.undecided()
