"""The odds that a walker is enrolled at all.

``python -m tools.tune_walk`` fits both sets of weights to half of the people in the Kinect gait data.
"""

from typing import NamedTuple

import numpy as np

STRANGER_WEIGHTS = np.array([2.71, -2.96, 1.17, -1.45, 0.68, 0.25, 1.11])
"""From `Likeness.conditions` to the closeness that a stranger reaches on average."""
ODDS_WEIGHTS = np.array([-5.15, 3.58, 4.14, -2.91, -1.4, 2.44, -0.88, -2.96, 8.85, 9.23])
"""From `Likeness.evidence` to the log odds."""
CAUTION = 0.15
"""Taken off the closeness. Where tracking is cleaner than in the tuning data, strangers come about this much closer."""
NARROWEST = 0.4
"""A profile of less breadth than any in the tuning data gets no credit for it."""
LEAST_SHOWN = 0.5


class Likeness(NamedTuple):
    """How like a run is to the enrolled person whom it most resembles.

    ``closeness``, ``seen`` and ``breadth`` come from that person's `Profile`. ``margin`` is their score less the next
    person's.
    """

    closeness: float
    seen: float
    breadth: float
    margin: float
    run_s: float
    enrolled_s: float
    n_people: int

    def conditions(self) -> np.ndarray:
        """Anyone comes closer with a longer run, a longer or more varied enrolment, or more people to resemble."""
        run, enrolment, crowd = self._shortness()
        return np.array([1, run, run * run, enrolment, run * enrolment, crowd, max(self.breadth, NARROWEST)])

    def evidence(self, excess: float) -> np.ndarray:
        """For a run that is ``excess`` closer than a stranger's. The square is the tail of the strangers' Gaussian."""
        run, enrolment, crowd = self._shortness()
        closer = excess, excess * run, excess * enrolment, max(excess, 0) ** 2
        return np.array([1, run, enrolment, run * enrolment, crowd, *closer, np.tanh(2 * self.margin) * crowd**2])

    def log_odds(self) -> float:
        """For someone enrolled against a stranger. Half a body, or half a window, tells nothing either way."""
        shown = self.seen * min(self.run_s / 2, 1)
        if shown <= LEAST_SHOWN:
            return 0.0
        excess = self.closeness - STRANGER_WEIGHTS @ self.conditions() - CAUTION
        return shown * float(ODDS_WEIGHTS @ self.evidence(excess))

    def _shortness(self) -> tuple[float, float, float]:
        """From 0 to 1: how short the run is, how short the enrolment, and how large the gallery."""
        run, enrolment = (max(seconds / 2, 1) ** -0.5 for seconds in (self.run_s, self.enrolled_s))
        return run, enrolment, 1 - self.n_people**-0.5
