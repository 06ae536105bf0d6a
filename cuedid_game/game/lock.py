"""Finding the player among everyone in view, and following them, without what the sensor only guesses.

A sensor also tracks dummies, coat stands and bystanders. They are told apart by what they do: the player reaches out
when an asteroid flies, a passer-by walks, and furniture never moves.
"""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from cuedid_game.game.records import Camera
from cuedid_game.skeleton import LIMB_JOINTS, Body, Frame, Joint, Limb, Tracking
from cuedid_game.skeleton.geometry import lengths

GRACE_S = 1.0  # after longer out of view, even the same tracking id may be someone else
PLAY_AREA_HALF_WIDTH_M = 1.4  # It has no far end: a webcam takes a child, or anyone through a wide lens, to be far off.
TAKEOVER_M = 0.5
JUMP_M = 0.4
RUNNING_M_PER_S = 2.0
SIZE_CHANGE = 1.18

WALKING_M_PER_S = 0.3
PACE_S = 0.5
MOVED_M = 0.4
REACH_M = 0.25  # of a wrist or an ankle, from where it has lately been
REACH_S = 0.1
LATELY_S = 2.0
STILL_S = 4.0  # A body that has never moved in this long may be furniture.
IGNORING_S = 3.5  # of an asteroid's flight without reaching out
BUSY_S = 8.0  # After a reach, a player keeps the game for this long against someone who only stands nearer the middle.
GUESSED_S = 0.5

_ENDS = np.array([Joint.WRIST_LEFT, Joint.WRIST_RIGHT, Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT])
_OF_LIMBS = ~np.isin(list(Joint), LIMB_JOINTS[Limb.TRUNK])
_OF_LEGS = np.isin(list(Joint), LIMB_JOINTS[Limb.LEFT_LEG] + LIMB_JOINTS[Limb.RIGHT_LEG])
_BONES = np.array([(4, 8), (3, 1), (4, 5), (8, 9)]).T


class Presence:
    """What one tracked body has done. ``ignored_s`` is for how long asteroids have flown since it last reached out."""

    def __init__(self, body: Body, time_s: float) -> None:
        self.body = body
        self.has_moved = self.is_stepping = self.is_furniture = False
        self.reached_s = -math.inf
        self.ignored_s = 0.0
        self.seen_s = self._first_s = self._calm_s = time_s
        self._first_place = self._stood_at = self._place
        self._trail = deque([(time_s, self._first_place)])
        self._ends = self._usual_ends = self._limb_ends()

    @property
    def off_centre(self) -> float:
        """Lower for a better place to play from: in the middle, and in front of others."""
        x, _, z = _centre(self.body)
        return abs(x) + z / 2

    @property
    def is_still(self) -> bool:
        return not self.has_moved and self.seen_s - self._first_s > STILL_S

    @property
    def is_walking(self) -> bool:
        """Whether it has been stepping for farther than anyone shuffles."""
        return self.is_stepping and math.dist(self._place, self._stood_at) > MOVED_M

    def reached_within(self, seconds: float) -> bool:
        return self.seen_s - self.reached_s < seconds

    def watch(self, body: Body, time_s: float, cued: bool) -> None:
        step_s, self.body, self.seen_s = time_s - self.seen_s, body, time_s
        place, trail = self._place, self._trail
        trail.append((time_s, place))
        while len(trail) > 2 and trail[1][0] <= time_s - PACE_S:
            trail.popleft()
        self.is_stepping = math.dist(place, trail[0][1]) > WALKING_M_PER_S * max(time_s - trail[0][0], PACE_S)
        self._stood_at = self._stood_at if self.is_stepping else trail[0][1]
        self.ignored_s += cued * step_s
        if self._reaches(step_s):
            self.reached_s, self.ignored_s = time_s, 0.0
        if self.reached_s == time_s or math.dist(place, self._first_place) > MOVED_M:
            self.has_moved, self.is_furniture = True, False

    @property
    def _place(self) -> list[float]:
        """Where the hips are over the floor. They stay put when a player leans."""
        return self.body.joints[Joint.SPINE_BASE, ::2].tolist()

    def _limb_ends(self) -> np.ndarray:
        """The wrists and ankles that are really seen, from the middle of the trunk."""
        ends = self.body.joints[_ENDS] - self.body.joints[Joint.SPINE_MID]
        ends[self.body.states[_ENDS] != Tracking.TRACKED] = np.nan
        return ends

    def _reaches(self, step_s: float) -> bool:
        """Whether a limb has travelled out, with the body in its place. One that leaps there is the tracker's doing."""
        ends = self._limb_ends()
        leapt = lengths(ends - self._ends) > REACH_M * max(1, 30 * step_s)
        usual = np.where(leapt[:, None] | np.isnan(self._usual_ends), ends, self._usual_ends)
        self._ends = np.where(np.isnan(ends), self._ends, ends)
        away = np.where(np.isnan(ends), 0, ends - usual)
        self._usual_ends = usual + away * min(step_s / LATELY_S, 1)
        if self.is_stepping or not (lengths(away) > REACH_M).any():
            self._calm_s = self.seen_s
        return self.seen_s - self._calm_s >= REACH_S


class Crowd:
    """The `Presence` of every body in view, by tracking id."""

    def __init__(self) -> None:
        self._presences: dict[int, Presence] = {}

    def watch(self, frame: Frame, cued: bool = False) -> list[Presence]:
        """Take the next frame, and give the presences of its bodies. ``cued`` says that an asteroid is flying."""
        known = {key: one for key, one in self._presences.items() if frame.time_s - one.seen_s <= GRACE_S}
        for body in frame.bodies:
            last = known.get(body.tracking_id)
            if last is None or _swapped(last.body, body, frame.time_s - last.seen_s):
                known[body.tracking_id] = Presence(body, frame.time_s)
            else:
                last.watch(body, frame.time_s, cued)
        self._presences = known
        return [known[body.tracking_id] for body in frame.bodies]

    def is_walking(self, tracking_id: int) -> bool:
        return tracking_id in self._presences and self._presences[tracking_id].is_walking


class BodyLock:
    """Picks the player and drops everyone else.

    ``player`` counts the bodies locked so far, and is None while there is none. Whenever the person in front of the
    sensor may have changed, it gets a new number. ``took_over`` says that they took it from a body still in view.
    """

    def __init__(self) -> None:
        self.player: int | None = None
        self.took_over = False
        self._crowd = Crowd()
        self._n_players = 0
        self._held: Presence | None = None
        self._seen_s = -math.inf

    def follow(self, frame: Frame, *, hold: bool = True, cued: bool = False) -> Frame:
        """The frame with the player alone in it. With ``hold``, they have begun to play, and so keep the game."""
        present = [one for one in self._crowd.watch(frame, cued) if _in_play_area(one.body) and not one.is_furniture]
        present.sort(key=lambda one: (one.is_still, one.off_centre))
        held = self._held
        if held is None or frame.time_s - self._seen_s > GRACE_S:
            return self._lock(frame, present[0] if present else None)
        same_id = next((one for one in present if one.body.tracking_id == held.body.tracking_id), None)
        if same_id is None:
            return replace(frame, bodies=())
        if same_id is not held:
            return self._lock(frame, same_id)
        for rival in present:
            if rival is not held and _takes_over(rival, held, hold, cued):
                held.is_furniture = held.is_still
                return self._lock(frame, rival, took_over=True)
        self._seen_s = frame.time_s
        return frame if len(frame.bodies) == 1 else replace(frame, bodies=(held.body,))

    def release(self) -> None:
        """Let go of the player. Whoever is locked next gets a new number."""
        self._held = self.player = None

    def _lock(self, frame: Frame, presence: Presence | None, took_over: bool = False) -> Frame:
        self._held, self._seen_s, self.took_over = presence, frame.time_s, took_over
        self._n_players += presence is not None
        self.player = self._n_players if presence else None
        return replace(frame, bodies=(presence.body,) if presence else ())


class GuessFilter:
    """Makes the player's guessed limbs unseen.

    A sensor never says that it cannot see a joint: it reports a guess, as inferred. A brief guess is of use, as when
    one limb passes behind another. One outside the view is not, nor is a leg that stays hidden. The trunk is kept,
    since everything is measured from it, and it follows from the part that is seen.
    """

    def __init__(self) -> None:
        self._tracking_id = 0
        self._tracked_s = np.empty(0)

    def apply(self, frame: Frame, camera: Camera) -> Frame:
        """``frame`` holds the player or nobody."""
        if not frame.bodies:
            return frame
        (body,) = frame.bodies
        if body.tracking_id != self._tracking_id:
            self._tracking_id, self._tracked_s = body.tracking_id, np.full(len(body.states), -np.inf)
        self._tracked_s[body.states == Tracking.TRACKED] = frame.time_s
        inferred = (body.states == Tracking.INFERRED) & _OF_LIMBS
        if not inferred.any():
            return frame
        hidden = _OF_LEGS & (frame.time_s - self._tracked_s > GUESSED_S)
        guessed = inferred & (hidden | ~in_view(body.joints, camera))
        states = np.where(guessed, Tracking.UNSEEN, body.states)
        return replace(frame, bodies=(Body.measured(body.tracking_id, body.joints, states),))


def in_view(points: np.ndarray, camera: Camera) -> np.ndarray:
    """Which of ``points`` (..., 3), in camera space, the sensor can see."""
    x, y, z = points[..., 0], points[..., 1], points[..., 2]
    return (np.abs(x) < camera.half_width * z) & (np.abs(y) < camera.half_height * z)


def _takes_over(rival: Presence, held: Presence, hold: bool, cued: bool) -> bool:
    if rival.is_stepping or rival.is_still:
        return False
    plays = rival.reached_within(LATELY_S)
    if plays and (held.is_still or (cued and not hold and held.ignored_s > IGNORING_S)):
        return True
    if hold:
        return False
    nearer_m = held.off_centre - rival.off_centre
    if held.is_still and rival.has_moved:
        return nearer_m > -TAKEOVER_M
    return nearer_m > TAKEOVER_M and (plays or (rival.has_moved >= held.has_moved and not held.reached_within(BUSY_S)))


def _centre(body: Body) -> list[float]:
    return ((body.joints[Joint.SHOULDER_LEFT] + body.joints[Joint.SHOULDER_RIGHT]) / 2).tolist()


def _in_play_area(body: Body) -> bool:
    return abs(_centre(body)[0]) < PLAY_AREA_HALF_WIDTH_M


def leapt(before: Body, after: Body, gap_s: float) -> bool:
    """Whether the trunk is farther from where it was than anyone could have moved it.

    Both its ends must be: in a high kick, a tracker can throw the shoulders back by half a metre in one frame.
    """
    hips_m = math.dist(before.joints[Joint.SPINE_BASE].tolist(), after.joints[Joint.SPINE_BASE].tolist())
    return min(math.dist(_centre(before), _centre(after)), hips_m) > JUMP_M + RUNNING_M_PER_S * gap_s


def _swapped(before: Body, after: Body, gap_s: float) -> bool:
    """Whether a tracking id has leapt to another body: the trunk is elsewhere, or of another size in every part."""
    old, new = (lengths(body.joints[_BONES[0]] - body.joints[_BONES[1]]).tolist() for body in (before, after))
    ratios = [now / then for now, then in zip(new, old, strict=True) if now > 0 and then > 0] or [1]
    return leapt(before, after, gap_s) or min(ratios) > SIZE_CHANGE or max(ratios) < 1 / SIZE_CHANGE
