"""Following one body among everyone in view."""

import math
from dataclasses import replace

import numpy as np

from cuedid_game.skeleton import Body, Frame, Joint

PLAY_AREA_HALF_WIDTH_M = 1.4
PLAY_AREA_DEPTH_M = 4.6
GRACE_S = 1.0  # after longer out of view, even the same tracking id may be someone else
JUMP_M = 0.35
RUNNING_M_PER_S = 2.0
SIZE_CHANGE = 1.18
TAKEOVER_M = 0.5


class BodyLock:
    """Picks the player and drops everyone else.

    ``player`` counts the bodies locked so far, and is None while there is none. Whenever the person in front of the
    sensor may have changed, it gets a new number.
    """

    def __init__(self) -> None:
        self.player: int | None = None
        self._n_players = 0
        self._body: Body | None = None
        self._seen_s = -math.inf

    def follow(self, frame: Frame, *, hold: bool = True) -> Frame:
        """The frame with the player alone in it. Without ``hold``, someone much nearer the middle takes over."""
        bodies = sorted((body for body in frame.bodies if _in_play_area(body)), key=_off_centre)
        last, gap_s = self._body, frame.time_s - self._seen_s
        if last is None or gap_s > GRACE_S:
            return self._lock(frame, bodies[0] if bodies else None)
        body = next((body for body in bodies if body.tracking_id == last.tracking_id), None)
        if body is None:
            return replace(frame, bodies=())
        if _swapped(last, body, gap_s):
            return self._lock(frame, body)
        if not hold and _off_centre(bodies[0]) < _off_centre(body) - TAKEOVER_M:
            return self._lock(frame, bodies[0])
        self._body, self._seen_s = body, frame.time_s
        return replace(frame, bodies=(body,))

    def _lock(self, frame: Frame, body: Body | None) -> Frame:
        self._body, self._seen_s = body, frame.time_s
        self._n_players += body is not None
        self.player = self._n_players if body else None
        return replace(frame, bodies=(body,) if body else ())


def _centre(body: Body) -> list[float]:
    return ((body.joints[Joint.SHOULDER_LEFT] + body.joints[Joint.SHOULDER_RIGHT]) / 2).tolist()


def _off_centre(body: Body) -> float:
    """Lower for a better claim to be the player: in the middle, and in front of others."""
    x, _, z = _centre(body)
    return abs(x) + z / 2


def _in_play_area(body: Body) -> bool:
    x, _, z = _centre(body)
    return abs(x) < PLAY_AREA_HALF_WIDTH_M and z < PLAY_AREA_DEPTH_M


def leapt(before: Body, after: Body, gap_s: float) -> bool:
    """Whether the trunk is farther from where it was than anyone could have moved it."""
    return math.dist(_centre(before), _centre(after)) > JUMP_M + RUNNING_M_PER_S * gap_s


def _swapped(before: Body, after: Body, gap_s: float) -> bool:
    """Whether a tracking id has leapt to another body: the trunk is elsewhere, or of another size in every part."""
    old, new = _trunk_sizes(before), _trunk_sizes(after)
    return leapt(before, after, gap_s) or bool((new > old * SIZE_CHANGE).all() or (old > new * SIZE_CHANGE).all())


def _trunk_sizes(body: Body) -> np.ndarray:
    spans = body.joints[[Joint.SHOULDER_LEFT, Joint.HEAD]] - body.joints[[Joint.SHOULDER_RIGHT, Joint.SPINE_MID]]
    return np.sqrt((spans * spans).sum(axis=1))
