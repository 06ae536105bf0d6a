"""Simulated people who walk through the sensor's view."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from cuedid_game.game.lock import in_view
from cuedid_game.skeleton import Body, Clip, Frame, Joint, SourceKind
from cuedid_game.sources.simulated.character import ANKLES, ARMS, FEET, SIDES, Character, Control, articulate
from cuedid_game.sources.simulated.response import ease
from cuedid_game.sources.simulated.sensor import CAMERA, Sensor
from cuedid_game.sources.source import Scene

_STANCE = 0.6  # the share of a stride that a foot spends on the floor
_RANGE_M = (1.2, 4.5)
_PATH_M = 8.0
_LANES_M = (2.4, 3.6)


def stride(character: Character, times: np.ndarray) -> np.ndarray:
    """The joints (frames, 25, 3), in body space, of someone who walks forwards and passes the origin at time 0."""
    style = character.style
    cycles = times[:, None] * style.pace / style.stride + (0, 0.5)
    phase = cycles % 1
    swing = ((phase - _STANCE) / (1 - _STANCE)).clip(0)
    forward = np.cos(2 * np.pi * phase)  # 1 as a leg's heel strikes, -1 half a stride later
    sideways = np.sin(2 * np.pi * phase[:, 0])
    heel = np.sin(np.pi * ((phase - 0.35) / 0.65).clip(0)) ** 2

    postures = np.tile(character.at_rest(), (len(times), 1, 1))
    postures[:, Control.PLACE, 0] -= 0.4 * style.weight_shift * sideways
    postures[:, Control.PLACE, 1] -= 0.6 * style.dip * (1 + np.cos(4 * np.pi * phase[:, 0]))
    postures[:, Control.PELVIS, 1] -= 0.1 * forward[:, 0]
    postures[:, Control.CHEST] += np.outer(forward[:, 0], (0, 0.04 + style.twist / 4, 0)) + np.array([0.04, 0, 0])
    postures[:, ARMS, 1] -= style.arm_swing * forward
    postures[:, ARMS, 2] -= style.curl * 0.15 * (1 - forward)
    postures[:, ANKLES, 0] = 0.7 * style.feet_apart * SIDES
    postures[:, ANKLES, 1] += style.foot_lift * heel
    postures[:, ANKLES, 2] = style.stride * (phase - (2 * ease(swing) + swing) / 3 - 0.45 * _STANCE)
    postures[:, FEET, 1] += style.toe_point * heel - 0.35 * forward.clip(0) ** 4
    return articulate(character.build, postures) - np.outer(times, (0, 0, style.pace))[:, None]


def simulated_walk(
    seed: int, walk: int | None = None, heading_deg: float | None = None, sensor: Sensor | None = None
) -> Clip:
    """One pass through the view by the person of ``sim:SEED``; the same pass for the same ``walk``, else a new one.

    By default they cross the view, either way. At a ``heading_deg`` of 0 they walk towards the sensor.
    """
    sensor = sensor or Sensor()
    rng = np.random.default_rng(None if walk is None else [seed, walk, 2])
    character = Character.from_seed(seed).on_a_day(rng)
    if heading_deg is None:
        heading_deg = rng.choice([-90, 90]) + rng.uniform(-15, 15)
    middle = sensor.place(rng.uniform(-0.4, 0.4), rng.uniform(*_LANES_M), heading_deg, character.height_m)

    duration_s = _PATH_M / (character.style.pace * character.height_m)
    times = np.arange(0, duration_s, 1 / sensor.rate_hz)
    joints = middle.to_room(stride(character, times - duration_s / 2))
    spine = joints[:, Joint.SPINE_MID]
    seen = in_view(spine, CAMERA) & (spine[:, 2] > _RANGE_M[0]) & (spine[:, 2] < _RANGE_M[1])
    measured, states = sensor.measure(joints[seen], times[seen] + 7 * seed, rng)
    return Clip(measured, times[seen] - times[seen][0], states=states, floor=sensor.floor)


@dataclass(frozen=True, eq=False)
class _Pass:
    tracking_id: int
    first_tick: int
    clip: Clip

    def body(self, tick: int) -> Body:
        row = tick - self.first_tick
        return Body.measured(self.tracking_id, self.clip.joints[row], self.clip.states[row])


class SimulatedWalkers:
    """The people of ``seeds`` walk by in turn, ``rounds`` times each, or for ever if that is None.

    A new walker enters about every ``every_s`` seconds, so several can be in view, but nobody twice at once. Each
    pass has a new tracking id, and ``seed_of`` tells whose it is. With ``day``, the passes are reproducible.
    """

    kind = SourceKind.SIMULATED
    camera = CAMERA
    live = False
    trouble = None

    def __init__(
        self,
        seeds: Sequence[int],
        day: int | None = None,
        *,
        rounds: int | None = 1,
        every_s: float = 2.0,
        heading_deg: float | None = None,
        sensor: Sensor | None = None,
    ) -> None:
        self._seeds, self._every_s, self._heading_deg = tuple(seeds), every_s, heading_deg
        self._sensor = sensor or Sensor()
        self._rng = np.random.default_rng(day)
        self._waiting: Iterator[int] = count(1) if rounds is None else iter(range(1, rounds * len(seeds) + 1))
        self._next_id = next(self._waiting, None)
        self._passes: list[_Pass] = []
        self._tick, self._due_tick = -1, 0

    @property
    def exhausted(self) -> bool:
        return self._next_id is None and not self._passes

    def seed_of(self, tracking_id: int) -> int:
        return self._seeds[(tracking_id - 1) % len(self._seeds)]

    def poll(self, scene: Scene) -> Frame | None:
        if self.exhausted:
            return None
        self._tick += 1
        self._admit()
        self._passes = [walk for walk in self._passes if self._tick < walk.first_tick + len(walk.clip)]
        bodies = tuple(walk.body(self._tick) for walk in self._passes)
        return Frame(self._tick / self._sensor.rate_hz, bodies, self._sensor.floor)

    def close(self) -> None:
        """There is nothing to release."""

    def _admit(self) -> None:
        if self._next_id is None or self._tick < self._due_tick:
            return
        seed = self.seed_of(self._next_id)
        if any(self.seed_of(walk.tracking_id) == seed for walk in self._passes):
            return
        clip = simulated_walk(seed, int(self._rng.integers(2**62)), self._heading_deg, self._sensor)
        self._passes.append(_Pass(self._next_id, self._tick, clip))
        self._next_id = next(self._waiting, None)
        self._due_tick = self._tick + round(self._every_s * self._rng.uniform(0.7, 1.3) * self._sensor.rate_hz)
