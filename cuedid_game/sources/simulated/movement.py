"""Smooth departures from a posture, and the small motions of someone who stands still."""

from dataclasses import dataclass

import numpy as np

from cuedid_game.sources.simulated.anatomy import ARMS, ELBOWS, Control
from cuedid_game.sources.simulated.character import Style

_LIMBS = (np.arange(len(Control)) >= Control.ARM_LEFT)[:, None]


@dataclass(frozen=True, eq=False)
class Movement:
    """A change (controls, 3) that grows from ``start_s`` to ``peak_s`` and fades from ``release_s``.

    ``detour`` is added half way out and, more gently, half way back: it curves the path. The trunk sets off
    ``trunk_lead_s`` before the limbs and settles as much after them.
    """

    change: np.ndarray
    start_s: float
    peak_s: float
    release_s: float
    return_s: float
    detour: np.ndarray | float = 0.0
    trunk_lead_s: float = 0.0

    @property
    def end_s(self) -> float:
        return self.release_s + self.return_s + self.trunk_lead_s

    def at(self, times: np.ndarray) -> np.ndarray:
        """What the movement adds to a posture (frames, controls, 3) at ``times``."""
        times = times[:, None, None]
        start_s = self.start_s + _LIMBS * self.trunk_lead_s
        out = ease((times - start_s) / (self.peak_s - start_s))
        back = ease((times - self.release_s) / (self.return_s + ~_LIMBS * self.trunk_lead_s))
        curve = 4 * out * (1 - out) * (1 - back) + 2 * out * back * (1 - back)
        return out * (1 - back) * self.change + curve * self.detour


def ease(progress: np.ndarray) -> np.ndarray:
    """The minimum-jerk curve, which human reaching follows: 0 until ``progress`` is 0, and 1 from 1."""
    x = progress.clip(0, 1)
    return x * x * x * (10 + x * (6 * x - 15))


class Sway:
    """Postural sway and breathing: two slow waves in each control, which never fall into step."""

    def __init__(self, style: Style, rng: np.random.Generator) -> None:
        self._size = np.zeros((len(Control), 3))
        self._size[Control.PLACE] = style.sway, 0, 1.5 * style.sway
        self._size[Control.PELVIS : Control.HEAD + 1] = np.array([[2], [3], [8]]) * style.sway
        self._size[ARMS] = 3 * style.sway, 6 * style.sway, style.sway
        self._size[ELBOWS] = 0.04, 0.04, 0.008
        self._rates = rng.uniform([[[0.15]], [[0.8]]], [[[0.6]], [[1.9]]], (2, *self._size.shape))
        self._phases = rng.uniform(0, 2 * np.pi, self._rates.shape)

    def at(self, times: np.ndarray) -> np.ndarray:
        waves = np.sin(times[:, None, None, None] * self._rates + self._phases)
        return self._size * (waves[:, 0] + 0.5 * waves[:, 1])
