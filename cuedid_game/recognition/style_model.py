"""``method="cuedid"``: likeness says who a player resembles, nearness whether it is really them (docs/method.md)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.arrays import mean_seen
from cuedid_game.recognition.calibration import CALIBRATIONS, nearness
from cuedid_game.recognition.cells import columns_of
from cuedid_game.recognition.closeness import Closeness, mean_squares
from cuedid_game.recognition.contrast import Contrast
from cuedid_game.recognition.cue_choice import expected_gains
from cuedid_game.recognition.features import body_features, motion_and_body_features, motion_features, posture_features
from cuedid_game.recognition.gallery import Gallery
from cuedid_game.skeleton import Clip

FEATURES = {"motion": motion_features, "body": body_features, "both": motion_and_body_features}
TRAITS = {"posture": posture_features, "body": body_features}

REPEAT_CORRELATION = 0.6
"""Between one player's responses to one cue. A second counts for a quarter of the first."""
LEAST_SEEN = 0.15
"""A clip that shows a smaller share of the features is no evidence."""
SEPARATION = 3.0
"""By how many standard deviations a response to an average cue sets its person apart."""


class StyleModel:
    """An open-set `ResponseModel` that shares each person's style between cues."""

    open_set = True

    def fit(self, gallery: Gallery, evidence: str) -> None:
        columns = columns_of(gallery)
        self.n_people = len(gallery.people)
        self.describe, self.calibration = FEATURES[evidence], CALIBRATIONS[evidence]
        self.contrast = Contrast(columns, self.n_people, self.describe)
        self.traits = {trait: Closeness(columns, self.n_people, TRAITS[trait]) for trait in self.calibration.nearness}
        self._contexts: dict[str | None, dict[str, int]] = {}
        for context, column in enumerate(columns):
            self._contexts.setdefault(column.cue, {})[column.mode] = context
        self._separations = _separations(self.contrast.clarity)

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str] | None) -> np.ndarray:
        features = self.describe(clips)
        contexts = np.array([self.context_of(cues[row] if cues else None, clip) for row, clip in enumerate(clips)])
        likeness = np.empty((len(clips), self.n_people), np.float32)
        for context in np.unique(contexts):
            likeness[contexts == context] = self.contrast.likeness(features[contexts == context], context)
        nearnesses = {}
        for trait, closeness in self.traits.items():
            squares = [mean_squares(closeness.departures(*pair)) for pair in zip(clips, contexts, strict=True)]
            nearnesses[trait] = nearness(np.array(squares), 1, closeness.liveliness)
        return self.calibration.log_ratios(likeness, nearnesses, 1)

    def begin(self) -> "StyleTally":
        return StyleTally(self)

    def context_of(self, cue: str | None, clip: Clip) -> int:
        """The cue in the clip's play mode. Failing that, the cue in the mode, or else any cue, that fits it best."""
        modes = self._contexts.get(cue, {})
        if clip.mode in modes:
            return modes[clip.mode]
        misfits = self.contrast.misfits(self.describe([clip])[0])
        return min(modes.values() or range(len(misfits)), key=misfits.__getitem__)

    def separations(self, cue: str) -> np.ndarray:
        """(people,) how clearly the cue shows each person. A cue that nobody enrolled is taken to be a poor one."""
        if cue not in self._contexts:
            return self._separations.min(axis=0) / 2
        return self._separations[list(self._contexts[cue].values())].max(axis=0)


class StyleTally:
    """Running means of the scores.

    Scores are averaged first and weighed afterwards, so what a player shows in every response, such as their build or
    a new pair of shoes, is one piece of evidence and not one a cue.
    """

    def __init__(self, model: StyleModel) -> None:
        self._model = model
        self._repeats: Counter[object] = Counter()
        self._n_responses = 0.0
        self._likeness = np.zeros(model.n_people, np.float32)
        self._departures: dict[str, np.ndarray] = {}
        self._n_measured = dict.fromkeys(model.traits, 0.0)

    @property
    def log_likelihood(self) -> np.ndarray:
        nearnesses = {
            trait: nearness(mean_squares(sums), self._n_measured[trait], self._model.traits[trait].liveliness)
            for trait, sums in self._departures.items()
        }
        if self._n_responses:
            ratios = self._model.calibration.log_ratios(
                self._likeness / self._n_responses, nearnesses, self._n_responses
            )
        elif nearnesses:
            ratios = CALIBRATIONS["body"].log_ratios(self._likeness[:1], nearnesses, 1)
        else:
            ratios = np.zeros(self._model.n_people)
        return np.append(ratios, 0.0).astype(float)

    def observe(self, cue: str | None, clip: Clip) -> bool:
        features = self._model.describe([clip])
        if np.isnan(features).mean() > 1 - LEAST_SEEN:
            return False
        context = self._model.context_of(cue, clip)
        kind = context if cue is None else cue
        weight = _novelty(self._repeats[kind])
        self._repeats[kind] += 1
        self._n_responses += weight
        self._likeness += weight * self._model.contrast.likeness(features, context)[0]
        for trait in self._model.traits:
            self._measure(trait, clip, context, weight)
        return True

    def observe_body(self, clip: Clip) -> None:
        if "body" in self._model.traits and np.isnan(body_features([clip])).mean() <= 1 - LEAST_SEEN:
            self._measure("body", clip, None, _novelty(self._repeats[None]))
            self._repeats[None] += 1

    def gains(self, cues: Sequence[str], posterior: np.ndarray) -> np.ndarray:
        separations = [self._model.separations(cue) * _novelty(self._repeats[cue]) ** 0.5 for cue in cues]
        return expected_gains(posterior, np.array(separations))

    def _measure(self, trait: str, clip: Clip, context: int | None, weight: float) -> None:
        departures = weight * self._model.traits[trait].departures(clip, context)
        self._departures[trait] = departures + self._departures.get(trait, 0)
        self._n_measured[trait] += weight


def _novelty(n_before: int) -> float:
    """What one more of several correlated responses adds, in independent responses."""
    return _independent(n_before + 1) - _independent(n_before)


def _independent(n_responses: int) -> float:
    return n_responses / (1 + (n_responses - 1) * REPEAT_CORRELATION)


def _separations(clarity: np.ndarray) -> np.ndarray:
    """(contexts, people)."""
    usual = mean_seen(clarity.T)[:, None]
    clarity = np.where(np.isnan(clarity), 0.8 * usual, (clarity + usual) / 2).clip(0.05)
    return SEPARATION * clarity / clarity.mean()
