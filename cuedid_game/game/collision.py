"""Whether a joint met an asteroid on the screen."""

from dataclasses import dataclass

import numpy as np

from cuedid_game.game.flight import Flight
from cuedid_game.skeleton import project


@dataclass(frozen=True)
class Contact:
    """The first joint to touch an asteroid, and when."""

    joint: int
    time_s: float


def first_contact(
    flight: Flight, before: np.ndarray, after: np.ndarray, before_s: float, after_s: float
) -> Contact | None:
    """Sweep levelled joints (joints, 3) and the asteroid from one frame to the next, in the mirror view.

    Both move in a straight line between the frames, so a fast hand cannot pass through. A joint that was unseen
    before is tested where it is now; one that is unseen now cannot hit.
    """
    centres = project(flight.position(np.array([before_s, after_s])))
    end = project(after) - centres[1]
    start = project(before) - centres[0]
    start = np.where(np.isnan(start), end, start)
    shares = _entry_shares(start, end - start, flight.radius_m / flight.origin_m[2])
    joint = int(shares.argmin())
    if shares[joint] > 1:
        return None
    return Contact(joint, before_s + float(shares[joint]) * (after_s - before_s))


def _entry_shares(start: np.ndarray, step: np.ndarray, radius: float) -> np.ndarray:
    """The share of each ``step`` after which a point enters the disc around the origin; infinite if it never does."""
    a = (step * step).sum(axis=1)
    b = (start * step).sum(axis=1)
    c = (start * start).sum(axis=1) - radius**2
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = (-b - np.sqrt(b * b - a * c)) / a
    return np.where((c <= 0) & ~np.isnan(a), 0.0, np.where(shares >= 0, shares, np.inf))
