"""A puppet whose nearest limb follows the mouse, so that anyone can try the game."""

import time

import numpy as np

from cuedid_game.game.body import AVERAGE_ADULT, HALF_WIDTH
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.game.records import Camera
from cuedid_game.skeleton import LIMB_JOINTS, Body, Frame, Joint, Limb, SourceKind, Tracking
from cuedid_game.sources.live import Clock
from cuedid_game.sources.simulated.character import Character, articulate, bend
from cuedid_game.sources.source import Adapter, Scene

_FRAME_S = 1 / 90  # short enough for a new frame at each refresh of a 60 Hz screen
_LONGEST_STEP_S = 0.1  # While the window is busy, the puppet's time stands still with it.
_HANDOVER_S = 0.15
_LOYALTY = 0.15  # limb lengths by which another limb must be nearer to take over
_FLOOR = (0.0, 1.0, 0.0, -AVERAGE_ADULT.floor_m)
_REST = articulate(Character().build, Character().at_rest()[None])[0] * AVERAGE_ADULT.height_m + (
    AVERAGE_ADULT.x_m,
    AVERAGE_ADULT.floor_m,
    AVERAGE_ADULT.z_m,
)


class _Limb:
    """Two bones from ``root`` to ``tip``. They stretch if they must, and carry the joints beyond them along."""

    def __init__(self, name: Limb, root: Joint, tip: Joint, bends_to: tuple[float, float, float]) -> None:
        self.joints = list(LIMB_JOINTS[name])
        self._root, self._bends_to = _REST[root], np.array(bends_to)
        middle = _REST[self.joints[0]]
        self._bones = np.linalg.norm([middle - self._root, _REST[tip] - middle], axis=1)
        lower = (_REST[tip] - middle) / self._bones[1]
        self._past_tip = (_REST[self.joints] - _REST[tip]) @ lower
        self._target = _REST[tip]
        self._engaged = 0.0

    def distance(self, point: np.ndarray) -> float:
        """How far ``point`` is, in this limb's lengths."""
        return float(np.linalg.norm(point - self._root) / self._bones.sum())

    def move(self, target: np.ndarray | None, step_s: float) -> np.ndarray:
        """The limb's joints after ``step_s`` more of following ``target``, or of sinking back if there is none."""
        self._target = self._target if target is None else target
        self._engaged = min(max(self._engaged + (-step_s if target is None else step_s) / _HANDOVER_S, 0), 1)
        rest = _REST[self.joints]
        if not self._engaged:
            return rest
        stretch = max(self.distance(self._target) / 0.97, 1)
        _, lower = bend(self._target - self._root, self._bends_to, *(self._bones * stretch))
        reaching = self._target + np.outer(self._past_tip, lower / np.linalg.norm(lower))
        reaching[0] = self._target - lower
        return rest + self._engaged * (reaching - rest)


class PointerSource:
    """A puppet of average build. It rests while the pointer is on its body or outside the window."""

    kind = SourceKind.POINTER
    camera = Camera()
    live = True
    exhausted = False
    trouble = None

    def __init__(self, clock: Clock = time.perf_counter) -> None:
        self._clock, self._given_at = clock, clock() - 2 * _FRAME_S
        self._time_s = 0.0
        self._leader: _Limb | None = None
        self._limbs = (
            _Limb(Limb.LEFT_ARM, Joint.SHOULDER_LEFT, Joint.HAND_LEFT, (-0.3, -1, 0.6)),
            _Limb(Limb.RIGHT_ARM, Joint.SHOULDER_RIGHT, Joint.HAND_RIGHT, (0.3, -1, 0.6)),
            _Limb(Limb.LEFT_LEG, Joint.HIP_LEFT, Joint.ANKLE_LEFT, (-0.3, 0.6, -1)),
            _Limb(Limb.RIGHT_LEG, Joint.HIP_RIGHT, Joint.ANKLE_RIGHT, (0.3, 0.6, -1)),
        )

    def poll(self, scene: Scene) -> Frame | None:
        now = self._clock()
        step_s = min(now - self._given_at, _LONGEST_STEP_S)
        if step_s < _FRAME_S:
            return None
        self._given_at, self._time_s = now, self._time_s + step_s
        target = _off_body(scene.pointer)
        self._leader = None if target is None else self._nearest(target, scene.mode or PlayMode())
        joints = _REST.copy()
        for limb in self._limbs:
            joints[limb.joints] = limb.move(target if limb is self._leader else None, step_s)
        return Frame(self._time_s, (Body.measured(1, joints, np.full(len(joints), Tracking.TRACKED)),), _FLOOR)

    def close(self) -> None:
        """There is nothing to release."""

    def _nearest(self, target: np.ndarray, mode: PlayMode) -> _Limb:
        kicks = mode.posture == Posture.STANDING and target[1] < _REST[Joint.SPINE_BASE, 1]
        able = (mode.arms != Arms.RIGHT, mode.arms != Arms.LEFT, kicks, kicks)
        limbs = [limb for limb, can in zip(self._limbs, able, strict=True) if can]
        return min(limbs, key=lambda limb: limb.distance(target) - _LOYALTY * (limb is self._leader))


def _off_body(pointer: tuple[float, float] | None) -> np.ndarray | None:
    """The point in the puppet's frontal plane that the pointer covers, unless that is on the puppet."""
    if pointer is None:
        return None
    point = np.array([*pointer, 1]) * AVERAGE_ADULT.z_m
    beside = abs(point[0] - AVERAGE_ADULT.x_m) > HALF_WIDTH * AVERAGE_ADULT.height_m
    return point if beside or point[1] > _REST[Joint.HEAD, 1] else None


POINTER = Adapter("pointer", "pointer", lambda _: PointerSource(), SourceKind.POINTER, offered=True, sees_walkers=False)
