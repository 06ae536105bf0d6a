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
DTW_SHORTLIST = 40
NOISE_M = 0.001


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
    """Cov3DJ: the covariance of the joint coordinates over each clip, as the upper triangle of its logarithm."""
    centred = curves - curves.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(centred.swapaxes(1, 2) @ centred / curves.shape[1])
    logarithms = (axes * np.log(variances.clip(0) + NOISE_M**2)[:, None]) @ axes.swapaxes(1, 2)
    return logarithms[:, *np.triu_indices(curves.shape[2])]


def nearest_position(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    return _nearest(features.positions, people, split)


def linear_svm(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    return _svm(features.positions, people, split, _linear)


def radial_svm(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    return _svm(features.positions, people, split, _radial)


def random_forest(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    model = RandomForestClassifier(N_TREES, random_state=0)
    return model.fit(features.positions[split.enrolled], people[split.enrolled]).predict(
        features.positions[split.probes]
    )


def nearest_covariance(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    return _nearest(features.covariances, people, split)


def nearest_by_dtw(features: Features, people: np.ndarray, split: Split) -> np.ndarray:
    """1-NN under DTW. To take seconds a split, it warps every second pose, to the nearest by Fourier pyramid."""
    pyramids, curves = features.pyramids, features.curves[:, ::2]
    shortlists = euclidean_distances(pyramids[split.probes], pyramids[split.enrolled]).argsort()[:, :DTW_SHORTLIST]
    gallery = np.array(curves[split.enrolled], float)
    nearest = []
    for row, shortlist in zip(split.probes, shortlists, strict=True):
        probe = np.array(curves[row], float)
        nearest.append(shortlist[np.argmin([dtw_ndim.distance_fast(probe, gallery[other]) for other in shortlist])])
    return people[split.enrolled[nearest]]


def _nearest(vectors: np.ndarray, people: np.ndarray, split: Split) -> np.ndarray:
    return KNeighborsClassifier(1).fit(vectors[split.enrolled], people[split.enrolled]).predict(vectors[split.probes])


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
    "kNN": nearest_position,
    "SVM, linear": linear_svm,
    "SVM, radial": radial_svm,
    "Random forest": random_forest,
    "Cov3DJ": nearest_covariance,
    "DTW": nearest_by_dtw,
}
