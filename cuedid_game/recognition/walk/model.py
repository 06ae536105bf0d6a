"""CuedId's model of walks: the game's model, with each window as a response to one and the same cue."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.comparison import Readings
from cuedid_game.recognition.features import mean_seen, thin
from cuedid_game.recognition.gallery import BATCH, Gallery
from cuedid_game.recognition.template_model import TemplateModel, without_outgrown
from cuedid_game.recognition.templates import Templates
from cuedid_game.recognition.walk.features import WALK, WINDOW, Tape, cut, describe, walk_rows
from cuedid_game.skeleton import Clip

MOST_WINDOWS = 300
"""Of one person, so that frequent walkers do not slow a fit."""


class GaitModel(TemplateModel):
    features = WALK

    def fit(self, gallery: Gallery, evidence: str) -> None:
        gallery = without_outgrown(gallery)
        windows = walk_rows(gallery.clips)
        clips = np.repeat(np.arange(len(windows)), [len(rows) for rows in windows])
        kept = []
        for person, name in enumerate(gallery.people.names.tolist()):
            kept.append(thin(np.flatnonzero(gallery.people.codes[clips] == person), MOST_WINDOWS))
            if not len(kept[-1]):
                raise CuedIdError(f"No clip of {name!r} shows a body. Leave them out, or record them again.")
        places = np.concatenate(kept)
        self._enrol(gallery, evidence, list(np.concatenate(windows)[places]), clips[places], np.zeros(len(places), int))

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str] | None) -> np.ndarray:
        batches = (walk_rows(clips[start : start + BATCH]) for start in range(0, len(clips), BATCH))
        return np.concatenate([self.among_the_enrolled(read_runs(self.templates, runs)) for runs in batches])

    def begin(self) -> "GaitTally":
        return GaitTally(self)


class GaitTally:
    """Looks at a run every half second, once it is two seconds long."""

    def __init__(self, model: GaitModel) -> None:
        self._model, self._tape = model, Tape()
        self._run: list[Readings] = []

    def observe(self, clip: Clip) -> Iterator[np.ndarray]:
        self._tape.add(clip)
        return self._looks(self._tape.take_windows())

    def finish(self) -> Iterator[np.ndarray]:
        """A run of more than half a window is still worth a look."""
        tape, self._tape = self._tape, Tape()
        return self._looks(cut(tape.poses()) if WINDOW // 2 + 1 < tape.n_poses < WINDOW else [])

    def _looks(self, windows: list[np.ndarray]) -> Iterator[np.ndarray]:
        for row in describe(windows):
            reading = read_runs(self._model.templates, [row[None]])
            if self._model.shows_enough(reading):
                self._run = [reduce(Readings.merged, [*self._run, reading])]
                yield self._model.against_a_stranger(self._run)


def read_runs(templates: Templates, runs: Sequence[np.ndarray]) -> Readings:
    """One entry for each run: the mean of its windows (windows, features). A run with none shows nothing."""
    runs = [rows if len(rows) else np.full((1, rows.shape[1]), np.nan, np.float32) for rows in runs]
    counts, rows = np.array([len(rows) for rows in runs]), np.concatenate(runs)
    each = Readings.of(templates, rows, np.zeros(len(rows), int), np.ones(len(rows)))
    means = ([mean_seen(part) for part in np.split(values, counts.cumsum()[:-1])] for values in each[2:])
    return Readings(
        np.zeros(len(runs), int), counts.astype(np.float32), *(np.array(part, np.float32) for part in means)
    )
