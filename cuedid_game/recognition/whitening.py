"""The linear map under which what varies within a person is the same size in every direction."""

import numpy as np

_SMALL = 128


def whitener(residuals: np.ndarray, shrinkage: float, variances: np.ndarray) -> np.ndarray:
    """(features, features), to multiply rows by.

    Parameters
    ----------
    residuals : (rows, features)
        Each row less its person's mean.
    shrinkage : float
        How far their covariance is drawn towards the diagonal of positive ``variances`` (features,).
    """
    covariance = residuals.T @ residuals
    covariance *= (1 - shrinkage) / len(residuals)
    covariance[np.diag_indices_from(covariance)] += shrinkage * variances
    return _inverse_root(covariance)


def _inverse_root(covariance: np.ndarray) -> np.ndarray:
    """The upper triangular U with U.T @ covariance @ U = I.

    By halves, since matrix products keep single precision and release the GIL. numpy's own inverse is ten times slower
    here, and importing scipy's would delay the game's start.
    """
    if len(covariance) <= _SMALL:
        return np.linalg.inv(np.linalg.cholesky(covariance)).T
    half = len(covariance) // 2
    root = np.zeros_like(covariance)
    root[:half, :half] = first = _inverse_root(covariance[:half, :half])
    link = first.T @ covariance[:half, half:]
    root[half:, half:] = second = _inverse_root(covariance[half:, half:] - link.T @ link)
    root[:half, half:] = -first @ (link @ second)
    return root
