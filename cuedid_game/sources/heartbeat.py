"""One steady clock for a device that may stall, vanish or start counting again."""

import time
from collections.abc import Callable

from cuedid_game.skeleton import Frame

Clock = Callable[[], float]

SILENT_AFTER_S = 0.5
_SILENT_FRAME_S = 1 / 30
_TICK_S = 1e-4


class Heartbeat:
    """Turns a device's times into times that only increase, and fills its silences with frames that say so.

    While frames flow, they keep the spacing that the device gave them. Across a silence, ``clock`` measures the gap.
    """

    def __init__(self, clock: Clock = time.perf_counter) -> None:
        self._clock = clock
        self._time_s = 0.0
        self._device_s: float | None = None
        self._heard_at = self._given_at = clock()
        self.silent = True

    @property
    def quiet_s(self) -> float:
        """How long ago the device last gave a frame, or was opened."""
        return self._clock() - self._heard_at

    @property
    def ever_heard(self) -> bool:
        return self._device_s is not None

    def stamp(self, device_s: float) -> float | None:
        """The time of a frame that the device dates ``device_s``, or None if it merely repeats the last one."""
        if device_s == self._device_s:
            return None
        now = self._clock()
        step_s = now - self._given_at
        if self._device_s is not None and not self.silent and 0 < device_s - self._device_s < step_s + SILENT_AFTER_S:
            step_s = device_s - self._device_s
        self._device_s, self._heard_at, self.silent = device_s, now, False
        return self._advance(step_s, now)

    def miss(self, gone: bool = False) -> Frame | None:
        """What to give when the device has nothing new. ``gone`` says that there is no use in waiting for it."""
        now = self._clock()
        self.silent |= gone or self.quiet_s > SILENT_AFTER_S
        if not self.silent or now - self._given_at < _SILENT_FRAME_S:
            return None
        return Frame(self._advance(now - self._given_at, now), signal=False)

    def _advance(self, step_s: float, now: float) -> float:
        self._time_s += max(step_s, _TICK_S)
        self._given_at = now
        return self._time_s
