"""CuedId's model of responses to cues, and its choice of the next cue (docs/method.md)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.comparison import LOOK_ALIKE, Readings
from cuedid_game.recognition.features import N_SETUP, zero_unseen
from cuedid_game.recognition.gallery import BATCH, Gallery, Labels
from cuedid_game.recognition.information import pairwise_gain
from cuedid_game.recognition.style.features import RESPONSE, response_rows
from cuedid_game.recognition.template_model import TemplateModel, without_outgrown
from cuedid_game.recognition.templates import ONE_PERSON
from cuedid_game.skeleton import Clip

N_IN_DOUBT = 8
"""The most probable people, whom the next cue is chosen to tell apart. The rest count as one, with the stranger."""
SEPARATION = 2.0
"""From a mean square distance to a Bhattacharyya distance."""
SAME_BUILD = 0.05
"""Until a player moves, the share of strangers who are taken to have the build of someone enrolled."""


class StyleModel(TemplateModel):
    """A `ResponseModel` that shares each person's style between cues."""

    features = RESPONSE

    def fit(self, gallery: Gallery, evidence: str) -> None:
        gallery = without_outgrown(gallery)
        modes = Labels.of([clip.mode for clip in gallery.clips])
        keys, contexts = np.unique(gallery.cues.codes * len(modes) + modes.codes, return_inverse=True)
        self._contexts: dict[str | None, dict[str, int]] = {}
        cue_names, mode_names = gallery.cues.names.tolist(), modes.names.tolist()
        for context, key in enumerate(keys.tolist()):
            self._contexts.setdefault(cue_names[key // len(modes)], {})[mode_names[key % len(modes)]] = context
        rows = response_rows(gallery.clips)
        self._enrol(gallery, evidence, rows, np.arange(len(rows)), contexts)

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str] | None) -> np.ndarray:
        parts = (slice(start, start + BATCH) for start in range(0, len(clips), BATCH))
        batches = (self.read(clips[part], cues[part] if cues else None) for part in parts)
        return np.concatenate([self.among_the_enrolled(readings) for readings in batches])

    def begin(self) -> "StyleTally":
        return StyleTally(self)

    def read(self, clips: Sequence[Clip], cues: Sequence[str | None] | None, build_only: bool = False) -> Readings:
        """Each clip in its cue and play mode. Failing that, in the mode, or else the cue, that it fits best."""
        rows = np.array(response_rows(clips))
        choices = [self._contexts.get(cue, {}) for cue in cues or [None] * len(clips)]
        contexts = np.array([modes.get(clip.mode, -1) for modes, clip in zip(choices, clips, strict=True)])
        is_unknown = np.array([not cue and cue != 0 for cue in cues or [None] * len(clips)])
        familiar = (contexts >= 0) | is_unknown
        for place in np.flatnonzero(contexts < 0):
            contexts[place] = self._fittest(rows[place], list(choices[place].values()))
        return Readings.of(self.templates, rows, contexts, familiar, build_only)

    def separations(self, cues: Sequence[str], people: np.ndarray) -> np.ndarray:
        """(cues, people + 1, people + 1) how far apart the templates put their responses, and last a stranger's.

        Styles differ on every cue, and show best on the clear ones. A cue that someone never met shows half.
        """
        templates = self.templates
        cells = templates.cells[:, people]
        met = np.append(cells > 0, np.ones((len(cells), 1), bool), axis=1)
        between, telling = templates.differences(people)
        styles = 1 - np.eye(len(people) + 1)
        styles[:-1, :-1] = ONE_PERSON * np.maximum(between - 1, 0)
        apart = np.append(templates.clarity, templates.clarity.min() / 2)[:, None, None] * styles
        apart[:-1, :-1, :-1] += telling
        apart[:-1] *= np.where(met[:, None] & met[..., None], 1, 0.5)
        n_met = met.sum(axis=1)  # Of a cue's play modes, the one that most of them enrolled.
        contexts = [max(self._contexts.get(cue, {}).values(), key=n_met.__getitem__, default=-1) for cue in cues]
        return SEPARATION * apart[contexts]

    def has_double(self, person: int) -> bool:
        """Whether someone else is this person's look-alike."""
        sketches = self.templates.style_sketches
        return bool((np.square(sketches - sketches[person]).sum(axis=1) < LOOK_ALIKE * ONE_PERSON).sum() > 1)

    def n_responses(self, person: int) -> int:
        templates = self.templates
        is_seen = np.isfinite(templates.styles[person, :-N_SETUP]).any()
        return int(templates.counts[templates.cells[:, person]].sum() * is_seen)

    def _fittest(self, row: np.ndarray, contexts: list[int]) -> int:
        reference, among = self.templates.reference, contexts or slice(None)
        offsets = (row[reference.columns] - reference.centres[among])[:, :-N_SETUP]
        scales = reference.scales[among]
        costs = zero_unseen(np.log1p(np.square(offsets / (2 * scales))) * 2 + np.log(scales)).sum(axis=1)
        return int(np.arange(len(reference.centres))[among][costs.argmin()])


class StyleTally:
    """The mean response in each context. A repeat adds less than a new cue, since it brings the same habit again."""

    def __init__(self, model: StyleModel) -> None:
        self._model = model
        self._readings: dict[int, Readings] = {}
        self._repeats: Counter[str | None] = Counter()
        self._body: list[Readings] = []

    @property
    def log_likelihood(self) -> np.ndarray:
        if self._readings:
            return self._model.against_a_stranger(list(self._readings.values()))
        log_likelihood = self._model.against_a_stranger(self._body, "body")
        if self._body:
            twins = np.logaddexp.reduce(log_likelihood[:-1]) + np.log(SAME_BUILD / (len(log_likelihood) - 1))
            log_likelihood[-1] = np.logaddexp(log_likelihood[-1], twins)
        return log_likelihood

    def observe(self, cue: str | None, clip: Clip) -> bool:
        reading = self._model.read([clip], [cue])
        if not self._model.shows_enough(reading):
            return False
        context = int(reading.contexts[0])
        self._readings[context] = self._readings[context].merged(reading) if context in self._readings else reading
        self._repeats[cue] += 1
        return True

    def observe_body(self, clip: Clip) -> None:
        """It stands in until the first response, which shows the same body."""
        if self._model.evidence != "motion":
            reading = self._model.read([clip], None, build_only=True)
            self._body = [reading] if reading.codes.any() else self._body

    def gains(self, cues: Sequence[str], posterior: np.ndarray) -> np.ndarray:
        people = np.argsort(-posterior[:-1], kind="stable")[:N_IN_DOUBT]
        belief = np.append(posterior[people], max(1 - posterior[people].sum(), 0))
        repeats = np.array([self._repeats[cue] for cue in cues])
        novelty = RESPONSE.worth(repeats + 1) - RESPONSE.worth(repeats)
        return pairwise_gain(belief, novelty[:, None, None] * self._model.separations(cues, people))
