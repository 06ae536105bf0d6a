"""The rest pose from which every response starts: hands down, feet down, keeping still."""

from collections import deque

import numpy as np

from cuedid_game.game.protocol import PlayMode, Posture
from cuedid_game.game.stance import Stance
from cuedid_game.skeleton import Clip, Frame, Joint, Limb, Track

HOLD_S = 0.4
# Lengths are in body heights. An unseen joint passes every test, so play with the legs or hands out of view works.
STILL = 0.035
SWINGING = 0.08  # more than a tremor or a badly tracked wrist
HANDS_BELOW_SHOULDERS = 0.15
HANDS_BESIDE_SPINE = 0.27
FEET_LEVEL = 0.08

_WRISTS = (Joint.WRIST_LEFT, Joint.WRIST_RIGHT)


class RestWatch:
    """Watches the last `HOLD_S` of a player's levelled joints."""

    def __init__(self, mode: PlayMode) -> None:
        self._mode = mode
        self._recent: deque[tuple[Frame, np.ndarray]] = deque()

    def add(self, frame: Frame, joints: np.ndarray) -> None:
        self._recent.append((frame, joints))
        while len(self._recent) > 2 and self._recent[1][0].time_s <= frame.time_s - HOLD_S:
            self._recent.popleft()

    def clip(self) -> Clip:
        return Track.from_frames([frame for frame, _ in self._recent]).clip(mode=self._mode.label)

    def moving(self, stance: Stance, more_than: float) -> set[Limb]:
        """The limbs that strayed from their middle position. The farthest frame is forgiven, as it may be a spike."""
        limbs = self._mode.limbs
        path = np.array([joints for _, joints in self._recent])[:, list(limbs.values())]
        offsets = np.sort(np.linalg.norm(path - np.sort(path, axis=0)[len(path) // 2], axis=2), axis=0)[
            max(len(path) - 2, 0)
        ]
        return {limb for limb, offset in zip(limbs, offsets, strict=True) if offset > more_than * stance.height_m}

    def is_resting(self, stance: Stance) -> bool:
        joints = self._recent[-1][1]
        across, up = stance.to_body(joints[[joint for joint in self._mode.limbs.values() if joint in _WRISTS]]).T
        hands_up = ((up > -HANDS_BELOW_SHOULDERS) | (np.abs(across) > HANDS_BESIDE_SPINE)).any()
        step = abs(joints[Joint.ANKLE_LEFT, 1] - joints[Joint.ANKLE_RIGHT, 1]) / stance.height_m
        foot_up = self._mode.posture == Posture.STANDING and step > FEET_LEVEL
        return not hands_up and not foot_up and not self.moving(stance, STILL)
