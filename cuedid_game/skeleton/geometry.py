"""From camera space to the upright room, and from the room to the screen."""

import math

import numpy as np

Floor = tuple[float, float, float, float]
"""The floor plane in camera space: its upward unit normal, then the sensor's height above it in metres."""


def levelling(floor: Floor | None) -> np.ndarray:
    """The smallest rotation (3, 3) that turns the floor's normal to +y; the identity where no floor was found."""
    if floor is None:
        return np.eye(3)
    length = math.hypot(*floor[:3])
    if not (0.9 < length < 1.1 and floor[1] > 0):
        return np.eye(3)
    x, y, z = (component / length for component in floor[:3])
    k = 1 / (1 + y)
    return np.array([[1 - k * x * x, -x, -k * x * z], [x, y, z], [-k * x * z, -z, 1 - k * z * z]])


def level(points: np.ndarray, floor: Floor | None) -> np.ndarray:
    """Undo the sensor's tilt: camera-space ``points`` (..., 3) as an upright sensor in the same place sees them."""
    return points @ levelling(floor).T


def project(points: np.ndarray) -> np.ndarray:
    """The mirror view (..., 2) of ``points`` (..., 3): x/z to the right of the screen, y/z up."""
    return points[..., :2] / points[..., 2:]


def lengths(vectors: np.ndarray) -> np.ndarray:
    """The lengths (...) of ``vectors`` (..., 3), several times as fast as `numpy.linalg.norm`."""
    return np.sqrt(np.einsum("...x,...x->...", vectors, vectors))
