"""The odds that a walker is enrolled at all.

``python -m tools.tune_walk`` fits both sets of weights to the odd-numbered people of the Kinect gait data.
"""

from typing import NamedTuple

import numpy as np

STRANGER_WEIGHTS = np.array([2.7, -3.0, 1.2, -1.4, 0.7, 0.2, 1.1])
"""From `Likeness.conditions` to the closeness that a stranger reaches on average."""
ODDS_WEIGHTS = np.array([-4.6, 3.1, 3.7, -2.5, -0.6, 0.6, 7.6, 8.1])
"""From `Likeness.evidence` to the log odds."""
CAUTION = 0.15
"""Taken off the closeness. Where tracking is cleaner than in the tuning data, strangers come about this much closer."""
FULL_ENROLMENT_S = 22.0
BRIEF_CAUTION = 0.5
"""A shorter enrolment borrows its scale from that noisy data, so under clean tracking it fits strangers too well."""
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
        closer = excess * (1 - enrolment), max(excess, 0) ** 2
        lead = np.tanh(2 * self.margin) * crowd**2 * min(max(0.5 + 2 * excess, 0), 1)  # worthless to a distant run
        return np.array([1, run, enrolment, run * enrolment, crowd, *closer, lead])

    def log_odds(self) -> float:
        """For someone enrolled against a stranger. Half a body, or half a window, tells nothing either way."""
        shown = self.seen * min(self.run_s / 2, 1)
        if shown <= LEAST_SHOWN:
            return 0.0
        caution = CAUTION + BRIEF_CAUTION * max((FULL_ENROLMENT_S / self.enrolled_s) ** 0.5 - 1, 0)
        excess = self.closeness - STRANGER_WEIGHTS @ self.conditions() - caution
        return shown * float(ODDS_WEIGHTS @ self.evidence(excess))

    def _shortness(self) -> tuple[float, float, float]:
        """From 0 to 1: how short the run is, how short the enrolment, and how large the gallery."""
        run, enrolment = (max(seconds / 2, 1) ** -0.5 for seconds in (self.run_s, self.enrolled_s))
        return run, enrolment, 1 - self.n_people**-0.5
