"""A simulated player, who watches the screen and strikes at asteroids."""

from collections import deque
from dataclasses import replace

import numpy as np

from cuedid_game.game.cues import Flight
from cuedid_game.game.protocol import PlayMode
from cuedid_game.skeleton import Body, Frame, Limb, SourceKind
from cuedid_game.sources.simulated.anatomy import articulate
from cuedid_game.sources.simulated.character import Character
from cuedid_game.sources.simulated.movement import Movement, Sway
from cuedid_game.sources.simulated.response import Responder
from cuedid_game.sources.simulated.sensor import CAMERA, Placement, Sensor
from cuedid_game.sources.source import Scene

_BATCH = 64  # frames worked out at once, while nothing on the screen changes
_STOPPING_S = 0.25  # to notice that an asteroid has gone
_SITTING_S = 1.0


class SimulatedPlayer:
    """One body in front of a simulated Kinect. Each poll gives the next frame.

    Parameters
    ----------
    seed : int
        The person: their body and their style.
    day : int, optional
        Sets where they stand, how their style drifts and every accident. By default, a new day.
    height_m, place, heading_deg : optional
        Override the person's height, where they stand (x and z in metres) and how far they are turned to their left.
    sensor : Sensor, optional
        Its height, tilt, frame rate, latency and noise.
    idle : bool
        Ignore the asteroids. This can be changed at any time, and so can ``limb``.
    limb : Limb, optional
        Always use this arm or leg.
    start_s : float
        The time of the first frame.
    """

    kind = SourceKind.SIMULATED
    camera = CAMERA
    live = False
    exhausted = False
    trouble = None

    def __init__(
        self,
        seed: int,
        day: int | None = None,
        *,
        height_m: float | None = None,
        place: tuple[float, float] | None = None,
        heading_deg: float | None = None,
        sensor: Sensor | None = None,
        idle: bool = False,
        limb: Limb | None = None,
        start_s: float = 0.0,
    ) -> None:
        self.idle, self.limb = idle, limb
        self._rng, self._noise = np.random.default_rng(None if day is None else [seed, day, 1]).spawn(2)
        character = Character.from_seed(seed).on_a_day(self._rng)
        self.character = replace(character, height_m=height_m or character.height_m)
        self._sensor = sensor or Sensor()

        x_m, z_m, turned_deg = self._rng.uniform((-0.25, 2.6, -6), (0.25, 3.2, 6)).tolist()
        x_m, z_m = place or (x_m, z_m)
        heading_deg = turned_deg if heading_deg is None else heading_deg
        self._placement = Placement((x_m, -self._sensor.height_m, z_m), heading_deg, self.character.height_m)
        self._tracking_id = int(self._rng.integers(1, 2**56))
        self._sway = Sway(self.character.style, self._rng)

        self._start_s, self._tick = start_s, -1
        self._mode = PlayMode()
        self._flight: Flight | None = None
        self._movements: list[Movement] = []
        self._ahead: deque[tuple[int, np.ndarray, np.ndarray]] = deque()

    def poll(self, scene: Scene) -> Frame:
        if scene.mode is not None and scene.mode is not self._mode:
            self._adopt(scene.mode)
        if scene.flight is not self._flight and scene.flight != self._flight:
            self._watch(scene.flight)
        if not self._ahead:
            self._look_ahead()
        self._tick, joints, states = self._ahead.popleft()
        return Frame(self._now_s, (Body.measured(self._tracking_id, joints, states),), self._sensor.floor)

    def close(self) -> None:
        """There is nothing to release."""

    @property
    def _now_s(self) -> float:
        return self._start_s + self._tick / self._sensor.rate_hz

    def _adopt(self, mode: PlayMode) -> None:
        """Sit down or stand up, if the mode asks for it. A player whose first frame is seated starts seated."""
        if mode.posture != self._mode.posture and self._tick >= 0:
            change = self.character.at_rest(self._mode.posture) - self.character.at_rest(mode.posture)
            self._movements.append(Movement(change, self._now_s - 2, self._now_s - 1, self._now_s, _SITTING_S))
            self._ahead.clear()
        self._mode = mode

    def _watch(self, flight: Flight | None) -> None:
        """Give up on the last asteroid, and plan for the new one."""
        stop_s = self._now_s + _STOPPING_S
        begun = [movement for movement in self._movements if movement.start_s < stop_s]
        self._movements = [replace(movement, release_s=min(movement.release_s, stop_s)) for movement in begun]
        if flight is not None and not self.idle:
            responder = Responder(self.character, self._placement, self._mode, self.limb)
            self._movements += responder.respond(flight, self._rng)
        self._flight = flight
        self._ahead.clear()

    def _look_ahead(self) -> None:
        ticks = self._sensor.ticks(self._tick + 1, _BATCH, self._noise)
        times = self._start_s + ticks / self._sensor.rate_hz - self._sensor.latency_s
        self._movements = [movement for movement in self._movements if movement.end_s > times[0]]
        postures = self.character.at_rest(self._mode.posture) + self._sway.at(times)
        for movement in self._movements:
            postures += movement.at(times)
        joints = self._placement.to_room(articulate(self.character.build, postures))
        self._ahead.extend(zip(ticks.tolist(), *self._sensor.measure(joints, self._noise), strict=True))
