"""A simulated player, who watches the screen and strikes at asteroids."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from cuedid_game.game.arcade.waves import Asteroid
from cuedid_game.game.cues import Flight
from cuedid_game.game.protocol import PlayMode
from cuedid_game.skeleton import Body, Frame, Limb, SourceKind
from cuedid_game.sources.simulated import walkers
from cuedid_game.sources.simulated.character import Character, articulate
from cuedid_game.sources.simulated.response import Juggler, Movement, Responder, Sway
from cuedid_game.sources.simulated.sensor import CAMERA, Legs, Sensor
from cuedid_game.sources.source import Adapter, Request, Scene, Source, SourceError, SourceOptions

_BATCH = 64  # frames worked out at once, while nothing on the screen changes
_ROUND_BATCH = 16  # The arcade round changes it all the time.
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
        The set-up: the sensor's height, tilt, timing and noise, and whether it sees the floor and the legs.
    skill : float
        In the arcade round: 0.2 is a small child's, 0.5 ordinary and 0.9 very good.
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
        skill: float = 0.5,
        idle: bool = False,
        limb: Limb | None = None,
        start_s: float = 0.0,
    ) -> None:
        self.day, self.idle, self.limb = day, idle, limb
        self._rng, self._noise = np.random.default_rng(None if day is None else [seed, day, 1]).spawn(2)
        character = Character.from_seed(seed).on_a_day(self._rng)
        self.character = replace(character, height_m=height_m or character.height_m)
        self._sensor = sensor or Sensor()

        x_m, z_m, turned_deg = self._rng.uniform((-0.25, 2.6, -6), (0.25, 3.2, 6)).tolist()
        x_m, z_m = place or (x_m, z_m)
        heading_deg = turned_deg if heading_deg is None else heading_deg
        self._placement = self._sensor.place(x_m, z_m, heading_deg, self.character.height_m)
        self._tracking_id = int(self._rng.integers(1, 2**56))
        self._sway = Sway(self.character.style, self._rng)

        self._start_s, self._tick = start_s, -1
        self._mode = PlayMode()
        self._flight: Flight | None = None
        self._asteroids: tuple[Asteroid, ...] = ()
        self._juggler = Juggler(skill, self._rng)
        self._movements: list[Movement] = []
        self._ahead: deque[tuple[int, np.ndarray, np.ndarray]] = deque()

    def poll(self, scene: Scene) -> Frame:
        if scene.mode is not None and scene.mode is not self._mode:
            self._adopt(scene.mode)
        if scene.flight is not self._flight and scene.flight != self._flight:
            self._watch(scene.flight)
        if scene.asteroids != self._asteroids:
            self._juggle(scene.asteroids)
        if not self._ahead:
            self._look_ahead()
        self._tick, joints, states = self._ahead.popleft()
        return Frame(self._now_s, (Body.measured(self._tracking_id, joints, states),), self._sensor.floor)

    def close(self) -> None:
        """There is nothing to release."""

    @property
    def _now_s(self) -> float:
        return self._start_s + self._tick / self._sensor.rate_hz

    @property
    def _responder(self) -> Responder:
        return Responder(self.character, self._placement, self._mode, self.limb)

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
            self._movements += self._responder.respond(flight, self._rng)
        self._flight = flight
        self._ahead.clear()

    def _juggle(self, asteroids: tuple[Asteroid, ...]) -> None:
        """Plan for each asteroid that is new."""
        for asteroid in asteroids:
            if asteroid not in self._asteroids and not self.idle:
                self._movements += self._juggler.respond(asteroid, len(asteroids) - 1, self._responder, self._movements)
                self._ahead.clear()
        self._asteroids = asteroids

    def _look_ahead(self) -> None:
        ticks = self._sensor.ticks(self._tick + 1, _ROUND_BATCH if self._asteroids else _BATCH, self._noise)
        times = self._start_s + ticks / self._sensor.rate_hz - self._sensor.latency_s
        lags_s = np.linspace(0, self._sensor.smoothing_s, 4 if self._sensor.smoothing_s else 1)
        self._movements = [movement for movement in self._movements if movement.end_s > times[0] - lags_s[-1]]
        postures = self.character.at_rest(self._mode.posture) + self._sway.at(times)
        for movement in self._movements:
            postures += sum(movement.at(times - lag_s) for lag_s in lags_s) / len(lags_s)
        joints = self._placement.to_room(articulate(self.character.build, postures))
        self._ahead.extend(zip(ticks.tolist(), *self._sensor.measure(joints, times, self._noise), strict=True))


class SimulatorOptions(SourceOptions):
    """What can follow ``sim:SEED``. docs/sources.md describes each."""

    day: int | None = Field(default=None, ge=0)
    skill: float | None = Field(default=None, ge=0, le=1)
    stature: float | None = Field(default=None, ge=0.8, le=2.3)
    aside: float = Field(default=0.0, ge=-3, le=3)
    distance: float = Field(default=2.9, ge=0.5, le=8)
    heading: float | None = Field(default=None, ge=-180, le=180)
    height: float = Field(default=Sensor.height_m, ge=0, le=4)
    tilt: float = Field(default=Sensor.tilt_deg, ge=-60, le=60)
    rate: float = Field(default=Sensor.rate_hz, ge=5, le=120)
    latency: float = Field(default=Sensor.latency_s, ge=0, le=1)
    noise: float = Field(default=Sensor.noise, ge=0, le=20)
    smoothing: float = Field(default=Sensor.smoothing_s, ge=0, le=1)
    floor: bool = Sensor.finds_floor
    legs: Legs = Sensor.legs


def _open(request: Request) -> Source:
    given: SimulatorOptions = request.options
    seeds = [seed.strip() for seed in request.detail.split(",")]
    if not all(seed.isdecimal() and len(seed) < 20 for seed in seeds) or (len(seeds) > 1 and not request.walkers):
        wanted = (
            "whole numbers as seeds, as in sim:1,2,3" if request.walkers else "a whole number as its seed, as in sim:1"
        )
        raise SourceError(
            f"The simulator needs {wanted}, not {request.detail!r}. "
            f"Settings may follow, as in sim:1,day=7,tilt=15: {', '.join(SimulatorOptions.model_fields)}."
        )
    sensor = Sensor(
        given.height, given.tilt, given.rate, given.latency, given.noise, given.smoothing, given.floor, given.legs
    )
    settings = {"day": given.day, "heading_deg": given.heading, "sensor": None if sensor == Sensor() else sensor}
    place = (given.aside, given.distance) if {"aside", "distance"} & given.model_fields_set else None
    own = {"skill": given.skill, "height_m": given.stature, "place": place}
    if not request.walkers:
        return SimulatedPlayer(int(seeds[0]), **_stated(settings | own))
    if _stated(own):
        raise SourceError("skill, stature, aside and distance are for a simulated player. Leave them out for walkers.")
    return walkers.SimulatedWalkers([int(seed) for seed in seeds], rounds=request.rounds, **_stated(settings))


def _stated(settings: Mapping[str, object]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


SIMULATOR = Adapter("sim", "sim:SEED", _open, SourceKind.SIMULATED, SimulatorOptions)
