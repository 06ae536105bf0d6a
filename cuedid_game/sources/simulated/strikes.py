"""The whole-body postures of a reach and of a kick.

Each function gives the posture at the moment of contact and the detour on the way there, both (controls, 3).
``side`` is 0 for the left limb and 1 for the right, and ``target`` is in body space.
"""

import math

import numpy as np

from cuedid_game.skeleton import Joint
from cuedid_game.sources.simulated.anatomy import ANKLE_HEIGHT, FEET, SIDES, Build, Control, articulate
from cuedid_game.sources.simulated.character import Style

ARM_ROOTS = (Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT)
LEG_ROOTS = (Joint.HIP_LEFT, Joint.HIP_RIGHT)


def reach(
    build: Build, style: Style, rest: np.ndarray, side: int, target: np.ndarray, seated: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The arm goes as far as is comfortable, and the trunk and the knees make up the rest."""
    posture, detour, sign = rest.copy(), np.zeros_like(rest), SIDES[side]
    shoulder = rest[Control.PLACE] + (sign * build.shoulder, build.lower_spine + build.upper_spine, 0)
    across, up, _ = _shortfall(target - shoulder, style.extension * build.arm)
    raised = float(np.clip((target - shoulder)[1] / build.arm, -1, 1))
    low = max(-up, 0)

    roll = np.clip(sign * (style.lean * (0.7 - raised) + 1.2 * low) + (2.6 if seated else 1.8) * across, -0.55, 0.55)
    posture[Control.CHEST] += min(2.2 * low, 0.6), sign * style.twist, roll
    posture[Control.HEAD] += low - 0.2 * raised, sign * style.twist / 2, 0.5 * roll + sign * style.head_follow
    posture[Control.ELBOW_LEFT + side] += (0, 0, 0.16 * (1 + raised) ** 2 / 2)
    posture[Control.ELBOW_LEFT + side, :2] = style.elbow_down * min(1 + raised, 1), style.wrist
    if not seated:
        posture[Control.PLACE] += sign * style.weight_shift / 2 + 0.5 * across, -style.dip - 0.6 * low, 0.4 * low
        posture[Control.PELVIS] += low, sign * style.twist / 3, 0.25 * roll
    posture[Control.ARM_RIGHT - side] += style.counter_swing * np.array([0.4 + abs(roll), -0.3, -0.12])

    x, y, z = target - articulate(build, posture[None])[0, ARM_ROOTS[side]]
    sideways = math.atan2(sign * x, -y)
    posture[Control.ARM_LEFT + side] = (
        sideways + 2 * math.pi * (sideways < -math.pi / 2),  # An arm that crosses the body high up goes over the head.
        math.atan2(-z, math.hypot(x, y)),
        min(math.hypot(x, y, z) / build.arm, 1),
    )
    travel = min(abs(posture[Control.ARM_LEFT + side, 0]) / 1.5, 1.3)
    detour[Control.ARM_LEFT + side] = travel * np.array([0, style.arc, -style.curl])
    return posture, detour


def kick(
    build: Build, style: Style, rest: np.ndarray, side: int, target: np.ndarray, seated: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The weight goes over the other foot, the trunk leans away and the arms go out for balance."""
    posture, detour, sign = rest.copy(), np.zeros_like(rest), SIDES[side]
    target = np.maximum(target, (-np.inf, ANKLE_HEIGHT + 0.02, -np.inf))
    hip = rest[Control.PLACE] + (sign * (build.hip - style.weight_shift), 0, 0)
    across, up, _ = _shortfall(target - hip, 0.97 * build.leg)
    swing = math.atan2(abs(target[0] - hip[0]), hip[1] - target[1])

    if not seated:
        posture[Control.PLACE] += -sign * style.weight_shift + across.clip(-0.05, 0.05), max(up, -0.06) - style.dip, 0
        posture[Control.PELVIS] += 0, sign * style.twist, -sign * 0.3 * swing
        detour[Control.PLACE, 0] = -sign * style.weight_shift / 2
    posture[Control.CHEST] += 0.05, -sign * style.twist / 2, -sign * style.lean_away * swing
    posture[Control.HEAD] += 0.2, 0, sign * style.head_follow
    posture[Control.ARM_LEFT + side] += style.balance * np.array([0.9, -0.25, -0.1])
    posture[Control.ARM_RIGHT - side] += style.balance * np.array([0.8, 0.7, -0.3])

    hip = posture[Control.PLACE] + (sign * build.hip, 0.3 * swing * build.hip, 0)
    posture[Control.ANKLE_LEFT + side] = target - _shortfall(target - hip, 0.99 * build.leg)
    posture[FEET][side] = 0.5 + style.knee_out, style.toe_point, style.knee_out
    detour[Control.ANKLE_LEFT + side] = -sign * style.chamber / 2, style.chamber, 0
    return posture, detour


def get_ready(style: Style, seated: bool) -> np.ndarray:
    """The change on seeing an asteroid: the knees and the elbows give a little."""
    change = np.zeros((len(Control), 3))
    change[Control.PLACE, 1] = 0 if seated else -0.008
    change[Control.CHEST, 0] = 0.05
    change[[Control.ARM_LEFT, Control.ARM_RIGHT]] = 0.04, 0.16, -0.06
    return max(style.readiness, 0) * change


def _shortfall(span: np.ndarray, length: float) -> np.ndarray:
    """The part of ``span`` that a limb of ``length`` does not cover."""
    return span * max(1 - length / math.hypot(*span), 0)
