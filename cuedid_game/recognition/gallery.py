"""Clips as a recogniser takes them: checked, with codes for their labels, and with their features kept on them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Number

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import Clip

UNLABELLED = ""
"""The cue or visit of clips that were given none."""
BATCH = 64
"""Clips a call: enough to spread numpy's overhead, few enough to stay in the processor's cache."""


class DescribedClip(Clip):
    """A clip of which only one model's features are left. It enrols as the whole clip would."""

    __slots__ = ()

    def __init__(self, key: str, rows: np.ndarray, mode: str) -> None:
        self.derived, self.mode = {key: rows}, mode

    def __repr__(self) -> str:
        return "<Clip without its frames>"


@dataclass(frozen=True, eq=False)
class Labels:
    """One label a clip: ``names`` are the sorted distinct labels, and ``codes`` (clips,) index them."""

    names: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, labels: Sequence) -> "Labels":
        # Only the distinct labels go through numpy, which holds the GIL while it sorts text.
        distinct = list(dict.fromkeys(labels))
        if not any(all(isinstance(label, kind) for label in distinct) for kind in (str, Number)):
            raise CuedIdError(f"Labels must be all text or all numbers, with none missing, unlike {distinct[:5]}.")
        names, codes = np.unique(distinct, return_inverse=True)
        code_of = dict(zip(distinct, codes.tolist(), strict=True))
        return cls(names, np.array([code_of[label] for label in labels], int))

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        """The code of each name."""
        return {name: code for code, name in enumerate(self.names.tolist())}

    def tolist(self) -> list[str]:
        """The label of each clip."""
        names = self.names.tolist()
        return [names[code] for code in self.codes.tolist()]


@dataclass(frozen=True, eq=False)
class Gallery:
    """Clips, and who made each, to which cue, on which visit."""

    clips: tuple[Clip, ...]
    people: Labels
    cues: Labels
    visits: Labels

    @classmethod
    def of(
        cls, clips: Iterable[Clip], people: Iterable, cues: Iterable | None = None, visits: Iterable | None = None
    ) -> "Gallery":
        clips = tuple(listed_clips(clips))
        if not clips:
            raise CuedIdError("There is nobody to recognise. Give at least one clip of one person.")
        names = one_a_clip(people, len(clips), "people")
        if any(name == UNLABELLED or name != name for name in set(names)):  # NaN, as a table gives for an empty cell
            raise CuedIdError("Some clips have no person. Label them, or leave them out.")
        if STRANGER in names:
            raise CuedIdError(f"{STRANGER!r} stands for everyone who is not enrolled. Choose another name.")
        return cls(
            clips,
            Labels.of(names),
            Labels.of(one_a_clip(cues, len(clips), "cues")),
            Labels.of([str(visit) for visit in one_a_clip(visits, len(clips), "visits")]),
        )

    def take(self, places: np.ndarray) -> "Gallery":
        labels = (Labels.of(one.names[one.codes[places]].tolist()) for one in (self.people, self.cues, self.visits))
        return Gallery(tuple(self.clips[place] for place in places), *labels)

    def __add__(self, other: "Gallery") -> "Gallery":
        return Gallery(
            self.clips + other.clips,
            Labels.of(self.people.tolist() + other.people.tolist()),
            Labels.of(self.cues.tolist() + other.cues.tolist()),
            Labels.of(self.visits.tolist() + other.visits.tolist()),
        )


def listed_clips(clips: Iterable[Clip]) -> list[Clip]:
    if not isinstance(clips, Iterable):
        raise CuedIdError(f"Give a list of clips, such as [clip], not {type(clips).__name__}.")
    listed = list(clips)
    for clip in listed:
        if not isinstance(clip, Clip):
            raise CuedIdError(f"Expected a Clip, not {type(clip).__name__}. Make one with Clip(joints, times, layout).")
    return listed


def cached(
    key: Hashable, compute: Callable[[Sequence[Clip]], Iterable[np.ndarray]], clips: Sequence[Clip]
) -> list[np.ndarray]:
    """``compute(clips)``, one array a clip. Each is kept on its clip under ``key``, and pickled with it."""
    missing = list(dict.fromkeys(clip for clip in listed_clips(clips) if key not in clip.derived))
    for start in range(0, len(missing), BATCH):
        batch = missing[start : start + BATCH]
        for clip, row in zip(batch, compute(batch), strict=True):
            clip.derived[key] = row
    return [clip.derived[key] for clip in clips]


def one_a_clip(labels: Iterable | None, n_clips: int, what: str) -> list:
    """``labels`` as a list of ``n_clips``; `UNLABELLED` throughout if there are none."""
    if labels is None:
        return [UNLABELLED] * n_clips
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
        raise CuedIdError(f"Give {what} as a list with one label a clip, not as the single label {labels!r}.")
    listed = [UNLABELLED if label is None else label for label in labels]
    if not all(issubclass(kind, Hashable) for kind in set(map(type, listed))):
        raise CuedIdError(f"Give {what} as a flat list with one label a clip, not as a table.")
    if len(listed) != n_clips:
        raise CuedIdError(f"There are {n_clips} clips but {len(listed)} {what}. Give one label a clip.")
    return listed
