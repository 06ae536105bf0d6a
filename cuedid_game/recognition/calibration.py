"""All that is fitted beforehand, by ``python -m tools.tune``: how people vary, and what the scores are worth.

The file holds statistics of populations, and no person's template.
"""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cuedid_game.paths import ASSETS

FILE = ASSETS / "calibration.npz"
LIKENESSES = [0, 2]
"""The places of the likenesses of style and of habit among the scores."""
SURE = 7.0
"""Too few strangers reach this log ratio for the fit to rise much above it. The excess counts twice, or nobody
could be named in a gallery of hundreds."""
MOVED, MOVED_DOUBT = 1.9, 0.25
"""Once sitting or the viewpoint has changed by this score, the doubt is at least this. Few data sets show either."""


class Population(NamedTuple):
    """Variances (features,) that are typical of trackers.

    Attributes
    ----------
    between
        Of people's styles.
    noise
        Of one response about its person's style.
    drift
        Of what another visit or set-up adds to all of a person's responses.
    liveliness
        Of a feature within one person's game. Where a tracker shows far less, it does not measure that feature.
    """

    between: np.ndarray
    noise: np.ndarray
    drift: np.ndarray
    liveliness: np.ndarray


class Network(NamedTuple):
    """From the scores of a comparison to its log likelihood ratio.

    The *match* is a straight line plus one hidden layer. It is blind to the viewpoint, so that standing where someone
    stood never counts for their name. The *doubt* is the chance that the enrolled person would match this badly in
    these conditions. It is added to the ratio, so a poor match in a changed set-up calls nobody a stranger.

    Scores are first held within the ``limits`` (2, scores) that were seen in fitting, and standardised.
    """

    limits: np.ndarray
    means: np.ndarray
    deviations: np.ndarray
    direct: np.ndarray
    hidden: np.ndarray
    biases: np.ndarray
    output: np.ndarray
    offset: np.ndarray
    doubt_weights: np.ndarray
    doubt_offset: np.ndarray
    sureness: np.ndarray

    def log_ratios(self, scores: np.ndarray) -> np.ndarray:
        standard = self.standardise(scores)
        match = self.match(standard)[0]
        change = scores[..., -2:].max(axis=-1)
        least_doubt = np.log(MOVED_DOUBT) - np.logaddexp(0, 6 * (MOVED - change))
        return np.logaddexp(match + np.maximum(match - SURE, 0), np.maximum(self.log_doubt(standard), least_doubt))

    def rank(self, scores: np.ndarray) -> np.ndarray:
        """Where the only question is which of the enrolled it is, the likeness of style plus that of habit answers it.

        How sure that is depends on all the scores, such as how well the gallery's people stand apart.
        """
        sureness = self.standardise(scores).mean(axis=-2, keepdims=True) @ self.sureness[1:] + self.sureness[0]
        return scores[..., LIKENESSES].sum(axis=-1) * np.exp(sureness)

    def standardise(self, scores: np.ndarray) -> np.ndarray:
        return (np.minimum(np.maximum(scores, self.limits[0]), self.limits[1]) - self.means) / self.deviations

    def match(self, standard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log ratio, and the hidden layer."""
        inputs = standard[..., : len(self.direct)]
        hidden = np.tanh(inputs @ self.hidden + self.biases)
        return inputs @ self.direct + hidden @ self.output + self.offset, hidden

    def log_doubt(self, standard: np.ndarray) -> np.ndarray:
        return -np.logaddexp(0, -standard[..., -len(self.doubt_weights) :] @ self.doubt_weights - self.doubt_offset)


@dataclass(frozen=True, eq=False)
class Calibration:
    """``populations`` go by the name of their features, and ``networks`` by that and the kind of evidence."""

    populations: dict[str, Population]
    networks: dict[str, Network]

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        parts: dict[str, dict[str, dict[str, np.ndarray]]] = {field.name: {} for field in fields(cls)}
        with np.load(path) as file:
            for key in file:
                kind, name, member = key.split("/")
                parts[kind].setdefault(name, {})[member] = file[key]
        return cls(
            {name: Population(**members) for name, members in parts["populations"].items()},
            {name: Network(**members) for name, members in parts["networks"].items()},
        )

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {
            f"{kind}/{name}/{member}": values.astype(np.float32)
            for kind, parts in vars(self).items()
            for name, part in parts.items()
            for member, values in part._asdict().items()
        }
        np.savez_compressed(path, **arrays)


@cache
def shipped() -> Calibration:
    return Calibration.load(FILE)
