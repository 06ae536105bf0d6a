"""Temporal normalisation (section 3.2): cubic splines, dynamic time warping and the Fourier temporal pyramid."""

import numpy as np

PYRAMID_LEVELS = 3
LOW_FREQUENCY_SHARE = 0.25
NOMINAL_ROUNDS = 2


def spline_poses(poses: np.ndarray, times: np.ndarray, n_poses: int) -> np.ndarray:
    """``n_poses`` evenly timed poses on the cubic spline through ``poses`` (frames, ...)."""
    from scipy.interpolate import CubicSpline

    if len(times) == 1:
        return poses.repeat(n_poses, axis=0)
    return CubicSpline(times, poses)(np.linspace(times[0], times[-1], n_poses))


def warp(curves: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Retime ``curves`` (instances, poses, coordinates) to keep pace with ``nominal`` (poses, coordinates).

    Each pose of the nominal curve takes the middle one of the poses that DTW matches with it.
    """
    from dtaidistance.dtw import warping_path_fast

    target, steps = nominal.astype(float), np.arange(len(nominal))
    warped = np.empty((len(curves), *nominal.shape), curves.dtype)
    for row, curve in enumerate(curves):
        nominal_steps, own_steps = np.array(warping_path_fast(target, curve.astype(float))).T
        middles = (nominal_steps.searchsorted(steps) + nominal_steps.searchsorted(steps, "right") - 1) // 2
        warped[row] = curve[own_steps[middles]]
    return warped


def nominal_curve(curves: np.ndarray) -> np.ndarray:
    """The average of ``curves`` (instances, poses, coordinates) once they keep pace with each other."""
    nominal = curves.mean(axis=0)
    for _ in range(NOMINAL_ROUNDS):
        nominal = warp(curves, nominal).mean(axis=0)
    return nominal


def fourier_pyramid(curves: np.ndarray) -> np.ndarray:
    """Low-frequency magnitudes (instances, features) of each whole curve, of its halves and of its quarters."""
    from scipy.fft import rfft

    segments = [part for level in range(PYRAMID_LEVELS) for part in np.array_split(curves, 2**level, axis=1)]
    spectra = [rfft(part, axis=1)[:, : max(1, round(part.shape[1] * LOW_FREQUENCY_SHARE))] for part in segments]
    return np.abs(np.concatenate(spectra, axis=1)).reshape(len(curves), -1)
