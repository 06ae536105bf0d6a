"""CuedId's model of walks: a discriminant says who it would be, and their profile whether it is them at all."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.information import TINY, softmax
from cuedid_game.recognition.walk.discriminant import Discriminant
from cuedid_game.recognition.walk.features import describe, walk_features
from cuedid_game.recognition.walk.odds import Likeness
from cuedid_game.recognition.walk.profile import Profile
from cuedid_game.recognition.walk.scale import thin
from cuedid_game.recognition.walk.windows import RATE_HZ, Tape, cut, half_windows, mirrored_windows, span
from cuedid_game.skeleton import Clip

FEW_WINDOWS = 20
"""A person with fewer is also learnt from single seconds."""
MOST_WINDOWS = 300
"""Of one person, so that frequent walkers neither slow a fit nor crowd out the others."""
REMEMBERED_WINDOWS = 60
"""Of one run: its last half minute."""
SHARPNESS = 40.0
"""What scores are multiplied by before the softmax, until held-out clips say otherwise."""
BRIEF_SHARPNESS = 15.0
"""The same where everyone has one short clip, which shows little of how they vary."""


class GaitModel:
    open_set = True

    def fit(self, walks: dict[str, list[Clip]]) -> None:
        shown = [_showing_a_body(person, clips) for person, clips in walks.items()]
        self.sharpness = _sharpness(shown)
        self.discriminant = Discriminant([_lessons(clips) for clips in shown])
        self._profiles = [Profile(thin(np.concatenate(walk_features(clips)), MOST_WINDOWS)) for clips in shown]
        self._enrolled_s = [sum(clip.duration_s + 1 / RATE_HZ for clip in clips) for clips in shown]

    def probabilities(self, clips: Sequence[Clip]) -> np.ndarray:
        sums = np.array([windows.sum(axis=0) for windows in self.discriminant.embed(walk_features(clips))])
        return softmax(self.sharpness * self.discriminant.scores(sums))

    def begin(self) -> "GaitTally":
        return GaitTally(self)

    def weigh(self, rows: np.ndarray, embedded: np.ndarray, run_s: float) -> tuple[np.ndarray, Likeness]:
        """From a run's windows and the sum of their embeddings: (people,) who it would be, and how like them it is."""
        scores = self.discriminant.scores(embedded)
        leader = int(scores.argmax())
        margin = scores[leader] - np.sort(scores)[-2:][0]
        profile = self._profiles[leader]
        likeness = Likeness(
            *profile.compare(rows), profile.breadth, margin, run_s, self._enrolled_s[leader], len(scores)
        )
        return softmax(self.sharpness * scores), likeness


class GaitTally:
    """Looks at a run every half second, once it is two seconds long.

    Windows are averaged and judged as one. Multiplying their likelihoods would count the same body many times.
    """

    def __init__(self, model: GaitModel) -> None:
        self._model, self._tape = model, Tape()
        self._rows: deque[np.ndarray] = deque(maxlen=REMEMBERED_WINDOWS)
        self._embedded = np.zeros(1, np.float32)

    def observe(self, clip: Clip) -> Iterator[np.ndarray]:
        self._tape.add(clip)
        return self._looks(self._tape.take_windows())

    def finish(self) -> Iterator[np.ndarray]:
        return self._looks([] if self._rows else cut(self._tape.poses()))

    def _looks(self, windows: list[np.ndarray]) -> Iterator[np.ndarray]:
        if not windows:
            return
        rows = describe(windows)
        for row, embedded in zip(rows, self._model.discriminant.embed([rows])[0], strict=True):
            self._rows.append(row)
            self._embedded = self._embedded + embedded
            run_s = min(self._tape.n_poses, span(len(self._rows))) / RATE_HZ
            closed, likeness = self._model.weigh(np.array(self._rows), self._embedded, run_s)
            yield np.append(likeness.log_odds() + np.log(len(closed) * closed + TINY), 0)


def _showing_a_body(person: str, clips: list[Clip]) -> list[Clip]:
    shown = [clip for clip, rows in zip(clips, walk_features(clips), strict=True) if len(rows)]
    if not shown:
        raise CuedIdError(f"No clip of {person!r} shows a body. Leave them out, or record them again.")
    return shown


def _lessons(clips: list[Clip]) -> np.ndarray:
    """(windows, features) from which the discriminant learns one person."""
    rows = walk_features(clips)
    extra = walk_features(clips, half_windows) if sum(map(len, rows)) < FEW_WINDOWS else []
    return thin(np.concatenate(rows + walk_features(clips, mirrored_windows) + extra), MOST_WINDOWS)


def _sharpness(walks: list[list[Clip]]) -> float:
    """The multiple of the scores that best predicts each person's latest clips from their earlier ones."""
    splits = [len(clips) - (len(clips) + 2) // 4 for clips in walks]
    held_out = [(person, clip) for person, clips in enumerate(walks) for clip in clips[splits[person] :]]
    if len(walks) < 2 or not held_out:
        is_brief = np.median([len(walk_features(clips)[0]) for clips in walks]) < FEW_WINDOWS
        return BRIEF_SHARPNESS if is_brief else SHARPNESS
    trial = Discriminant([_lessons(clips[:split]) for clips, split in zip(walks, splits, strict=True)])
    rows = [thin(windows, FEW_WINDOWS) for windows in walk_features([clip for _, clip in held_out])]
    counts = np.array([len(windows) for windows in rows])
    scores = trial.scores(np.concatenate(trial.embed(rows)))
    truth = np.repeat([person for person, _ in held_out], counts)
    steps = np.linspace(-1.5, 1.5, 21)
    losses = [
        -np.log(softmax(SHARPNESS * np.exp(step) * scores)[np.arange(len(truth)), truth] + 1e-4)
        @ np.repeat(counts**-0.5, counts)
        for step in steps
    ]
    return SHARPNESS * float(np.exp(steps[np.argmin(losses + 2 * steps**2)]))
