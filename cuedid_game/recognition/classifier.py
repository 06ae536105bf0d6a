"""Any scikit-learn classifier as a closed-set model of responses, on CuedId's features."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cuedid_game.recognition.arrays import mean_seen, share_seen, zero_unseen
from cuedid_game.recognition.gallery import Gallery
from cuedid_game.recognition.style_model import LIKENESS_FEATURES
from cuedid_game.skeleton import Clip

LEAST_PROBABILITY = 1e-6
"""One response rules nobody out for good."""


class ClassifierModel:
    open_set = False

    def __init__(self, classifier: Any) -> None:
        from sklearn.base import clone

        self.classifier = clone(classifier, safe=False)

    def __str__(self) -> str:
        return " ".join(repr(self.classifier).split())

    def fit(self, gallery: Gallery, evidence: str) -> None:
        self.describe, self.n_people = LIKENESS_FEATURES[evidence], len(gallery.people)
        features = self.describe(gallery.clips)
        self._mean, self._scale = mean_seen(features), np.nan_to_num(np.nanstd(features, axis=0)) + 1e-3
        self.classifier.fit(zero_unseen((features - self._mean) / self._scale), gallery.people.codes)

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str] | None) -> np.ndarray:
        rows = zero_unseen((self.describe(clips) - self._mean) / self._scale)
        return np.log(self.classifier.predict_proba(rows) + LEAST_PROBABILITY)

    def begin(self) -> "ClassifierTally":
        return ClassifierTally(self)


class ClassifierTally:
    def __init__(self, model: ClassifierModel) -> None:
        self._model, self._shown = model, []  # type: ignore[var-annotated]
        self.log_likelihood = np.zeros(model.n_people)

    def observe(self, cue: str | None, clip: Clip) -> bool:
        if share_seen(self._model.describe([clip]))[0] < 0.25:
            return False
        self._shown.append(cue)
        self.log_likelihood += self._model.log_likelihoods([clip], None)[0]
        return True

    def observe_body(self, clip: Clip) -> None:
        """A classifier knows only responses."""

    def gains(self, cues: Sequence[str], posterior: np.ndarray) -> np.ndarray:
        return np.array([1 / (1 + self._shown.count(cue)) for cue in cues])
