"""Features are computed once a clip, however many models and fits ask for them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Clip

BATCH = 64
"""Clips a call: enough to spread numpy's overhead, few enough to stay in the processor's cache."""


def cached(key: Hashable, compute: Callable[[Sequence[Clip]], np.ndarray], clips: Sequence[Clip]) -> np.ndarray:
    """``compute(clips)``, one row a clip. Rows are kept on their clips under ``key``, and pickled with them."""
    missing = [clip for clip in checked(clips) if key not in clip.derived]
    for start in range(0, len(missing), BATCH):
        batch = missing[start : start + BATCH]
        for clip, row in zip(batch, compute(batch), strict=True):
            clip.derived[key] = row
    return np.array([clip.derived[key] for clip in clips])


def checked(clips: Iterable[Clip]) -> Iterator[Clip]:
    for clip in clips:
        if not isinstance(clip, Clip):
            raise CuedIdError(f"Expected a Clip, not {type(clip).__name__}. Make one with Clip(joints, times, layout).")
        yield clip
