"""Any scikit-learn classifier as a closed-set model of responses, on CuedId's features."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from cuedid_game.recognition.comparison import LEAST_SEEN
from cuedid_game.recognition.features import dot, mean_seen, means_by, zero_unseen
from cuedid_game.recognition.gallery import Gallery
from cuedid_game.recognition.information import entropy
from cuedid_game.recognition.style.features import response_features
from cuedid_game.skeleton import Clip

LEAST_PROBABILITY = 1e-6
"""One response rules nobody out for good."""


class ClassifierModel:
    """The classifier sees each feature less its cue's mean, in standard deviations, and 0 where it was not seen."""

    open_set = False

    def __init__(self, classifier: Any) -> None:
        from sklearn.base import clone

        self.classifier = clone(classifier, safe=False)

    def __str__(self) -> str:
        return " ".join(repr(self.classifier).split())

    def fit(self, gallery: Gallery, evidence: str) -> None:
        self.evidence, self.n_people, self._cues = evidence, len(gallery.people), gallery.cues.index
        features = response_features(gallery.clips, evidence)
        self._centres = means_by(features, gallery.cues.codes, len(gallery.cues))
        offsets = features - self._centres[gallery.cues.codes]
        self._scale = np.sqrt(mean_seen(offsets**2)) + 1e-3
        if self.n_people > 1:  # Most classifiers refuse a single class.
            self.classifier.fit(zero_unseen(offsets / self._scale), gallery.people.codes)

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str | None] | None) -> np.ndarray:
        if self.n_people == 1:
            return np.zeros((len(clips), 1))
        features = response_features(clips, self.evidence)
        rows = [self._row(*pair) for pair in zip(features, cues or [None] * len(clips), strict=True)]
        return np.log(self.classifier.predict_proba(np.array(rows)) + LEAST_PROBABILITY)

    def begin(self) -> "ClassifierTally":
        return ClassifierTally(self)

    def _row(self, features: np.ndarray, cue: str | None) -> np.ndarray:
        """An unknown action is taken for the cue whose mean is nearest."""
        centres = self._centres[[self._cues[cue]]] if cue in self._cues else self._centres
        rows = zero_unseen((features - centres) / self._scale)
        return rows[dot(rows, rows).argmin()]


class ClassifierTally:
    """The product of the classifier's probabilities."""

    def __init__(self, model: ClassifierModel) -> None:
        self._model = model
        self._repeats: Counter[str | None] = Counter()
        self.log_likelihood = np.zeros(model.n_people)

    def observe(self, cue: str | None, clip: Clip) -> bool:
        if np.isfinite(response_features([clip], self._model.evidence)).mean() < LEAST_SEEN:
            return False
        self._repeats[cue] += 1
        self.log_likelihood += self._model.log_likelihoods([clip], [cue])[0]
        return True

    def observe_body(self, clip: Clip) -> None:
        """A classifier knows only responses."""

    def gains(self, cues: Sequence[str], posterior: np.ndarray) -> np.ndarray:
        """A classifier predicts no response, so each cue promises all that is still unknown, and a repeat less."""
        return np.array([entropy(posterior) / (1 + self._repeats[cue]) for cue in cues])
