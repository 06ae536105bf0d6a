"""The baselines of Tables III and IV. None is told the action. The paper names them without their settings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from dtaidistance import dtw_ndim
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from cuedid_game.evaluation.splits import Split
from cuedid_game.recognition.paper.temporal import fourier_pyramid

PENALTY = 100.0
"""The SVMs' C, for vectors of unit mean square."""
N_TREES = 100
DTW_SHORTLIST = 20
COVARIANCE_WINDOWS = ((0, 1), (0, 0.5), (0.25, 0.75), (0.5, 1))


@dataclass(frozen=True, eq=False)
class Features:
    """Of every clip in a data set: its joint positions (clips, poses, 57), and two vectors made from them."""

    curves: np.ndarray
    pyramids: np.ndarray
    covariances: np.ndarray

    @classmethod
    def of(cls, curves: np.ndarray) -> "Features":
        return cls(curves, fourier_pyramid(curves), joint_covariances(curves))

    @property
    def positions(self) -> np.ndarray:
        return self.curves.reshape(len(self.curves), -1)


def joint_covariances(curves: np.ndarray) -> np.ndarray:
    """Cov3DJ: the covariances of the joint coordinates over the whole clip and three overlapping halves of it."""
    n_poses, upper = curves.shape[1], np.triu_indices(curves.shape[2])
    parts = []
    for start, end in COVARIANCE_WINDOWS:
        window = curves[:, round(start * n_poses) : round(end * n_poses)]
        window = window - window.mean(axis=1, keepdims=True)
        covariances = (window.swapaxes(1, 2) @ window)[:, *upper]
        parts.append(covariances / np.maximum(np.linalg.norm(covariances, axis=1, keepdims=True), 1e-12))
    return np.concatenate(parts, axis=1)


def nearest_neighbour(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    model = KNeighborsClassifier(1).fit(features.positions[split.enrolled], people[split.enrolled])
    return model.predict(features.positions[split.probes])


def linear_svm(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    return _svm(features.positions, people, split, _linear)


def radial_svm(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    return _svm(features.positions, people, split, _radial)


def random_forest(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    model = RandomForestClassifier(N_TREES, random_state=0)
    return model.fit(features.positions[split.enrolled], people[split.enrolled]).predict(
        features.positions[split.probes]
    )


def covariance_svm(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    return _svm(features.covariances, people, split, _linear)


def nearest_by_dtw(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    """1-NN under DTW. To take seconds instead of hours, it warps only to the nearest by Fourier pyramid."""
    pyramids = features.pyramids
    shortlists = euclidean_distances(pyramids[split.probes], pyramids[split.enrolled]).argsort()[:, :DTW_SHORTLIST]
    gallery = np.array(features.curves[split.enrolled], float)
    nearest = []
    for row, shortlist in zip(split.probes, shortlists, strict=True):
        probe = np.array(features.curves[row], float)
        nearest.append(shortlist[np.argmin([dtw_ndim.distance_fast(probe, gallery[other]) for other in shortlist])])
    return people[split.enrolled[nearest]]


def _svm(
    vectors: np.ndarray, people: np.ndarray, split: Split, kernel: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """The kernel is one matrix product here, many times faster than inside libsvm."""
    gallery, probes = vectors[split.enrolled], vectors[split.probes]
    mean, scale = gallery.mean(axis=0), np.sqrt(gallery.var(axis=0).sum())
    gallery, probes = (gallery - mean) / scale, (probes - mean) / scale
    model = SVC(C=PENALTY, kernel="precomputed").fit(kernel(gallery, gallery), people[split.enrolled])
    return model.predict(kernel(probes, gallery))


def _linear(vectors: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    return vectors @ gallery.T


def _radial(vectors: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    return np.exp(-euclidean_distances(vectors, gallery, squared=True))


CLASSIFIERS = {
    "kNN": nearest_neighbour,
    "SVM, linear": linear_svm,
    "SVM, radial": radial_svm,
    "Random forest": random_forest,
    "Cov3DJ": covariance_svm,
    "DTW": nearest_by_dtw,
}
