"""Which cues a player can meet, in their play mode and inside the sensor's view."""

import numpy as np

from cuedid_game.game.cues import Cue, CueSet
from cuedid_game.game.flight import throw
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.game.records import Camera
from cuedid_game.game.stance import Stance
from cuedid_game.skeleton import Floor, project
from cuedid_game.skeleton.geometry import levelling

# In body heights, from the point between the shoulders.
SHOULDER_OFFSET = 0.10
ARM_REACH = 0.40
HIP = (0.05, -0.29)
LEG_REACH = 0.52
VIEW_MARGIN = 0.95

_SIDES = {Arms.BOTH: (-1, 1), Arms.LEFT: (-1,), Arms.RIGHT: (1,)}


def cues_for_mode(cue_set: CueSet, mode: PlayMode) -> list[Cue]:
    """The cues of a mode: lower ones need legs, and those are only asked of a standing player."""
    return [cue for cue in cue_set.cue if cue.region.is_upper or mode.posture == Posture.STANDING]


def is_playable(cue: Cue, mode: PlayMode, stance: Stance, camera: Camera, floor: Floor | None) -> bool:
    """Whether some of the cue's path is both within the player's reach and in the sensor's view."""
    flight = throw(cue, stance, start_s=0.0)
    path = flight.position(np.linspace(0.0, flight.end_s, 40))
    in_view = np.abs(project(path @ levelling(floor))) < VIEW_MARGIN * np.array([camera.half_width, camera.half_height])
    limbs = [(side * SHOULDER_OFFSET, 0.0, ARM_REACH) for side in _SIDES[mode.arms]]
    if mode.posture == Posture.STANDING:
        limbs += [(side * HIP[0], HIP[1], LEG_REACH) for side in (-1, 1) if not cue.region.is_upper]
    x, y = stance.to_body(path[in_view.all(axis=1)]).T
    return any((np.hypot(x - root_x, y - root_y) < reach).any() for root_x, root_y, reach in limbs)
