"""``method="cuedid"``: likeness says who a player resembles, nearness whether it is really them (docs/method.md)."""

from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.arrays import share_seen
from cuedid_game.recognition.calibration import CALIBRATIONS, allowance
from cuedid_game.recognition.cells import carry_over, columns_of, company, familiarity, sample_of
from cuedid_game.recognition.closeness import Closeness, coverage, sensor_quality
from cuedid_game.recognition.contrast import Contrast
from cuedid_game.recognition.cue_choice import separations
from cuedid_game.recognition.features import (
    body_features,
    has_depth,
    is_seated,
    motion_and_body_features,
    motion_features,
    posture_features,
)
from cuedid_game.recognition.gallery import Gallery
from cuedid_game.recognition.style_tally import LEAST_SEEN, StyleTally
from cuedid_game.skeleton import Clip

LIKENESS_FEATURES = {"motion": motion_features, "body": body_features, "both": motion_and_body_features}
NEARNESS_FEATURES = {"posture": posture_features, "build": body_features}
TRAITS = {"motion": ("posture",), "body": ("build",), "both": ("posture", "build")}

BATCH_PAIRS = 1000
"""Clips are scored about this many pairs of clip and person at a time, to bound the memory."""


class StyleModel:
    """An open-set `ResponseModel` that shares each person's style between cues.

    Attributes
    ----------
    views : list of str
        The evidence that is weighed. Beside "both" comes "motion", which is all that tells a person from their twin.
    is_puppet : bool
        Whether the gallery was enrolled through one rigid figure, as with the pointer. Nobody is then ever named.
    """

    open_set = True

    def fit(self, gallery: Gallery, evidence: str) -> None:
        self.n_people, self.describe = len(gallery.people), LIKENESS_FEATURES[evidence]
        self.views = [evidence, "motion"] if evidence == "both" else [evidence]
        widths = [LIKENESS_FEATURES[view](gallery.clips[:1]).shape[1] for view in self.views]
        columns = columns_of(gallery)
        self.contrast = Contrast(columns, self.n_people, self.describe, widths)
        sample = sample_of(columns)
        quality = sensor_quality(sample)
        self.traits = {
            name: Closeness(columns, self.n_people, NEARNESS_FEATURES[name], quality) for name in TRAITS[evidence]
        }
        self._main_trait = TRAITS[evidence][0]
        self.is_puppet = self.traits[self._main_trait].is_puppet
        self.familiarity, self.carry_over = familiarity(columns, self.n_people), carry_over(columns, self.n_people)
        self._separations = separations(self.traits[self._main_trait].unrest) * self.familiarity**0.25
        self._usually_seen = [np.median(share_seen(posture_features(column.sample()[0]))) for column in columns]
        self._allowance, self._company = allowance(self.contrast.reliability), company(columns, self.n_people)
        self._seated = set(is_seated(sample).tolist())
        self._contexts: dict[str | None, dict[str, int]] = {}
        for context, column in enumerate(columns):
            self._contexts.setdefault(column.cue, {})[column.mode] = context

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str] | None) -> np.ndarray:
        contexts, log_ratios = self.contexts_of(clips, cues), np.empty((len(clips), self.n_people))
        for context in np.unique(contexts):
            rows = np.flatnonzero(contexts == context)
            for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * self.n_people // BATCH_PAIRS)):
                log_ratios[batch] = self._score([clips[row] for row in batch], context)
        return log_ratios

    def begin(self) -> StyleTally:
        return StyleTally(self)

    def log_ratios(
        self, likeness: np.ndarray, departures: dict[str, np.ndarray], counts: dict[str, float], carried: np.ndarray
    ) -> np.ndarray:
        """(views, clips, people) against a stranger, from the mean likeness and each trait's departures and count.

        ``carried`` is the mean of `carried` over the same responses.
        """
        nearness = {name: trait.nearness(departures[name], counts[name]) for name, trait in self.traits.items()}
        # Among fewer features, chance likenesses are larger.
        likeness = likeness * coverage(departures[self._main_trait]) ** 0.25 + carried * self._allowance
        log_ratios = []
        for view, like in zip(self.views, likeness, strict=True):
            near = np.mean([nearness[name] for name in TRAITS[view]], axis=0)
            log_ratios.append(
                CALIBRATIONS[view].log_ratios(near, like, counts[self._main_trait], self._company, carried)
            )
        return np.array(log_ratios)

    def contexts_of(self, clips: Sequence[Clip], cues: Sequence[str | None] | None) -> np.ndarray:
        """(clips,) each cue in its clip's play mode. Failing that, the mode, or else the cue, that fits it best."""
        choices = [self._contexts.get(cues[row], {}) if cues else {} for row in range(len(clips))]
        contexts = np.array([modes.get(clip.mode, -1) for modes, clip in zip(choices, clips, strict=True)])
        if rows := np.flatnonzero(contexts < 0).tolist():
            misfits = self.traits[self._main_trait].misfits([clips[row] for row in rows])
            for row, costs in zip(rows, misfits, strict=True):
                contexts[row] = min(choices[row].values() or range(len(costs)), key=costs.__getitem__)
        return contexts

    def separations(self, cue: str) -> np.ndarray:
        """(people,) how clearly the cue shows each person. A cue that nobody enrolled is taken to be a poor one."""
        if cue not in self._contexts:
            return self._separations.min(axis=0) * 0.7
        return self._separations[list(self._contexts[cue].values())].max(axis=0)

    def is_fair(self, cue: str | None, clip: Clip, context: int) -> bool:
        """Whether the clip is like those enrolled in cue, play mode, sitting or standing, and how much is seen."""
        is_enrolled = (cue is None or clip.mode in self._contexts.get(cue, {})) and is_seated([clip])[0] in self._seated
        is_whole = share_seen(posture_features([clip]))[0] >= 0.9 * self._usually_seen[context]
        return bool(is_enrolled and is_whole and has_depth([clip])[0])

    def carried(self, clips: Sequence[Clip], context: int) -> np.ndarray:
        """(clips, people) the share of each style that can show: less in a gap, and with less of the body in view."""
        enrolled = np.maximum(self.traits[self._main_trait].seen, LEAST_SEEN)
        shown = share_seen(posture_features(clips))[:, None] / enrolled
        return np.minimum(shown, 1) * self.carry_over[context]

    def has_double(self, person: int) -> bool:
        return all(trait.has_double(person) for trait in self.traits.values())

    def _score(self, clips: Sequence[Clip], context: int) -> np.ndarray:
        likeness = self.contrast.likeness(self.describe(clips), context)
        departures = {name: trait.departures(clips, context) for name, trait in self.traits.items()}
        return self.log_ratios(likeness, departures, dict.fromkeys(self.traits, 1.0), self.carried(clips, context))[0]
