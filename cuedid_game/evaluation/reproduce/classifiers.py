"""The baselines of Tables III and IV. None is told the action. The paper names them without their settings."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from dtaidistance import dtw_ndim
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics.pairwise import euclidean_distances, linear_kernel, rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from cuedid_game.evaluation.reproduce.inputs import GESTURE_POSES
from cuedid_game.recognition.gallery import cached
from cuedid_game.recognition.paper.poses import joint_positions
from cuedid_game.recognition.paper.temporal import fourier_pyramid
from cuedid_game.skeleton import Clip

PENALTY = 100.0
"""The SVMs' C, for vectors of unit mean square."""
DTW_SHORTLIST = 40
NOISE_M = 0.001


class OnFeatures(BaseEstimator):
    """An estimator for the runner, from a scikit-learn ``classifier`` and a function that describes clips."""

    def __init__(self, features: Callable[[Sequence[Clip]], np.ndarray], classifier: Any) -> None:
        self.features, self.classifier = features, classifier

    def fit(self, clips: Sequence[Clip], people: Sequence[str]) -> Self:
        self.classes_, self.fitted_ = np.unique(people), clone(self.classifier).fit(self.features(clips), people)
        return self

    def predict_proba(self, clips: Sequence[Clip]) -> np.ndarray:
        """All on the answer, since not every classifier has probabilities."""
        return (self.fitted_.predict(self.features(clips))[:, None] == self.classes_).astype(float)


class Svm(BaseEstimator):
    """The kernel is one matrix product here, many times faster than inside libsvm."""

    def __init__(self, kernel: Callable[..., np.ndarray]) -> None:
        self.kernel = kernel

    def fit(self, vectors: np.ndarray, people: Sequence[str]) -> Self:
        self.mean_, self.scale_ = vectors.mean(axis=0), np.sqrt(vectors.var(axis=0).sum())
        self.svm_ = SVC(C=PENALTY, kernel=self.kernel).fit((vectors - self.mean_) / self.scale_, people)
        return self

    def predict(self, vectors: np.ndarray) -> np.ndarray:
        return self.svm_.predict((vectors - self.mean_) / self.scale_)


class NearestByDtw(BaseEstimator):
    """1-NN under DTW. To take seconds a split, it warps every second pose, to the nearest by Fourier pyramid."""

    def fit(self, curves: np.ndarray, people: Sequence[str]) -> Self:
        self.pyramids_, self.curves_, self.people_ = fourier_pyramid(curves), np.array(curves[:, ::2], float), people
        return self

    def predict(self, curves: np.ndarray) -> np.ndarray:
        shortlists = euclidean_distances(fourier_pyramid(curves), self.pyramids_).argsort()[:, :DTW_SHORTLIST]
        nearest = [
            min(shortlist, key=lambda row: dtw_ndim.distance_fast(probe, self.curves_[row]))
            for probe, shortlist in zip(np.array(curves[:, ::2], float), shortlists, strict=True)
        ]
        return np.array(self.people_)[nearest]


def joint_covariances(curves: np.ndarray) -> np.ndarray:
    """Cov3DJ: the covariance of the joint coordinates over each clip, as the upper triangle of its logarithm."""
    centred = curves - curves.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(centred.swapaxes(1, 2) @ centred / curves.shape[1])
    logarithms = (axes * np.log(variances.clip(0) + NOISE_M**2)[:, None]) @ axes.swapaxes(1, 2)
    return logarithms[:, *np.triu_indices(curves.shape[2])]


def _curves(clips: Sequence[Clip]) -> np.ndarray:
    return joint_positions(clips, GESTURE_POSES, "both")


def _positions(clips: Sequence[Clip]) -> np.ndarray:
    return _curves(clips).reshape(len(clips), -1)


def _covariances(clips: Sequence[Clip]) -> np.ndarray:
    return np.array(cached("Cov3DJ", lambda batch: joint_covariances(_curves(batch)), clips))


CLASSIFIERS = {
    "kNN": OnFeatures(_positions, KNeighborsClassifier(1)),
    "SVM, linear": OnFeatures(_positions, Svm(linear_kernel)),
    "SVM, radial": OnFeatures(_positions, Svm(partial(rbf_kernel, gamma=1.0))),
    "Random forest": OnFeatures(_positions, RandomForestClassifier(100, random_state=0)),
    "Cov3DJ": OnFeatures(_covariances, KNeighborsClassifier(1)),
    "DTW": OnFeatures(_curves, NearestByDtw()),
}
