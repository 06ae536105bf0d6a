"""From scores to odds: how much likelier the responses are from an enrolled person than from a stranger.

Both scores are built to mean the same in any gallery, so a logistic regression with a few fixed weights serves all.
docs/accuracy.md says what the weights were tuned on and where they were checked.
"""

from dataclasses import dataclass

import numpy as np

MAX_NEARNESS = 3.0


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


@dataclass(frozen=True)
class Calibration:
    """The log of the likelihood ratio is ``bias``, plus each score times its weight."""

    bias: Weight
    likeness: Weight
    nearness: dict[str, Weight]

    def log_ratios(self, likeness: np.ndarray, nearness: dict[str, np.ndarray], n_responses: float) -> np.ndarray:
        """(..., people) from scores of that shape."""
        stage = n_responses, likeness.shape[-1]
        log_ratios = self.bias.at(*stage) + self.likeness.at(*stage) * likeness
        return log_ratios + sum(weight.at(*stage) * nearness[trait] for trait, weight in self.nearness.items())


CALIBRATIONS = {
    "motion": Calibration(
        bias=Weight(-9.9, 3.9, -7.4, 5.7),
        likeness=Weight(0, 0, 28.0, -12.0),
        nearness={"posture": Weight(11.9, -4.7, -5.6)},
    ),
    "body": Calibration(
        bias=Weight(-8.5, 1.5, -5.0, 4.3),
        likeness=Weight(0, 0, 13.1, -6.6),
        nearness={"body": Weight(12.0, 0.9, -5.3)},
    ),
    "both": Calibration(
        bias=Weight(-10.8, 3.5, -9.2, 6.5),
        likeness=Weight(0, 0, 29.4, -12.5),
        nearness={"posture": Weight(7.7, -5.2, -3.4), "body": Weight(6.5, 3.3, -3.5)},
    ),
}


def nearness(mean_squares: np.ndarray, n_responses: float, liveliness: float) -> np.ndarray:
    """1 for a player who is as near as the nearest of 200 strangers comes, and more for one who is nearer.

    Part of a stranger's distance is their own posture, which stays. The rest is chance, which averages out over the
    responses and is smaller in a calm game.
    """
    nearest_stranger = 0.25 + 0.65 * min(liveliness, 1) / n_responses
    return np.minimum(np.nan_to_num(nearest_stranger / mean_squares), MAX_NEARNESS)
