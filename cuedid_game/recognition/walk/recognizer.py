"""The estimator that recognises people as they walk by."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any, Protocol

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.estimator import Estimator
from cuedid_game.recognition.gallery import listed_clips
from cuedid_game.recognition.identification import Belief
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.recognition.walk.limbs import LimbModel
from cuedid_game.recognition.walk.model import GaitModel
from cuedid_game.skeleton import Clip

METHODS = ("cuedid", "mog", "sht")
LEAST_LOOKS = 5
"""Four seconds. A shorter pass shows one side from one angle, too little to call someone a stranger as it ends."""


class RunTally(Protocol):
    """The evidence of one run. Each look at it gives log p(the run so far | hypothesis), up to a constant."""

    def observe(self, clip: Clip) -> Iterator[np.ndarray]:
        """Add the run's next frames, and take every look that they allow."""

    def finish(self) -> Iterator[np.ndarray]:
        """Take any look that had to wait for the end of the run. Frames that follow are of another walk."""


class WalkRecognizer(Estimator):
    """Who walks like this? Clips may be whole walks or parts of them, from either Kinect. Cues are ignored.

    Parameters
    ----------
    method : "cuedid", "mog" or "sht"
        "mog" and "sht" are the paper's mixture of Gaussians and sequential test. They are closed set: they decline
        to answer below ``threshold``, but cannot tell a stranger.
    false_accept_rate : float
        The largest share of strangers' runs that "cuedid" may give a name.
    threshold : float, optional
        The posterior at which someone is named. By default it follows from ``false_accept_rate``, or is 0.99 for a
        closed-set method.
    random_state : int, optional
        Taken so that `Recognizer`'s settings carry over. No method here draws random numbers.
    """

    may_guess = False

    def __init__(
        self,
        method: Any = "cuedid",
        false_accept_rate: float = 0.01,
        threshold: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.method = method
        self.false_accept_rate = false_accept_rate
        self.threshold = threshold
        self.random_state = random_state

    def start(self, claim: str | None = None) -> "WalkIdentification":
        """Begin to identify one run, or to check that it is of the person in ``claim``."""
        belief = self._belief(claim)
        return WalkIdentification(self.model_.begin(), belief)

    def _weigh(self, clips: list[Clip], cues: list) -> np.ndarray | None:
        tally: RunTally = self.model_.begin()
        looks = [look for clip in clips for look in (*tally.observe(clip), *tally.finish())]
        return looks[-1] if looks else None

    def _new_model(self) -> GaitModel | LimbModel:
        if isinstance(self.method, GaitModel):
            return deepcopy(self.method)
        if self.method not in METHODS:
            raise CuedIdError(f"Unknown method {self.method!r}. Use {', '.join(METHODS)}.")
        return GaitModel() if self.method == "cuedid" else LimbModel(sequential=self.method == "sht")


class WalkIdentification:
    """One run's identification: `observe` its frames, in pieces of any length, until `verdict` or `finish`.

    Attributes
    ----------
    verdict : Verdict or None
        None until the identification ends. Later frames change nothing.
    """

    def __init__(self, tally: RunTally, belief: Belief) -> None:
        self._tally, self._belief, self._n_looks = tally, belief, 0
        self.verdict: Verdict | None = None

    @property
    def posterior(self) -> dict[str, float]:
        """The probability of each person and of `STRANGER`, which a closed-set method holds at 0."""
        return self._belief.posterior

    def observe(self, clip: Clip) -> Verdict | None:
        """Take the run's next frames, and give the verdict if there is one by now."""
        if self.verdict is None:
            self._look(self._tally.observe(listed_clips([clip])[0]))
        return self.verdict

    def finish(self) -> Verdict:
        """End the run. If it has not settled the matter, the verdict is undecided, or stranger where that is likely."""
        if self.verdict is None:
            self._look(self._tally.finish())
        if self.verdict is None and self._n_looks >= LEAST_LOOKS:
            self.verdict = self._belief.decide(is_last=True, may_guess=False)
        self.verdict = self.verdict or self._belief.undecided()
        return self.verdict

    def _look(self, log_likelihoods: Iterable[np.ndarray]) -> None:
        for log_likelihood in log_likelihoods:
            self._n_looks += 1
            self._belief.update(log_likelihood)
            self.verdict = self._belief.decide(is_last=False)
            if self.verdict:
                return
