"""From scores to odds: how much likelier the responses are from an enrolled person than from a stranger.

The scores are built to mean the same in any gallery, so one logistic regression with a few fixed weights serves all.
docs/accuracy.md says what the weights were tuned on and where they were checked. The biases are set lower than they
were fitted, most of all for small galleries, as a margin for sensors and people that were not tried.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

RELIABILITY_RANGE = (0.4, 0.8)
"""The upper end is as well as people repeat themselves on another visit, however steady their enrolment was."""


@dataclass(frozen=True)
class Weight:
    """A weight that changes with k, the number of independent responses, and with the size of the gallery.

    Its value is ``base + early / k + crowd * (crowded + crowded_early / k)``, where crowd is 0 for one enrolled person
    and tends to 1 for many. The more people there are to compare, the more likeness is trusted over nearness.
    """

    base: float = 0.0
    early: float = 0.0
    crowded: float = 0.0
    crowded_early: float = 0.0

    def at(self, n_responses: float, n_people: int) -> float:
        crowd = (n_people - 1) / (n_people + 2)
        return self.base + self.early / n_responses + crowd * (self.crowded + self.crowded_early / n_responses)


class Calibration:
    """The log of the likelihood ratio is ``bias``, plus each named score times its weight."""

    def __init__(self, bias: Weight, **weights: Weight) -> None:
        self.bias, self.weights = bias, weights

    def log_ratios(self, scores: Mapping[str, np.ndarray], n_responses: float, n_people: int) -> np.ndarray:
        """(..., people) from ``scores`` of that shape."""
        terms = (weight.at(n_responses, n_people) * scores[name] for name, weight in self.weights.items())
        return np.asarray(self.bias.at(n_responses, n_people) + sum(terms))


CALIBRATIONS = {
    "motion": Calibration(
        Weight(-9.0, 3.1, -10.7, 7.6),
        likeness=Weight(0, 0, 34.7, -16.2),
        allowance=Weight(0, 0, 20.6),
        posture=Weight(11.0, -3.9, -6.4),
    ),
    "body": Calibration(
        Weight(-8.6, 1.9, -5.9, 4.6),
        likeness=Weight(0, 0, 14.8, -6.2),
        allowance=Weight(0, 0, 11.0),
        body=Weight(13.2, -1.3, -7.0),
    ),
    "both": Calibration(
        Weight(-10.1, 3.1, -10.6, 6.4),
        likeness=Weight(0, 0, 33.9, -13.0),
        allowance=Weight(0, 0, 20.6),
        posture=Weight(6.4, -3.8, -3.5),
        body=Weight(7.6, 1.3, -5.1),
    ),
}
STEPPING_UP = Calibration(Weight(-6.7), body=Weight(11.9))
"""For one look at the body before any response: the weights of "body" for one response and nobody to compare."""


def allowance(reliability: np.ndarray) -> np.ndarray:
    """(people,) how much less likeness to ask of each, because their template is partly chance."""
    return RELIABILITY_RANGE[1] - ((reliability + reliability.mean()) / 2).clip(*RELIABILITY_RANGE)
