"""What a model of walks must offer.

Hypotheses are the enrolled people in sorted order and then, for an open-set model, the stranger.
"""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from cuedid_game.skeleton import Clip


class RunTally(Protocol):
    """The evidence of one run. Each look at it gives log p(the run so far | hypothesis), up to a constant."""

    def observe(self, clip: Clip) -> Iterator[np.ndarray]:
        """Add the run's next frames, and take every look that they allow."""

    def finish(self) -> Iterator[np.ndarray]:
        """Take any look that had to wait for the end of the run."""


class WalkModel(Protocol):
    """p(walk | person)."""

    open_set: bool

    def fit(self, walks: dict[str, list[Clip]]) -> None:
        """Learn each person's clips afresh, oldest first."""

    def probabilities(self, clips: Sequence[Clip]) -> np.ndarray:
        """(clips, people), given that each clip is of someone enrolled."""

    def begin(self) -> RunTally:
        """An empty tally for a new run."""
