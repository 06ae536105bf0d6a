"""Recorded frames, played as a source."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cuedid_game.game.records import Camera
from cuedid_game.skeleton import KINECT_V2, Frame, SourceKind, Track
from cuedid_game.sources.source import Adapter, Request, Scene, Source, SourceError

PAUSE_S = 2.0  # between files


class RecordedSource:
    """Each poll gives the next frame of ``track``. Of frames that share a time, only the last is given."""

    live = False
    trouble = None

    def __init__(self, track: Track, kind: SourceKind, camera: Camera | None = None) -> None:
        self.kind = kind
        self.camera = camera or Camera()
        self._track = track.in_layout(KINECT_V2.name)
        self._rows = np.flatnonzero(np.diff(track.times, append=np.inf) > 0)
        self._played = 0

    @property
    def exhausted(self) -> bool:
        return self._played == len(self._rows)

    def poll(self, scene: Scene) -> Frame | None:
        if self.exhausted:
            return None
        self._played += 1
        return self._track.frame(self._rows[self._played - 1])

    def close(self) -> None:
        """There is nothing to release."""


class FileBodies(NamedTuple):
    """What a file holds: its tracks, each with the name of its body."""

    path: Path
    kind: SourceKind
    tracks: Sequence[tuple[str, Track]]
    camera: Camera = Camera()


@dataclass(frozen=True)
class Origin:
    """Where a body was read from. Its file's times are the source's less ``offset_s``."""

    path: Path
    body: str
    offset_s: float


class RecordedWalkers:
    """Plays files one after another, with all their bodies. ``origins`` is by tracking id."""

    live = False
    trouble = None

    def __init__(self, files: Sequence[FileBodies]) -> None:
        self.kind, self.camera = files[0].kind, files[0].camera
        self.origins: dict[int, Origin] = {}
        bodies, start_s = [], 0.0
        for path, kind, tracks, _ in files:
            if kind != self.kind:
                raise SourceError(
                    f"{files[0].path} is from {self.kind} and {path} from {kind}. Give one kind at a time."
                )
            offset_s = start_s - min(track.times[0] for _, track in tracks)
            ids = {body: len(self.origins) + n for n, body in enumerate(dict(tracks), 1)}
            self.origins |= {tracking_id: Origin(path, body, offset_s) for body, tracking_id in ids.items()}
            bodies += [self._play(track, ids[body], offset_s) for body, track in tracks]
            start_s = offset_s + max(track.times[-1] for _, track in tracks) + PAUSE_S
        self._frames = _together(bodies)
        self._next = next(self._frames, None)

    @property
    def exhausted(self) -> bool:
        return self._next is None

    def poll(self, scene: Scene) -> Frame | None:
        frame, self._next = self._next, next(self._frames, None)
        return frame

    def close(self) -> None:
        """There is nothing to release."""

    def _play(self, track: Track, tracking_id: int, offset_s: float) -> Iterator[Frame]:
        ids = track.tracking_ids.clip(0, 1) * tracking_id
        source = RecordedSource(replace(track, times=track.times + offset_s, tracking_ids=ids), self.kind)
        while frame := source.poll(Scene()):
            yield frame


def _together(bodies: list[Iterator[Frame]]) -> Iterator[Frame]:
    by_time = attrgetter("time_s")
    for _, group in groupby(heapq.merge(*bodies, key=by_time), by_time):
        frames = list(group)
        yield replace(frames[0], bodies=tuple(body for frame in frames for body in frame.bodies))


def _open(request: Request) -> Source:
    if not request.detail or request.play_file is None:
        raise SourceError("Name the file of skeletons to play, as in file:visit.csv.")
    return request.play_file(Path(request.detail).expanduser())


FILE = Adapter("file", "file:SKELETONS", _open, when_slow="Record at the sensor's full rate.")
