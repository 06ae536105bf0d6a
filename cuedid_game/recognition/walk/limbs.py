"""The walk-by paper's nine limb lengths, and its two ways to recognise people from them.

The paper's method section is missing. Its mixture is taken to be one Gaussian a person, with shared diagonal noise and
priors by frequency, and its sequential test to be that likelihood accumulated over a run.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.features import mean_seen
from cuedid_game.recognition.gallery import Gallery, cached
from cuedid_game.recognition.information import TINY, softmax
from cuedid_game.skeleton import Clip, Joint, Tracking

_LIMBS = {
    "Head-ShoulderCenter": ("HEAD", "NECK"),
    "ShoulderCenter-Shoulder": ("NECK", "SHOULDER_{}"),
    "Shoulder-Elbow": ("SHOULDER_{}", "ELBOW_{}"),
    "Elbow-Wrist": ("ELBOW_{}", "WRIST_{}"),
    "ShoulderCenter-Spine": ("NECK", "SPINE_MID"),
    "Spine-HipCenter": ("SPINE_MID", "SPINE_BASE"),
    "HipCenter-Hip": ("SPINE_BASE", "HIP_{}"),
    "Hip-Knee": ("HIP_{}", "KNEE_{}"),
    "Knee-Ankle": ("KNEE_{}", "ANKLE_{}"),
}
_ENDS = np.array(
    [[[Joint[end.format(side)] for end in limb] for limb in _LIMBS.values()] for side in ("LEFT", "RIGHT")]
)
SMALLEST_NOISE_M = 0.001


def limb_lengths(clip: Clip) -> np.ndarray:
    """(frames, 9) in metres, by the paper's rules.

    A part with an inferred or missing joint is absent. Left and right are averaged, or the one that is present is
    taken. A frame that still lacks a length is dropped.
    """
    return _whole_frames(_seen_lengths(clip))


def _whole_frames(lengths: np.ndarray) -> np.ndarray:
    return lengths[~np.isnan(lengths).any(axis=1)]


def _seen_lengths(clip: Clip) -> np.ndarray:
    return cached("limb lengths", partial(map, _measure), [clip])[0]


def _measure(clip: Clip) -> np.ndarray:
    tracked = np.where((clip.states == Tracking.TRACKED)[..., None], clip.joints, np.nan)
    parts = np.linalg.norm(tracked[:, _ENDS[..., 0]] - tracked[:, _ENDS[..., 1]], axis=-1)
    return mean_seen(parts.swapaxes(0, 1))


class Mixture:
    """One Gaussian a person. ``frames`` holds each person's limb lengths (frames, 9), at least one frame each."""

    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        counts = np.array([len(lengths) for lengths in frames])
        self.means = np.array([lengths.mean(axis=0) for lengths in frames])
        variance = counts @ np.array([lengths.var(axis=0) for lengths in frames]) / counts.sum()
        self.noise = np.maximum(np.sqrt(variance), SMALLEST_NOISE_M)
        self.log_prior = np.log(counts / counts.sum())

    def log_likelihoods(self, lengths: np.ndarray) -> np.ndarray:
        """(frames, people), up to a constant a frame."""
        centre = self.means.mean(axis=0)
        means = (self.means - centre) / self.noise
        return (lengths - centre) / self.noise @ means.T - (means * means).sum(axis=1) / 2


class LimbModel:
    """The mixture frame by frame, averaged over a run; or, if ``sequential``, the sequential test."""

    open_set = False

    def __init__(self, sequential: bool) -> None:
        self.sequential = sequential

    def __str__(self) -> str:
        return "sht" if self.sequential else "mog"

    def fit(self, gallery: Gallery, evidence: str) -> None:
        walks: dict[str, list[np.ndarray]] = {person: [] for person in gallery.people.index}
        for clip, person in zip(gallery.clips, gallery.people.tolist(), strict=True):
            walks[person].append(_seen_lengths(clip))
        seen = {person: np.concatenate(lengths) for person, lengths in walks.items()}
        # A limb that the sensor never saw in anyone, as behind a counter, would otherwise drop every frame.
        self.limbs = np.flatnonzero(~np.isnan(np.concatenate(list(seen.values()))).all(axis=0))
        frames = {person: _whole_frames(lengths[:, self.limbs]) for person, lengths in seen.items()}
        for person, lengths in frames.items():
            if not lengths.size:
                raise CuedIdError(
                    f"No frame of {person!r} has all limbs tracked, which mog and sht need. "
                    "Record them again with the whole body in view, or use the method cuedid."
                )
        self.mixture = Mixture(list(frames.values()))

    def measure(self, clip: Clip) -> np.ndarray:
        return _whole_frames(_seen_lengths(clip)[:, self.limbs])

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str] | None) -> np.ndarray:
        tallies = [self.begin() for _ in clips]
        for tally, clip in zip(tallies, clips, strict=True):
            tally.observe(clip)
        return np.array([tally.log_likelihood for tally in tallies])

    def begin(self) -> "Sequential | Averaged":
        return (Sequential if self.sequential else Averaged)(self.mixture, self.measure)


class Sequential:
    """Adds up the frames' log likelihoods, and looks after each."""

    def __init__(self, mixture: Mixture, measure: Callable[[Clip], np.ndarray]) -> None:
        self._mixture, self._measure = mixture, measure
        self.log_likelihood = mixture.log_prior

    def observe(self, clip: Clip) -> Iterator[np.ndarray]:
        looks = np.vstack([self.log_likelihood, self._mixture.log_likelihoods(self._measure(clip))]).cumsum(axis=0)
        self.log_likelihood = looks[-1].copy()
        return iter(looks[1:])

    def finish(self) -> Iterator[np.ndarray]:
        return iter(())


class Averaged:
    """Judges each frame alone, and looks at the mean of their posteriors when the run ends."""

    def __init__(self, mixture: Mixture, measure: Callable[[Clip], np.ndarray]) -> None:
        self._mixture, self._measure = mixture, measure
        self._votes = np.zeros(len(mixture.means))

    @property
    def log_likelihood(self) -> np.ndarray:
        return np.log(self._votes + TINY) if self._votes.any() else self._mixture.log_prior

    def observe(self, clip: Clip) -> Iterator[np.ndarray]:
        self._votes += softmax(self._mixture.log_prior + self._mixture.log_likelihoods(self._measure(clip))).sum(axis=0)
        return iter(())

    def finish(self) -> Iterator[np.ndarray]:
        if self._votes.any():
            yield self.log_likelihood
