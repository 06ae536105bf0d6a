"""Made-up gestures: one limb swings out and back, by an angle that is the person's style."""

import numpy as np

from cuedid_game.recognition.paper.poses import TEMPLATE
from cuedid_game.skeleton import Clip, Hit, Limb

PIVOTS = {Limb.LEFT_ARM: 4, Limb.RIGHT_ARM: 8, Limb.LEFT_LEG: 12, Limb.RIGHT_LEG: 16}
LIMBS = {"wave": Limb.RIGHT_ARM, "reach": Limb.LEFT_ARM, "kick": Limb.RIGHT_LEG}


def swing(limb, angle, size=1.0, noise=0.0, seed=0, n_frames=20, has_hit=False):
    joints = np.tile(TEMPLATE, (n_frames, 1, 1))
    pivot = PIVOTS[limb]
    x, y, _ = (TEMPLATE[pivot : pivot + 4] - TEMPLATE[pivot]).T
    turned = (x + 1j * y) * np.exp(1j * angle * np.sin(np.linspace(0, np.pi, n_frames)))[:, None]
    joints[:, pivot : pivot + 4, :2] = TEMPLATE[pivot, :2] + np.stack([turned.real, turned.imag], axis=-1)
    joints = size * joints + [0, 0, 3] + np.random.default_rng(seed).normal(0, noise, joints.shape)
    return Clip(joints, np.arange(n_frames) / 30, "kinect-v1", hit=Hit(limb, (0.5, 0.0)) if has_hit else None)


def responses(n_people, n_instances, seed=0, has_hit=False):
    """Clips, people and cues. Person ``n`` swings by 0.5 + 0.1 n radians."""
    random = np.random.default_rng(seed)
    rows = [
        (swing(limb, 0.5 + 0.1 * person, noise=0.002, seed=random, has_hit=has_hit), f"p{person:02}", cue)
        for person in range(n_people)
        for cue, limb in LIMBS.items()
        for _ in range(n_instances)
    ]
    return tuple(map(list, zip(*rows, strict=True)))
