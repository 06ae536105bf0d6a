"""Sources of walkers: a sensor, simulated people, or files that may hold several bodies."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Camera
from cuedid_game.skeleton import Frame, SourceKind, Track
from cuedid_game.sources.choose import open_source
from cuedid_game.sources.recorded import RecordedSource
from cuedid_game.sources.source import Scene, Source, SourceError
from cuedid_game.storage.session_file import is_session_file, read_session

PAUSE_S = 2.0
FEWEST_FRAMES = 15
"""A body seen in fewer is a slip of the tracker."""


def open_walkers(spec: str, rounds: int | None = 1) -> Source:
    """As `open_source`, but ``sim:1,2,3`` are people who walk by ``rounds`` times, and files may hold a crowd."""
    name, _, detail = spec.partition(":")
    match name.lower():
        case "sim":
            from cuedid_game.sources.simulated.walkers import SimulatedWalkers

            if not all(seed.isdecimal() for seed in detail.split(",")):
                raise SourceError(f"Simulated walkers need whole numbers as seeds, as in sim:1,2,3, not {spec!r}.")
            return SimulatedWalkers([int(seed) for seed in detail.split(",")], rounds=rounds)
        case "file":
            return RecordedWalkers([Path(detail)])
        case "pointer":
            raise SourceError("A mouse cannot walk. Use --source kinect, webcam or sim:SEED, or give skeleton files.")
    return open_source(spec)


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
    camera = Camera()

    def __init__(self, paths: Sequence[Path]) -> None:
        files = [(path, *_read(path.expanduser())) for path in paths]
        self.kind = files[0][1]
        self.origins: dict[int, Origin] = {}
        bodies, start_s = [], 0.0
        for path, kind, tracks in files:
            if kind != self.kind:
                raise CuedIdError(f"{paths[0]} is from {self.kind} and {path} from {kind}. Give one kind at a time.")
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


def _read(path: Path) -> tuple[SourceKind, list[tuple[str, Track]]]:
    """A file's kind of source, and its tracks with the name of each one's body."""
    if is_session_file(path):
        session = read_session(path).session
        if not len(session.track):
            raise CuedIdError(f"{path} holds no frames. Give a recording of someone walking.")
        return session.header.source, [("", session.track)]

    from cuedid_game.storage.tables.reader import read_recording
    from cuedid_game.storage.tables.sessions import choose_kind

    recording = read_recording(path)
    takes = [take for take in recording.takes if take.clip.states.any(axis=1).sum() >= FEWEST_FRAMES]
    if not takes:
        raise CuedIdError(f"{path} shows no body for {FEWEST_FRAMES} frames or more. Give a recording of a walk.")
    return choose_kind(recording), [(take.body, Track.from_clip(take.clip)) for take in takes]


def _together(bodies: list[Iterator[Frame]]) -> Iterator[Frame]:
    by_time = attrgetter("time_s")
    for _, group in groupby(heapq.merge(*bodies, key=by_time), by_time):
        frames = list(group)
        yield replace(frames[0], bodies=tuple(body for frame in frames for body in frame.bodies))
