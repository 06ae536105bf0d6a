"""Arithmetic on features, in which NaN means "not seen"."""

import numpy as np


def mean_seen(values: np.ndarray) -> np.ndarray:
    """The mean over rows of what is not NaN; NaN, without numpy's warning, where nothing is."""
    seen = ~np.isnan(values)
    return ratio(np.where(seen, values, 0).sum(axis=0), seen.sum(axis=0, dtype=np.float32))


def median_seen(values: np.ndarray) -> np.ndarray:
    """The median over rows of what is not NaN. Many times faster than numpy's, and as quiet as `mean_seen`."""
    n_seen = (~np.isnan(values)).sum(axis=0)
    middle = np.array([(n_seen - 1) // 2, n_seen // 2])
    return np.take_along_axis(np.sort(values, axis=0), middle, axis=0).mean(axis=0)


def share_seen(features: np.ndarray) -> np.ndarray:
    """The share of each row that is not NaN."""
    return np.isfinite(features).mean(axis=1)


def zero_unseen(values: np.ndarray) -> np.ndarray:
    """Turn NaN to 0, in place."""
    np.copyto(values, 0, where=np.isnan(values))
    return values


def ratio(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """``sums / counts``, and NaN where nothing was counted."""
    return sums / np.where(counts > 0, counts, np.nan)


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length 1 along the last axis. A vector of zeros stays so."""
    return vectors / (np.sqrt(dot(vectors, vectors))[..., None] + 1e-9)
