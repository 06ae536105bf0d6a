"""Checking everything that a game needs, with the cure for each fault."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np

from cuedid_game.app.connecting import SETTING, USUAL, open_source
from cuedid_game.app.feed import SOURCE_NAMES
from cuedid_game.app.study import read_study
from cuedid_game.errors import CuedIdError
from cuedid_game.game.body import SHOULDERS
from cuedid_game.game.lock import BodyLock, in_view
from cuedid_game.game.protocol import Protocol
from cuedid_game.game.rules import NEAR_PLAY
from cuedid_game.skeleton import Frame, Joint, Track, Tracking
from cuedid_game.sources.registry import Spec, adapter_of
from cuedid_game.sources.source import Adapter, Scene, Source
from cuedid_game.sources.webcam.landmarks import turn_to_upright
from cuedid_game.sources.webcam.source import WebcamOptions
from cuedid_game.storage.store import Store

START_S = 90.0  # A webcam may have to download its model first.
STEP_IN_S = 10.0  # for the operator to walk into view
WATCH_S = 5.0
COME_BACK_S = 10.0  # for a sensor that restarts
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
            spec = spec or store.setting(SETTING)
            stored = Finding("store", Status.OK, store.check())
        protocol = read_study(folder=folder).protocol
    except (CuedIdError, OSError) as error:
        stored, protocol = Finding("store", Status.FAULT, str(error)), Protocol()

    findings: list[Finding] = []
    spec = spec or USUAL
    try:
        with closing(opener(spec)) as source:
            findings.append(Finding("driver", Status.OK, f"{SOURCE_NAMES[source.kind]}: loaded."))
            tell("Stand where a player would, with your hands down.")
            findings += _judge(source, Spec.parse(spec), protocol, tell)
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


def _watch(source: Source, watch_s: float, tell: Callable[[str], None]) -> Track:
    """The frames from the first, for ``watch_s`` or more, and to `WATCH_S` after a player comes into view.

    Raises `CuedIdError` if the source does not start, or stops for good.
    """
    lock, frames, told = BodyLock(), list[Frame](), None
    gives_up_at, heard_s, seen_s = time.monotonic() + START_S, -np.inf, np.inf
    while not source.exhausted and (frames or time.monotonic() < gives_up_at):
        frame = source.poll(Scene())
        is_gone = frame and frame.time_s > heard_s + COME_BACK_S if frames else True
        if source.trouble and not source.trouble.starting and is_gone:
            raise CuedIdError(str(source.trouble))
        if source.trouble and source.trouble.starting and source.trouble != told:
            tell((told := source.trouble).text)
        if frame is None:
            time.sleep(0.002)
        elif frames or frame.signal:
            frames.append(lock.follow(frame, hold=False))
            heard_s = frame.time_s if frame.signal else heard_s
            seen_s = min(seen_s, frame.time_s if frames[-1].bodies else frames[0].time_s + STEP_IN_S)
            if heard_s >= max(seen_s + WATCH_S, frames[0].time_s + watch_s):
                break
    if len(frames) < 2:
        raise CuedIdError("The source gave no frames. Check its cables, or the file.")
    return Track.from_frames(frames)


def _judge(source: Source, spec: Spec, protocol: Protocol, tell: Callable[[str], None]) -> list[Finding]:
    adapter = adapter_of(source.kind)
    track = _watch(source, adapter.watch_s, tell)
    if source.live and not track.signals.all():
        raise CuedIdError(adapter.when_interrupted)
    seen = np.flatnonzero(track.tracking_ids)
    settled = seen[len(seen) // 2 :]  # At first, the player is still walking to their place.
    findings = [
        Finding("sensor", Status.OK, "Frames are arriving."),
        _rate(adapter, track),
        _floor(track) if adapter.finds_floor else _upright(spec, track.joints[settled]),
    ]
    if not len(seen):
        nobody = "Nobody was seen. Stand about 3 m from the sensor, facing it, and run this again."
        return [
            *findings,
            Finding("distance", Status.FAULT, nobody),
            Finding("feet", Status.SKIPPED, "Nobody was seen."),
        ]
    return [*findings, _distance(adapter, track.joints[settled], protocol), _feet(source, track, settled)]


def _rate(adapter: Adapter, track: Track) -> Finding:
    rate_hz = round((len(track) - 1) / (track.times[-1] - track.times[0]))
    cure = f"Play needs {adapter.least_hz}. {adapter.when_slow}"
    return _finding("frame rate", rate_hz >= adapter.least_hz, f"{rate_hz} frames a second.", cure)


def _floor(track: Track) -> Finding:
    floors = track.floors[~np.isnan(track.floors[:, 0])]
    if not len(floors):
        return Finding("floor", Status.FAULT, "Not found. Tilt the sensor down until it sees some bare floor.")
    _, up, ahead, height_m = floors[-1]
    tilt_deg = round(np.degrees(np.arctan2(ahead, up)))
    return Finding("floor", Status.OK, f"The sensor is {height_m:.2f} m above it, tilted {tilt_deg:+d} degrees.")


def _upright(spec: Spec, joints: np.ndarray) -> Finding:
    """Where no floor can be found, the player shows which way is up."""
    given = WebcamOptions.model_validate(spec.options)
    turn = turn_to_upright(joints, given.turn, given.mirror) if len(joints) else given.turn % 360
    if turn == given.turn % 360:
        return Finding("floor", Status.SKIPPED, "A webcam cannot find the floor. Keep it level.")
    fault = "on its side" if (turn - given.turn) % 180 else "upside down"
    cure = f"Stand the camera upright, or use --source {spec.having(turn=turn)}"
    return Finding("floor", Status.FAULT, f"The picture is {fault}. {cure}")


def _distance(adapter: Adapter, joints: np.ndarray, protocol: Protocol) -> Finding:
    distance_m = float(np.median(joints[:, SHOULDERS, 2]))
    if not adapter.measures_distance:  # A child, or anyone through a wide lens, seems far off and can play.
        measured = f"About {distance_m:.1f} m, for an adult and a usual lens."
        return _finding("distance", distance_m >= NEAR_PLAY * protocol.min_distance_m, measured, "Step back.")
    cure = f"Stand between {protocol.min_distance_m:g} and {FARTHEST_M:g} m away; in a small room, play upper body."
    return _finding("distance", protocol.min_distance_m <= distance_m <= FARTHEST_M, f"{distance_m:.1f} m.", cure)


def _feet(source: Source, track: Track, rows: np.ndarray) -> Finding:
    inside = in_view(track.joints[rows][:, _ANKLES], source.camera)
    share = (inside & (track.states[rows][:, _ANKLES] == Tracking.TRACKED)).all(axis=1).mean()
    cure = "Step back, lower the sensor or tilt it down, and clear the floor; or play upper body."
    return _finding("feet", share >= 0.8, f"In view in {share:.0%} of frames.", cure)


def _finding(name: str, passed: bool, measured: str, cure: str) -> Finding:
    return Finding(name, Status.OK, measured) if passed else Finding(name, Status.FAULT, f"{measured} {cure}")
