"""p(x | a, u) for one response type: the metric of section 3.3 and the nearest-neighbour density of Eq. 5."""

import numpy as np

from cuedid_game.recognition.paper.settings import Metric, Settings, Timing
from cuedid_game.recognition.paper.temporal import fourier_pyramid, nominal_curve, warp

MIN_INSTANCES_FOR_LDA = 4
MIN_SQUARED_RADIUS = 1e-6
"""In units of the usual one. It keeps the density finite at an exact copy of an enrolled instance."""
LONE_SQUARED_RADIUS = 0.25
"""With one instance each, neighbours are other people. One's own next instance is taken to lie half as far."""


class Density:
    """The enrolled instances of one response type, and how densely each person's lie around a new one.

    Parameters
    ----------
    curves : (instances, poses, coordinates)
    owners : (instances,) people's codes, in ascending order
    rows : (instances,) the instances' places in the gallery
    """

    def __init__(
        self, curves: np.ndarray, owners: np.ndarray, rows: np.ndarray, n_people: int, settings: Settings
    ) -> None:
        self._rows, self._n_people, self._dimension = rows, n_people, settings.sphere_dimension
        self._people, self._starts, self._counts = np.unique(owners, return_index=True, return_counts=True)
        is_warped = settings.timing == Timing.DTW_PYRAMID and curves.shape[1] > 1
        self._nominal = nominal_curve(curves) if is_warped else None
        vectors = self._vectors(curves)
        self._mean = vectors.mean(axis=0)
        self.projection = None
        n_well_enrolled = (self._counts >= MIN_INSTANCES_FOR_LDA).sum()
        if settings.metric == Metric.PCA_LDA and n_well_enrolled > settings.n_discriminants:
            self.projection = _pca_lda(vectors, owners, settings)
        self._points = self._project(vectors)
        nearest = self._squared_distances(self._points, rows).min(axis=1)
        self._unit = float(np.median(nearest)) if 0 < np.median(nearest) < np.inf else 1.0

    def log_density(self, curves: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """(curves, people) log p(x | a, u). Curves that are the gallery's own give their ``rows``, to be left out.

        Radii are counted in the usual distance between neighbours, so that response types with different metrics
        can be summed. Someone with no instance of this type gets the mean density of those who have some.
        """
        distances = self._squared_distances(self._project(self._vectors(curves)), rows)
        squared_radii = np.minimum.reduceat(distances, self._starts, axis=1) / self._unit
        # Where someone's only instance was left out, guess how near a second one would have been.
        squared_radii[np.isinf(squared_radii)] = 1 if self._counts.max() > 1 else LONE_SQUARED_RADIUS
        known = -self._dimension / 2 * np.log(squared_radii + MIN_SQUARED_RADIUS) - np.log(self._counts)
        densities = log_mean(known).repeat(self._n_people, axis=1)
        densities[:, self._people] = known
        return densities

    def _vectors(self, curves: np.ndarray) -> np.ndarray:
        if self._nominal is not None:
            curves = fourier_pyramid(warp(curves, self._nominal))
        return curves.reshape(len(curves), -1).astype(float)

    def _project(self, vectors: np.ndarray) -> np.ndarray:
        centred = vectors - self._mean
        return centred if self.projection is None else centred @ self.projection

    def _squared_distances(self, points: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
        distances = (points**2).sum(axis=1, keepdims=True) - 2 * points @ self._points.T + (self._points**2).sum(axis=1)
        if rows is not None:
            distances[rows[:, None] == self._rows] = np.inf
        return np.maximum(distances, 0)


def log_mean(log_values: np.ndarray) -> np.ndarray:
    """(rows, 1) the logarithm of each row's mean, from logarithms."""
    peak = log_values.max(axis=1, keepdims=True)
    return peak + np.log(np.exp(log_values - peak).mean(axis=1, keepdims=True))


def _pca_lda(vectors: np.ndarray, owners: np.ndarray, settings: Settings) -> np.ndarray | None:
    """The transpose of the paper's Z: (features, discriminants). None if nobody's instances vary."""
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    if not np.diff(vectors, axis=0)[np.diff(owners) == 0].any():
        return None
    pca = PCA(min(settings.n_components, *vectors.shape), random_state=0).fit(vectors)
    lda = LinearDiscriminantAnalysis().fit(pca.transform(vectors), owners)
    return pca.components_.T @ lda.scalings_[:, : settings.n_discriminants]
