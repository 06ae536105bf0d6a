"""From scores to odds: how much likelier the responses are from an enrolled person than from a stranger.

Both scores are built to mean the same in any gallery, so one formula with a few constants serves all. docs/accuracy.md
says what they were tuned on and where they were checked. The bars for nearness are set higher than they were tuned, as
a margin for sensors and people that were not tried.
"""

from dataclasses import dataclass

import numpy as np

RELIABILITY_RANGE = (0.5, 0.8)
"""The upper end is as well as people repeat themselves on another visit, however steady their enrolment was."""
HANDOVER = 0.8
"""The share of the weight of nearness that a large gallery makes needless."""


@dataclass(frozen=True)
class Calibration:
    """Each score speaks for a person by its weight times how far it is above its bar."""

    nearness_weight: float
    nearness_bar: float
    likeness_weight: float
    likeness_bar: float

    def log_ratios(
        self, nearness: np.ndarray, likeness: np.ndarray, n_responses: float, company: np.ndarray, carried: np.ndarray
    ) -> np.ndarray:
        """(..., people) from scores of that shape, which are means over ``n_responses`` independent responses.

        One response carries half the weight of very many, since much of what a player shows is the same in each.
        Likeness needs people to compare, so its weight grows from 0 with the ``company`` (people,) that each is in.
        Of the usual likeness, only the share that can be ``carried`` into these responses is asked.
        """
        crowd = company / (company + 3)
        for_nearness = self.nearness_weight * (1 - HANDOVER * crowd) * (nearness - self.nearness_bar)
        for_likeness = self.likeness_weight * crowd * (likeness - carried * self.likeness_bar)
        return (1 - 0.5 / n_responses) * (for_nearness + for_likeness)


CALIBRATIONS = {
    "motion": Calibration(12, 0.8, 36, 0.47),
    "body": Calibration(18, 0.68, 24, 0.7),
    "both": Calibration(17, 0.7, 38, 0.5),
}


def allowance(reliability: np.ndarray) -> np.ndarray:
    """(people,) how much less likeness to ask of each, because their template is partly chance."""
    return RELIABILITY_RANGE[1] - ((reliability + reliability.mean()) / 2).clip(*RELIABILITY_RANGE)
