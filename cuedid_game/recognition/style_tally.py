"""The evidence about one player under `StyleModel`, as it builds up over a game."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cuedid_game.recognition.arrays import share_seen
from cuedid_game.recognition.calibration import CALIBRATIONS
from cuedid_game.recognition.cue_choice import expected_gains, novelty
from cuedid_game.recognition.features import body_features
from cuedid_game.skeleton import Clip

if TYPE_CHECKING:
    from cuedid_game.recognition.style_model import StyleModel

LEAST_SEEN = 0.25
"""A clip that shows a smaller share of the features is no evidence."""
SAME_BUILD = 0.05
"""With both kinds of evidence, the share of strangers who are taken to have the build of someone enrolled."""
THOROUGH = 1.75
"""The fair responses that must have been compared with each person before a player is called a stranger."""


class StyleTally:
    """Running means of the scores.

    Scores are averaged first and weighed afterwards, so what a player shows in every response, such as their build or
    a new pair of shoes, is one piece of evidence and not one a cue.
    """

    def __init__(self, model: "StyleModel") -> None:
        self._model = model
        self._repeats: Counter[object] = Counter()
        self._n_responses = 0.0
        self._likeness = np.zeros((len(model.views), 1, model.n_people))
        self._departures: dict[str, np.ndarray] = {}
        self._counts = dict.fromkeys(model.traits, 0.0)
        self._compared, self._carried = np.zeros((2, model.n_people))

    @property
    def is_thorough(self) -> bool:
        return bool(self._compared.min() >= THOROUGH) and not all(map(self._is_near_miss, self._model.traits))

    @property
    def log_likelihood(self) -> np.ndarray:
        model, views = self._model, np.zeros_like(self._likeness[:, 0])
        if self._n_responses:
            likeness, carried = self._likeness / self._n_responses, self._carried / self._n_responses
            views = model.log_ratios(likeness, self._departures, self._counts, carried)[:, 0]
        elif self._departures:  # The body alone, each person on their own.
            nearness = model.traits["build"].nearness(self._departures["build"], self._counts["build"])[0]
            views[0] = CALIBRATIONS["body"].log_ratios(
                nearness, np.zeros(1), 1, company=np.zeros(1), carried=np.ones(1)
            )
        # Through a puppet, a stranger is as likely to move like this as the enrolled are.
        stranger = np.logaddexp.reduce(views[0]) - np.log(model.n_people) if model.is_puppet else _stranger(views)
        return np.array([*views[0].tolist(), stranger])

    def observe(self, cue: str | None, clip: Clip) -> bool:
        features = self._model.describe([clip])
        if share_seen(features)[0] < LEAST_SEEN:
            return False
        context = self._model.contexts_of([clip], [cue])[0]
        weight = self._count(context if cue is None else cue)
        self._n_responses += weight
        if self._model.is_fair(cue, clip, context):
            self._compared += weight * self._model.familiarity[context] * self._model.carry_over[context]
        self._carried += weight * self._model.carried([clip], context)[0]
        self._likeness += weight * self._model.contrast.likeness(features, context)
        for trait in self._model.traits:
            self._measure(trait, clip, context, weight)
        return True

    def observe_body(self, clip: Clip) -> None:
        if "build" in self._model.traits and share_seen(body_features([clip]))[0] >= LEAST_SEEN:
            self._measure("build", clip, None, self._count(None))

    def gains(self, cues: Sequence[str], posterior: np.ndarray) -> np.ndarray:
        clarity = [self._model.separations(cue) * novelty(self._repeats[cue]) ** 0.5 for cue in cues]
        return expected_gains(posterior, np.array(clarity))

    def _is_near_miss(self, name: str) -> bool:
        """A stricter bar keeps names from being given. It is no reason to think that someone is a stranger."""
        trait = self._model.traits[name]
        return (
            trait.sharpness < 1 and trait.nearness(self._departures[name], self._counts[name]).max() > trait.sharpness
        )

    def _count(self, kind: object) -> float:
        self._repeats[kind] += 1
        return novelty(self._repeats[kind] - 1)

    def _measure(self, trait: str, clip: Clip, context: int | None, weight: float) -> None:
        departures = weight * self._model.traits[trait].departures([clip], context)
        self._departures[trait] = departures + self._departures.get(trait, 0)
        self._counts[trait] += weight


def _stranger(views: np.ndarray) -> float:
    """The stranger's log likelihood: 0, unless there is a view of motion alone beside that of both.

    Then a stranger of the same build explains all that the body adds. So the body can rule a person out, but their
    odds never exceed the likelihood ratio of their motion over `SAME_BUILD`: a twin still has to move like them.
    """
    leader = views[0].argmax()
    twin = SAME_BUILD / views.shape[1]
    return float(np.logaddexp(np.log(1 - twin), np.log(twin) + views[0, leader] - views[-1, leader]))
