"""The player's frames from a source, each as it falls due."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from cuedid_game.game.body import SHOULDERS
from cuedid_game.game.lock import BodyLock, GuessFilter
from cuedid_game.skeleton import Frame, SourceKind, Tracking
from cuedid_game.sources.source import Scene, Source, Trouble
from cuedid_game.texts import N_, _

LOOK_AHEAD_S = 0.1  # how far drawing may run past the last frame
MOST_FRAMES_AT_ONCE = 8

SOURCE_NAMES = {
    SourceKind.KINECT: N_("Kinect"),
    SourceKind.KINECT_V1: N_("Kinect v1"),
    SourceKind.WEBCAM: N_("Webcam"),
    SourceKind.POINTER: N_("Mouse"),
    SourceKind.SIMULATED: N_("Simulated player"),
}


class Feed:
    """Polls a source and locks on to one body. A source that is not live runs at ``speed`` times the clock."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.lock = BodyLock()
        self.speed = 1.0
        self.hold = False
        self.latest: Frame | None = None
        self.time_s = -np.inf
        self._everyone = False
        self._guesses = GuessFilter()
        self._n_bodies = 0
        self._recent_times: deque[float] = deque(maxlen=60)

    @property
    def trouble(self) -> str | None:
        """Why the source is silent, in the language of the screen."""
        return trouble_text(self.source.trouble) if self.source.trouble else None

    def follow_everyone(self, on: bool = True) -> None:
        """While this is ``on``, every body is let through as it was measured, and nobody is the player."""
        self._everyone = on
        self.lock.release()

    def frames(self, elapsed_s: float, scene: Callable[[], Scene]) -> Iterator[Frame]:
        """The frames that arrived in the ``elapsed_s`` since the last call. ``scene`` is asked before each."""
        self.time_s += elapsed_s * self.speed
        n_frames = 0
        while self._is_due(n_frames) and (frame := self.source.poll(shown := scene())):
            n_frames += 1
            if not np.isfinite(frame.time_s) or (self.latest and frame.time_s <= self.latest.time_s):
                continue
            self._n_bodies = len(frame.bodies)
            self._recent_times.append(frame.time_s)
            self.latest = self._select(frame, shown)
            if self.source.live or self.time_s == -np.inf:
                self.time_s = max(self.time_s, frame.time_s)
            yield self.latest
        if self.latest:
            self.time_s = min(self.time_s, self.latest.time_s + LOOK_AHEAD_S)

    def health(self) -> dict[str, str]:
        """How well tracking is going, for the operator."""
        frame, times = self.latest, self._recent_times
        if frame is None or not frame.signal or len(times) < 2:
            return {_("Signal"): _("none")}
        rate = (len(times) - 1) / (times[-1] - times[0])
        return {_("Frame rate"): f"{rate:.0f} Hz", _("In view"): str(self._n_bodies), **frame_health(frame)}

    def _select(self, frame: Frame, scene: Scene) -> Frame:
        if self._everyone:
            return frame
        frame = self.lock.follow(frame, hold=self.hold, cued=bool(scene.flight or scene.asteroids))
        return self._guesses.apply(frame, self.source.camera)

    def _is_due(self, n_frames: int) -> bool:
        if self.source.live:
            return n_frames < MOST_FRAMES_AT_ONCE
        return self.latest is None or self.latest.time_s < self.time_s


def trouble_text(trouble: Trouble) -> str:
    return str(replace(trouble, text=_(trouble.text)))


def frame_health(frame: Frame) -> dict[str, str]:
    health = {_("Floor"): _("found") if frame.floor else _("not found")}
    for body in frame.bodies[:1]:
        n_tracked = (body.states == Tracking.TRACKED).sum()
        health[_("Tracked joints")] = _("{done} of {total}").format(done=n_tracked, total=len(body.states))
        health[_("Distance")] = f"{np.fmin.reduce(body.joints[SHOULDERS, 2]):.1f} m"
    return health
