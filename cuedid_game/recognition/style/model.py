"""CuedId's model of responses to cues, and its choice of the next cue (docs/method.md)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.comparison import Readings
from cuedid_game.recognition.features import N_SETUP, zero_unseen
from cuedid_game.recognition.gallery import BATCH, Gallery, Labels
from cuedid_game.recognition.information import pairwise_gain
from cuedid_game.recognition.style.features import RESPONSE, response_rows
from cuedid_game.recognition.template_model import TemplateModel
from cuedid_game.skeleton import Clip

N_IN_DOUBT = 8
"""The most probable people, whom the next cue is chosen to tell apart. The rest count as one, with the stranger."""
SEPARATION = 2.0
"""From a mean square distance in a context's spreads to a Bhattacharyya distance."""


class StyleModel(TemplateModel):
    """A `ResponseModel` that shares each person's style between cues."""

    features = RESPONSE

    def fit(self, gallery: Gallery, evidence: str) -> None:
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

        Where someone never met a cue, it is taken to show half as much of them as the others do.
        """
        templates, n_people = self.templates, len(people)
        cells = templates.cells[:, people]
        sketches, met = templates.sketches[cells], cells > 0
        products = sketches @ sketches.swapaxes(1, 2)
        lengths = products.diagonal(axis1=1, axis2=2)
        apart = np.zeros((len(cells), n_people + 1, n_people + 1))
        apart[:, :-1, :-1] = lengths[:, None] + lengths[..., None] - 2 * products
        apart[:, -1, :-1] = apart[:, :-1, -1] = templates.clarity[:, None]
        known = np.append(met, np.ones((len(cells), 1), bool), axis=1)
        known = known[:, None] & known[..., None]
        guess = np.nan_to_num(np.fmin.reduce(np.where(known, apart, np.nan)), nan=templates.clarity.min()) / 2
        apart = SEPARATION * np.concatenate([np.where(known, apart, guess), guess[None]])
        usual = met.sum(axis=1)  # Of a cue's play modes, the one that most of them enrolled.
        return apart[[max(self._contexts.get(cue, {}).values(), key=usual.__getitem__, default=-1) for cue in cues]]

    def has_double(self, person: int) -> bool:
        """Whether this person's typical game would speak for someone else too."""
        templates = self.templates
        contexts = np.flatnonzero(templates.cells[:, person])
        rows = np.full((len(contexts), len(RESPONSE) + N_SETUP), np.nan, np.float32)
        typical = templates.styles[person] + templates.habits[templates.cells[contexts, person]]
        rows[:, templates.reference.columns] = templates.reference.centres[contexts] + typical
        readings = Readings.of(templates, rows, contexts, np.ones(len(contexts)))
        return bool((np.delete(self.log_ratios(readings.at(None))[0], person) > 0).any())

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
        return self._model.against_a_stranger(self._body, "body")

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
            self._body = [self._model.read([clip], None, build_only=True)]

    def gains(self, cues: Sequence[str], posterior: np.ndarray) -> np.ndarray:
        people = np.argsort(-posterior[:-1], kind="stable")[:N_IN_DOUBT]
        belief = np.append(posterior[people], max(1 - posterior[people].sum(), 0))
        repeats = np.array([self._repeats[cue] for cue in cues])
        novelty = RESPONSE.worth(repeats + 1) - RESPONSE.worth(repeats)
        return pairwise_gain(belief, novelty[:, None, None] * self._model.separations(cues, people))
