"""What a model of responses must offer for the posterior and cue choice to run on it.

Hypotheses are the gallery's people in sorted order and then, for an open-set model, the stranger.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from cuedid_game.recognition.gallery import Gallery
from cuedid_game.skeleton import Clip


class Tally(Protocol):
    """The evidence about one player so far. It has a memory, because a player's responses need not be independent."""

    @property
    def log_likelihood(self) -> np.ndarray:
        """(hypotheses,) log p(everything observed | hypothesis), up to a constant."""

    def observe(self, cue: str | None, clip: Clip) -> bool:
        """Add a response. False if nothing could be read from it."""

    def observe_body(self, clip: Clip) -> None:
        """Add a measurement of the player's body, if the model uses one."""

    def gains(self, cues: Sequence[str], posterior: np.ndarray) -> np.ndarray:
        """(cues,) bits that a response to each cue is expected to tell; see `information_gain`."""


class ResponseModel(Protocol):
    """p(response | cue, person)."""

    open_set: bool

    def fit(self, gallery: Gallery, evidence: str) -> None:
        """Learn the gallery afresh. ``evidence`` is "motion", "body" or "both"."""

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str] | None) -> np.ndarray:
        """(clips, people), each row on its own and up to a constant. Without cues, the actions are unknown."""

    def begin(self) -> Tally:
        """An empty tally for a new player."""
