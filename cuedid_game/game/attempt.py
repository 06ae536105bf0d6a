"""One asteroid, from its warning to its fate: whether a joint met it, and whether the hit tells of the player."""

from dataclasses import dataclass, field

import numpy as np

from cuedid_game.game.body import Stance
from cuedid_game.game.cues import Cue, Flight
from cuedid_game.game.records import Flaw, Header, Result, Trial
from cuedid_game.skeleton import KINECT_V2, LIMB_JOINTS, Clip, Frame, Hit, Limb, SourceKind, Track, level, project
from cuedid_game.skeleton.geometry import lengths


@dataclass(frozen=True)
class Contact:
    """The first joint to touch an asteroid, and when."""

    joint: int
    time_s: float


def first_contact(
    flight: Flight, before: np.ndarray, after: np.ndarray, before_s: float, after_s: float
) -> Contact | None:
    """Sweep levelled joints (joints, 3) and the asteroid from one frame to the next, in the mirror view.

    Both move in a straight line between the frames, so a fast hand cannot pass through. A joint that was unseen
    before is tested where it is now; one that is unseen now cannot hit.
    """
    centres = project(flight.position(np.array([before_s, after_s])))
    end = project(after) - centres[1]
    start = project(before) - centres[0]
    start = np.where(np.isnan(start), end, start)
    shares = _entry_shares(start, end - start, flight.radius_m / flight.origin_m[2])
    joint = int(shares.argmin())
    if shares[joint] > 1:
        return None
    return Contact(joint, before_s + float(shares[joint]) * (after_s - before_s))


def _entry_shares(start: np.ndarray, step: np.ndarray, radius: float) -> np.ndarray:
    """The share of each ``step`` after which a point enters the disc around the origin; infinite if it never does."""
    a = (step * step).sum(axis=1)
    b = (start * step).sum(axis=1)
    c = (start * start).sum(axis=1) - radius**2
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = (-b - np.sqrt(b * b - a * c)) / a
    return np.where((c <= 0) & ~np.isnan(a), 0.0, np.where(shares >= 0, shares, np.inf))


@dataclass(frozen=True)
class FlawLimits:
    """What makes a hit say nothing about the player. Lengths are in body heights.

    The defaults let real kicks and throws through: see tools/benchmarks/strikes.py.

    Attributes
    ----------
    fastest_per_s : float
        A karate strike is about 8, but a tracker that has fallen behind catches up faster.
    gathering : float
        A joint may jump if the body has just moved this far.
    flailing_travel, flailing_detour : float
        A limb flails if its path is longer than both this, and this many times its width. A reach has a detour of
        about 1.2, and a throw with its wind-up nearly 3.
    """

    fastest_per_s: float = 20.0
    gathering: float = 0.05
    flailing_travel: float = 1.5
    flailing_detour: float = 4.0


LEAST_MOVE = 0.05
SPIKE_JUMP = 0.2  # off the path and back, or out of stillness, in one frame
TORN = 1.5  # times a limb's usual length

_LIMITS_OF_RELEASE = {"0.1.0": FlawLimits(10.0, np.inf, 1.2, 3.0)}  # A session replays as it was played.
# A Kinect's hands, fingers and feet jump about in most recordings, so of those only the one that hit is checked.
_STEADY = LIMB_JOINTS[Limb.TRUNK]
_PARENT_OF = {child: parent for parent, child in KINECT_V2.bones}
_SAMPLE_S = 0.1
_GATHERING_S = 0.4


def find_flaw(joints: np.ndarray, times: np.ndarray, appeared_s: float, hitter: int, header: Header) -> Flaw | None:
    """Judge a hit from ``joints`` (frames, joints, 3), in body heights, from the asteroid's warning to the hit."""
    limits = _LIMITS_OF_RELEASE.get(header.version, FlawLimits())
    response = slice(int(np.searchsorted(times, appeared_s)), None)
    path, ends = joints[response, hitter], list(header.mode.limbs.values())
    watched = joints[response][:, [*_STEADY, *ends, hitter]], times[response]
    can_spike = header.source != SourceKind.POINTER  # a mouse really is that quick
    if can_spike and (_leaps(*watched, _is_torn(joints, hitter), limits) or _bounces(*watched, limits)):
        return Flaw.SPIKE
    seen = path[~np.isnan(path[:, 0])]
    if len(seen) < 3 or lengths(seen - seen[0]).max() < LEAST_MOVE:
        return Flaw.MOTIONLESS
    if _flails(joints[:, ends], times, limits):
        return Flaw.FLAILING
    return None


def _leaps(joints: np.ndarray, times: np.ndarray, torn: bool, limits: FlawLimits) -> bool:
    """Whether the last of ``joints`` arrived faster than any limb can, or in a jump that the body had no part in."""
    if len(joints) < 3:
        return False
    earlier, last = lengths(np.diff(joints[-3:, -1], axis=0))
    earlier_s, last_s = np.diff(times[-3:])
    jumped = last - earlier * last_s / earlier_s > SPIKE_JUMP * max(1, 30 * last_s)
    return bool(
        last / last_s > limits.fastest_per_s or (jumped and (torn or not _is_striking(joints[:-1], times[:-1], limits)))
    )


def _bounces(joints: np.ndarray, times: np.ndarray, limits: FlawLimits) -> bool:
    """Whether any joint jumped out of stillness and came back a frame later."""
    steps = lengths(np.diff(joints, axis=0))
    shorter = np.minimum(steps[:-1], steps[1:])
    bounced = ((shorter > SPIKE_JUMP) & (lengths(joints[2:] - joints[:-2]) < shorter / 2)).any(axis=1)
    return any(not _is_striking(joints[:end], times[:end], limits) for end in np.flatnonzero(bounced) + 1)


def _is_striking(joints: np.ndarray, times: np.ndarray, limits: FlawLimits) -> bool:
    """Whether the body was on the move up to its last frame. A tracker then slips or lags, and the strike is real."""
    lately = joints[np.searchsorted(times, times[-1] - _GATHERING_S) :]
    return bool((lengths(lately - lately[-1]) > limits.gathering).any())


def _is_torn(joints: np.ndarray, joint: int) -> bool:
    """Whether the bones from the trunk out to ``joint`` are far longer in the last frame than in the first."""
    chain = [joint]
    while chain[-1] not in _STEADY:
        chain.append(_PARENT_OF[chain[-1]])
    first, last = lengths(np.diff(joints[[0, -1]][:, chain], axis=1)).sum(axis=1)
    return bool(last > TORN * first)


def _flails(joints: np.ndarray, times: np.ndarray, limits: FlawLimits) -> bool:
    """Whether a limb went a long way to get nowhere. Sampling sparsely keeps jitter out of the sum."""
    sparse = joints[np.diff(times // _SAMPLE_S, prepend=-np.inf) > 0]
    travel = np.nansum(lengths(np.diff(sparse, axis=0)), axis=0)
    farthest = np.fmax.reduce(lengths(sparse[:, None] - sparse), axis=(0, 1))
    return bool(((travel > limits.flailing_travel) & (travel > limits.flailing_detour * farthest)).any())


_LIMB_OF = {joint: limb for limb, joints in LIMB_JOINTS.items() for joint in joints}


@dataclass
class Attempt:
    """Collects the player's frames while an asteroid flies.

    A frame shows the player as they were a latency earlier, so it is matched with the asteroid of that moment.
    ``swinging`` are the limbs that never came to rest before the throw.
    """

    header: Header
    index: int
    cue: Cue
    flight: Flight
    stance: Stance
    swinging: set[Limb]
    frames: list[Frame] = field(default_factory=list)
    _joints: list[np.ndarray] = field(default_factory=list)

    @property
    def latency_s(self) -> float:
        return self.header.protocol.latency_s

    @property
    def start_s(self) -> float:
        return self.flight.start_s + self.latency_s

    def add(self, frame: Frame) -> Trial | None:
        """Take the next frame of the player. Gives the trial once the asteroid is hit or gone."""
        self.frames.append(frame)
        self._joints.append(level(frame.bodies[0].joints, frame.floor))
        if len(self.frames) < 2 or self.frames[-2].time_s < self.start_s:
            return None
        before_s, after_s = self.frames[-2].time_s - self.latency_s, frame.time_s - self.latency_s
        contact = first_contact(self.flight, self._joints[-2], self._joints[-1], before_s, after_s)
        if contact:
            return self.trial(Result.HIT, frame.time_s, self._hit(contact), self._flaw(contact))
        return self.trial(Result.MISS, frame.time_s) if after_s >= self.flight.end_s else None

    def trial(self, result: Result, end_s: float, hit: Hit | None = None, flaw: Flaw | None = None) -> Trial:
        return Trial(
            index=self.index,
            cue=self.cue.id,
            key=self.cue.key,
            start_s=min(self.start_s, end_s),
            end_s=end_s,
            result=result,
            flight=self.flight,
            hit=hit,
            flaw=flaw,
        )

    def response(self, trial: Trial) -> Clip:
        return Track.from_frames(self.frames).clip(trial.start_s, trial.end_s, trial.hit, self.header.mode.key)

    def _hit(self, contact: Contact) -> Hit:
        right, up = self.stance.to_body(self.flight.position(contact.time_s)).tolist()
        return Hit(_LIMB_OF[contact.joint], (right, up))

    def _flaw(self, contact: Contact) -> Flaw | None:
        if _LIMB_OF[contact.joint] in self.swinging:
            return Flaw.FLAILING
        times = np.array([frame.time_s for frame in self.frames])
        return find_flaw(np.array(self._joints) / self.stance.height_m, times, self.start_s, contact.joint, self.header)
