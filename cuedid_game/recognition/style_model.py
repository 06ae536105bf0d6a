"""``method="cuedid"``: likeness says who a player resembles, nearness whether it is really them (docs/method.md)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.calibration import CALIBRATIONS, allowance
from cuedid_game.recognition.cells import carry_over, columns_of, company, familiarity, sample_of
from cuedid_game.recognition.closeness import Closeness, coverage
from cuedid_game.recognition.contrast import Contrast
from cuedid_game.recognition.cue_choice import expected_gains, novelty, separations
from cuedid_game.recognition.features import (
    body_features,
    has_depth,
    is_seated,
    motion_and_body_features,
    motion_features,
    posture_features,
)
from cuedid_game.recognition.gallery import Gallery
from cuedid_game.skeleton import Clip

LIKENESS_FEATURES = {"motion": motion_features, "body": body_features, "both": motion_and_body_features}
NEARNESS_FEATURES = {"posture": posture_features, "build": body_features}
TRAITS = {"motion": ("posture",), "body": ("build",), "both": ("posture", "build")}

LEAST_SEEN = 0.25
"""A clip that shows a smaller share of the features is no evidence."""
SAME_BUILD = 0.05
"""With both kinds of evidence, the share of strangers who are taken to have the build of someone enrolled."""
THOROUGH = 1.75
"""The fair responses that must have been compared with each person before a player is called a stranger."""
BATCH_PAIRS = 1000
"""Clips are scored about this many pairs of clip and person at a time, to bound the memory."""


class StyleModel:
    """An open-set `ResponseModel` that shares each person's style between cues.

    Attributes
    ----------
    views : list of str
        The evidence that is weighed. Beside "both" comes "motion", which is all that tells a person from their twin.
    is_puppet : bool
        Whether the gallery was enrolled through one rigid figure, as with the pointer. Nobody is then ever named.
    """

    open_set = True

    def fit(self, gallery: Gallery, evidence: str) -> None:
        self.n_people, self.describe = len(gallery.people), LIKENESS_FEATURES[evidence]
        self.views = [evidence, "motion"] if evidence == "both" else [evidence]
        widths = [LIKENESS_FEATURES[view](gallery.clips[:1]).shape[1] for view in self.views]
        columns = columns_of(gallery)
        self.contrast = Contrast(columns, self.n_people, self.describe, widths)
        self.traits = {name: Closeness(columns, self.n_people, NEARNESS_FEATURES[name]) for name in TRAITS[evidence]}
        self._main_trait = TRAITS[evidence][0]
        self.is_puppet = self.traits[self._main_trait].is_puppet
        self.familiarity, self.carry_over = familiarity(columns, self.n_people), carry_over(columns, self.n_people)
        self._separations = separations(self.traits[self._main_trait].unrest) * self.familiarity**0.25
        sample = sample_of(columns)
        self._usually_seen = max(float(np.median(_seen(posture_features(sample)))), LEAST_SEEN)
        self._allowance, self._company = allowance(self.contrast.reliability), company(columns, self.n_people)
        self._seated = set(is_seated(sample).tolist())
        self._contexts: dict[str | None, dict[str, int]] = {}
        for context, column in enumerate(columns):
            self._contexts.setdefault(column.cue, {})[column.mode] = context

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str] | None) -> np.ndarray:
        contexts, log_ratios = self.contexts_of(clips, cues), np.empty((len(clips), self.n_people))
        for context in np.unique(contexts):
            rows = np.flatnonzero(contexts == context)
            for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * self.n_people // BATCH_PAIRS)):
                log_ratios[batch] = self._score([clips[row] for row in batch], context)
        return log_ratios

    def begin(self) -> "StyleTally":
        return StyleTally(self)

    def log_ratios(
        self, likeness: np.ndarray, departures: dict[str, np.ndarray], counts: dict[str, float], carried: np.ndarray
    ) -> np.ndarray:
        """(views, clips, people) against a stranger, from the mean likeness and each trait's departures and count.

        ``carried`` is the mean of `carried` over the same responses.
        """
        nearness = {name: trait.nearness(departures[name], counts[name]) for name, trait in self.traits.items()}
        # Among fewer features, chance likenesses are larger.
        likeness = likeness * coverage(departures[self._main_trait]) ** 0.25 + carried * self._allowance
        log_ratios = []
        for view, like in zip(self.views, likeness, strict=True):
            near = np.mean([nearness[name] for name in TRAITS[view]], axis=0)
            log_ratios.append(
                CALIBRATIONS[view].log_ratios(near, like, counts[self._main_trait], self._company, carried)
            )
        return np.array(log_ratios)

    def contexts_of(self, clips: Sequence[Clip], cues: Sequence[str | None] | None) -> np.ndarray:
        """(clips,) each cue in its clip's play mode. Failing that, the mode, or else the cue, that fits it best."""
        choices = [self._contexts.get(cues[row], {}) if cues else {} for row in range(len(clips))]
        contexts = np.array([modes.get(clip.mode, -1) for modes, clip in zip(choices, clips, strict=True)])
        if rows := np.flatnonzero(contexts < 0).tolist():
            misfits = self.traits[self._main_trait].misfits([clips[row] for row in rows])
            for row, costs in zip(rows, misfits, strict=True):
                contexts[row] = min(choices[row].values() or range(len(costs)), key=costs.__getitem__)
        return contexts

    def separations(self, cue: str) -> np.ndarray:
        """(people,) how clearly the cue shows each person. A cue that nobody enrolled is taken to be a poor one."""
        if cue not in self._contexts:
            return self._separations.min(axis=0) * 0.7
        return self._separations[list(self._contexts[cue].values())].max(axis=0)

    def is_fair(self, cue: str | None, clip: Clip) -> bool:
        """Whether the clip is like those enrolled in cue, play mode, sitting or standing, and how much is seen."""
        is_enrolled = (cue is None or clip.mode in self._contexts.get(cue, {})) and is_seated([clip])[0] in self._seated
        return is_enrolled and bool(self._shown([clip])[0] >= 0.9 and has_depth([clip])[0])

    def carried(self, clips: Sequence[Clip], context: int) -> np.ndarray:
        """(clips, people) the share of each style that can show: less in a gap, and with less of the body in view."""
        return self._shown(clips)[:, None] * self.carry_over[context]

    def has_double(self, person: int) -> bool:
        return all(trait.has_double(person) for trait in self.traits.values())

    def _shown(self, clips: Sequence[Clip]) -> np.ndarray:
        return np.minimum(_seen(posture_features(clips)) / self._usually_seen, 1)

    def _score(self, clips: Sequence[Clip], context: int) -> np.ndarray:
        likeness = self.contrast.likeness(self.describe(clips), context)
        departures = {name: trait.departures(clips, context) for name, trait in self.traits.items()}
        return self.log_ratios(likeness, departures, dict.fromkeys(self.traits, 1.0), self.carried(clips, context))[0]


class StyleTally:
    """Running means of the scores.

    Scores are averaged first and weighed afterwards, so what a player shows in every response, such as their build or
    a new pair of shoes, is one piece of evidence and not one a cue.
    """

    def __init__(self, model: StyleModel) -> None:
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
        if _seen(features)[0] < LEAST_SEEN:
            return False
        context = self._model.contexts_of([clip], [cue])[0]
        weight = self._count(context if cue is None else cue)
        self._n_responses += weight
        if self._model.is_fair(cue, clip):
            self._compared += weight * self._model.familiarity[context] * self._model.carry_over[context]
        self._carried += weight * self._model.carried([clip], context)[0]
        self._likeness += weight * self._model.contrast.likeness(features, context)
        for trait in self._model.traits:
            self._measure(trait, clip, context, weight)
        return True

    def observe_body(self, clip: Clip) -> None:
        if "build" in self._model.traits and _seen(body_features([clip]))[0] >= LEAST_SEEN:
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


def _seen(features: np.ndarray) -> np.ndarray:
    """(clips,) the share of ``features`` (clips, features) that was seen."""
    return np.isfinite(features).mean(axis=1)


def _stranger(views: np.ndarray) -> float:
    """The stranger's log likelihood: 0, unless there is a view of motion alone beside that of both.

    Then a stranger of the same build explains all that the body adds. So the body can rule a person out, but their
    odds never exceed the likelihood ratio of their motion over `SAME_BUILD`: a twin still has to move like them.
    """
    leader = views[0].argmax()
    twin = SAME_BUILD / views.shape[1]
    return float(np.logaddexp(np.log(1 - twin), np.log(twin) + views[0, leader] - views[-1, leader]))
