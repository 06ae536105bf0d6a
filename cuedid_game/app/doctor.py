"""Checking everything that a game needs, with the cure for each fault."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np

from cuedid_game.app.connecting import SETTING, USUAL, open_source
from cuedid_game.app.feed import SOURCE_NAMES
from cuedid_game.app.study import read_study
from cuedid_game.errors import CuedIdError
from cuedid_game.game.lock import BodyLock
from cuedid_game.game.protocol import Protocol
from cuedid_game.skeleton import Frame, Joint, SourceKind, Track, Tracking, project
from cuedid_game.sources.source import Scene, Source
from cuedid_game.storage.store import Store

START_S = 90.0  # A webcam may have to download its model first.
STEP_IN_S = 10.0  # for the operator to walk into view
WATCH_S = 5.0
FARTHEST_M = 4.0
SOURCE_CHECKS = ("driver", "sensor", "frame rate", "floor", "distance", "feet")

_ANKLES = [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]


class Status(StrEnum):
    OK = "ok"
    FAULT = "fault"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    """The result of one check. The message of a fault ends with its cure."""

    name: str
    status: Status
    message: str


def examine(
    folder: Path,
    spec: str | None,
    describe_display: Callable[[], str] | None,
    opener: Callable[[str], Source] = open_source,
    tell: Callable[[str], None] = lambda message: None,
) -> list[Finding]:
    """Check the source of ``spec`` (by default the one that the game would use), the display and the store.

    Without ``describe_display``, no display is needed.
    """
    try:
        with Store(folder) as store:
            stored = Finding("store", Status.OK, store.check())
            spec = spec or store.setting(SETTING)
        protocol = read_study(folder=folder).protocol
    except (CuedIdError, OSError) as error:
        stored, protocol = Finding("store", Status.FAULT, str(error)), Protocol()

    findings: list[Finding] = []
    try:
        with closing(opener(spec or USUAL)) as source:
            findings.append(Finding("driver", Status.OK, f"{SOURCE_NAMES[source.kind]}: loaded."))
            tell("Stand where a player would, with your hands down.")
            findings += _judge(source, _watch(source), protocol)
    except CuedIdError as error:
        findings.append(Finding(SOURCE_CHECKS[len(findings)], Status.FAULT, str(error)))
    blocked = f"Not checked: mend the {findings[-1].name} first."
    return [
        *findings,
        *(Finding(name, Status.SKIPPED, blocked) for name in SOURCE_CHECKS[len(findings) :]),
        _display(describe_display),
        stored,
    ]


def _display(describe: Callable[[], str] | None) -> Finding:
    if describe is None:
        return Finding("display", Status.SKIPPED, "Not needed without a window.")
    try:
        return Finding("display", Status.OK, describe())
    except CuedIdError as error:
        return Finding("display", Status.FAULT, str(error))


def _watch(source: Source) -> Track:
    """The frames up to `WATCH_S` after a player comes into view, or until it is clear that nobody will."""
    lock, frames, ends_s = BodyLock(), [], np.inf
    for frame in _signals(source):
        frames.append(lock.follow(frame, hold=False))
        ends_s = min(ends_s, frame.time_s + (WATCH_S if frames[-1].bodies else STEP_IN_S + WATCH_S))
        if frame.time_s >= ends_s:
            break
    if len(frames) < 2:
        raise CuedIdError("The source gave no frames. Check its cables, or the file.")
    return Track.from_frames(frames)


def _signals(source: Source) -> Iterator[Frame]:
    """The source's frames. Raises `CuedIdError` if it falls silent, or takes too long to start."""
    gives_up_at = time.monotonic() + START_S
    while not source.exhausted and time.monotonic() < gives_up_at:
        frame = source.poll(Scene())
        if source.trouble and not source.trouble.starting:
            raise CuedIdError(source.trouble.text)
        if frame is None:
            time.sleep(0.002)
        elif frame.signal:
            yield frame


def _judge(source: Source, track: Track, protocol: Protocol) -> list[Finding]:
    seen = np.flatnonzero(track.tracking_ids)
    settled = seen[len(seen) // 2 :]  # At first, the player is still walking to their place.
    findings = [Finding("sensor", Status.OK, "Frames are arriving."), _rate(source.kind, track), _floor(source, track)]
    if not len(seen):
        nobody = "Nobody was seen. Stand about 3 m from the sensor, facing it, and run this again."
        return [
            *findings,
            Finding("distance", Status.FAULT, nobody),
            Finding("feet", Status.SKIPPED, "Nobody was seen."),
        ]
    return [*findings, _distance(track.joints[settled], protocol), _feet(source, track, settled)]


def _rate(kind: SourceKind, track: Track) -> Finding:
    rate_hz = round((len(track) - 1) / (track.times[-1] - track.times[0]))
    if kind == SourceKind.WEBCAM:
        least_hz, cure = 15, "Add light, and close other programs."
    else:
        least_hz, cure = 25, "Give the sensor a USB 3 port of its own, and close other programs."
    return _finding("frame rate", rate_hz >= least_hz, f"{rate_hz} frames a second.", f"Play needs {least_hz}. {cure}")


def _floor(source: Source, track: Track) -> Finding:
    floors = track.floors[~np.isnan(track.floors[:, 0])]
    if len(floors):
        _, up, ahead, height_m = floors[-1]
        tilt_deg = round(np.degrees(np.arctan2(ahead, up)))
        return Finding("floor", Status.OK, f"The sensor is {height_m:.2f} m above it, tilted {tilt_deg:+d} degrees.")
    if source.kind == SourceKind.WEBCAM:
        return Finding("floor", Status.SKIPPED, "A webcam cannot find the floor. Keep it level.")
    return Finding("floor", Status.FAULT, "Not found. Tilt the sensor down until it sees some bare floor.")


def _distance(joints: np.ndarray, protocol: Protocol) -> Finding:
    distance_m = float(np.median(joints[:, [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT], 2]))
    cure = f"Stand between {protocol.min_distance_m:g} and {FARTHEST_M:g} m away; in a small room, play upper body."
    return _finding("distance", protocol.min_distance_m <= distance_m <= FARTHEST_M, f"{distance_m:.1f} m.", cure)


def _feet(source: Source, track: Track, rows: np.ndarray) -> Finding:
    inside = np.abs(project(track.joints[rows][:, _ANKLES]))[..., 1] < source.camera.half_height
    share = (inside & (track.states[rows][:, _ANKLES] == Tracking.TRACKED)).all(axis=1).mean()
    cure = "Step back, lower the sensor or tilt it down, and clear the floor; or play upper body."
    return _finding("feet", share >= 0.8, f"In view in {share:.0%} of frames.", cure)


def _finding(name: str, passed: bool, measured: str, cure: str) -> Finding:
    return Finding(name, Status.OK, measured) if passed else Finding(name, Status.FAULT, f"{measured} {cure}")
