"""The rest pose from which every response starts: hands down, feet down, keeping still."""

from collections import deque

import numpy as np

from cuedid_game.game.flaws import EXTREMITIES
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.game.stance import Stance
from cuedid_game.skeleton import Clip, Frame, Joint, Track

HOLD_S = 0.4
# Lengths are in body heights. An unseen joint passes every test, so play with the legs or hands out of view works.
STILL = 0.07
HANDS_BELOW_SHOULDERS = 0.15
HANDS_BESIDE_SPINE = 0.27
FEET_LEVEL = 0.08

_WRISTS = {
    Arms.BOTH: [Joint.WRIST_LEFT, Joint.WRIST_RIGHT],
    Arms.LEFT: [Joint.WRIST_LEFT],
    Arms.RIGHT: [Joint.WRIST_RIGHT],
}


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

    def is_still(self, stance: Stance) -> bool:
        """Whether the hands and feet stayed put. The median forgives a single spike."""
        path = np.array([joints[EXTREMITIES] for _, joints in self._recent])
        offsets = np.sort(np.linalg.norm(path - np.median(path, axis=0), axis=2), axis=0)
        return not (offsets[max(len(path) - 2, 0)] > STILL * stance.height_m / 2).any()

    def is_resting(self, stance: Stance) -> bool:
        joints = self._recent[-1][1]
        across, up = stance.to_body(joints[_WRISTS[self._mode.arms]]).T
        hands_up = ((up > -HANDS_BELOW_SHOULDERS) | (np.abs(across) > HANDS_BESIDE_SPINE)).any()
        step = abs(joints[Joint.ANKLE_LEFT, 1] - joints[Joint.ANKLE_RIGHT, 1]) / stance.height_m
        foot_up = self._mode.posture == Posture.STANDING and step > FEET_LEVEL
        return not hands_up and not foot_up and self.is_still(stance)
