"""The rules of a session. They advance only on frames and commands, so a recording plays out the same way."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from cuedid_game.game.attempt import Attempt
from cuedid_game.game.body import SWINGING, RestWatch, Stance
from cuedid_game.game.cues import Cue, CueSet, Flight, throw
from cuedid_game.game.directors import Director
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.game.records import Camera, Command, Flaw, Header, Purpose, Result, Trial
from cuedid_game.skeleton import Floor, Frame, Joint, SourceKind, level, project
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


def is_well_in_view(points: np.ndarray, camera: Camera, floor: Floor | None) -> np.ndarray:
    """Which levelled ``points`` (..., 3) the sensor sees, with a margin."""
    limits = VIEW_MARGIN * np.array([camera.half_width, camera.half_height])
    return (np.abs(project(points @ levelling(floor))) < limits).all(axis=-1)


def is_playable(cue: Cue, mode: PlayMode, stance: Stance, camera: Camera, floor: Floor | None) -> bool:
    """Whether some of the cue's path is both within the player's reach and in the sensor's view."""
    flight = throw(cue, stance, start_s=0.0)
    path = flight.position(np.linspace(0.0, flight.end_s, 40))
    limbs = [(side * SHOULDER_OFFSET, 0.0, ARM_REACH) for side in _SIDES[mode.arms]]
    if mode.posture == Posture.STANDING:
        limbs += [(side * HIP[0], HIP[1], LEG_REACH) for side in (-1, 1) if not cue.region.is_upper]
    x, y = stance.to_body(path[is_well_in_view(path, camera, floor)]).T
    return any((np.hypot(x - root_x, y - root_y) < reach).any() for root_x, root_y, reach in limbs)


HIT_POINTS = 100
SPEED_POINTS = 100
STREAK_POINTS = 10
LONGEST_PAID_STREAK = 10


@dataclass(frozen=True)
class Score:
    points: int = 0
    streak: int = 0
    gained: int = 0  # by the last trial

    def after(self, trial: Trial) -> "Score":
        """A clean hit earns more the earlier it comes and the longer the streak. An interruption costs nothing."""
        if trial.result == Result.VOID:
            return Score(self.points, self.streak)
        if not trial.usable or trial.flight is None:
            return Score(self.points)
        time_left = 1 - (trial.end_s - trial.start_s) / (trial.flight.end_s - trial.flight.start_s)
        bonus = round(SPEED_POINTS * max(time_left, 0)) + STREAK_POINTS * min(self.streak, LONGEST_PAID_STREAK)
        return Score(self.points + HIT_POINTS + bonus, self.streak + 1, HIT_POINTS + bonus)


WARNING_S = 0.6
BETWEEN_CUES_S = 0.7
REST_PATIENCE_S = 6.0  # not everyone can take the rest pose, so after this long any pose will do
PATIENCE_S = 60.0
LONGEST_LULL_S = 30 * 60.0  # with no asteroid, for whatever reasons
LONGEST_GAP_S = 0.3
FROZEN_S = 0.5
MAX_VOIDS_IN_A_ROW = 20
NEAR_PLAY = 0.6  # of the minimum distance: for upper-body play, and for a webcam, which only guesses distance
STEP_BACK_M = 0.1


class Wait(Enum):
    """Why no asteroid is flying."""

    PAUSED = auto()
    NO_SIGNAL = auto()
    LOST = auto()
    TOO_CLOSE = auto()
    OUT_OF_VIEW = auto()
    BREAK = auto()
    REST = auto()


class Interruptible:
    """What the cued game and the arcade round share: they stop for a pause, or while the player cannot be seen.

    ``wait`` says why nothing flies, and ``waited_s`` for how long. ``abandoned`` says that a wait ran out.
    """

    def __init__(self, header: Header) -> None:
        self.header = header
        self.stance: Stance | None = None
        self.wait: Wait | None = None
        self.abandoned = False
        self._commands: list[Command] = []
        self._last: Frame | None = None
        self._paused = False
        self._time_s = self._wait_began_s = self._moved_s = -np.inf

    @property
    def waited_s(self) -> float:
        return self._time_s - self._wait_began_s

    def command(self, command: Command) -> None:
        """Ask for something to be done as the next frame arrives."""
        self._commands.append(command)

    def abandon(self) -> None:
        self.abandoned = True

    def _arrive(self, frame: Frame) -> Wait | None:
        """Take the time from a frame and obey the commands. Gives what, if anything, stops play on it."""
        self._time_s = frame.time_s
        if self._last is None:
            self._wait_began_s = self._moved_s = frame.time_s
        while self._commands:
            self._obey(self._commands.pop(0))
        obstacle, self._last = self._obstacle(frame), frame
        return obstacle

    def _obey(self, command: Command) -> None:
        if command in (Command.PAUSE, Command.RESUME):
            self._paused = command == Command.PAUSE

    def _wait_for(self, reason: Wait) -> None:
        if reason != self.wait:
            self.wait, self._wait_began_s = reason, self._time_s

    def _obstacle(self, frame: Frame) -> Wait | None:
        stale = self._is_stale(frame)
        if self._paused:
            return Wait.PAUSED
        if stale:
            return Wait.NO_SIGNAL
        if not frame.bodies:
            return Wait.LOST
        least_m = self.header.protocol.min_distance_m
        if self.header.mode.posture == Posture.UPPER_BODY or self.header.source == SourceKind.WEBCAM:
            least_m *= NEAR_PLAY
        if self.wait == Wait.TOO_CLOSE:
            least_m += STEP_BACK_M
        # The farthest joint of the trunk, so that leaning or reaching forwards does not stop the game.
        return Wait.TOO_CLOSE if np.fmax.reduce(frame.bodies[0].joints[[0, 4, 8], 2]) < least_m else None

    def _is_stale(self, frame: Frame) -> bool:
        """Whether the sensor is silent, skipped a stretch, or repeats itself, as no real measurement does."""
        last = self._last
        repeated = (
            self.header.source.is_sensor
            and last is not None
            and bool(last.bodies and frame.bodies)
            and np.array_equal(last.bodies[0].joints, frame.bodies[0].joints, equal_nan=True)
        )
        if not repeated:
            self._moved_s = frame.time_s
        gap_s = frame.time_s - last.time_s if last else 0.0
        return not frame.signal or gap_s > LONGEST_GAP_S or frame.time_s - self._moved_s > FROZEN_S


class Game(Interruptible):
    """One player's session of cues, from the first frame to the last cue."""

    def __init__(self, header: Header, director: Director) -> None:
        assert header.cue_set is not None
        super().__init__(header)
        self.director = director
        self.trials: list[Trial] = []
        self.score = Score()
        self.wait = Wait.REST
        self.n_settled = 0
        self._cues = cues_for_mode(header.cue_set, header.mode)
        self._rest = RestWatch(header.mode)
        self._attempt: Attempt | None = None
        self._failures: Counter[str] = Counter()
        self._changed: list[Trial] = []
        self._skipping = False
        self._played_s = self._break_ends_s = -np.inf

    @property
    def over(self) -> bool:
        return self.abandoned or self.director.finished

    @property
    def flight(self) -> Flight | None:
        return self._attempt.flight if self._attempt else None

    @property
    def break_left_s(self) -> float:
        return max(self._break_ends_s - self._time_s, 0.0)

    def step(self, frame: Frame) -> list[Trial]:
        """Advance to a later frame, which holds the player or nobody. Gives the trials that it ended or changed."""
        self._changed = []
        if self._last is None:
            self._played_s = frame.time_s
        if obstacle := self._arrive(frame):
            self._void()
            self._wait_for(obstacle)
        elif self._attempt:
            self._fly(self._attempt, frame)
        elif not self.over:
            self._prepare(frame)
        return self._changed

    def _obey(self, command: Command) -> None:
        super()._obey(command)
        if command == Command.SKIP:
            self._skipping = not self.break_left_s  # with no asteroid in flight, it is the next that is skipped
            self._break_ends_s = -np.inf
            self._void(skipped=True)
        elif command == Command.REDO:
            self._void()
            self._redo()

    def _wait_for(self, reason: Wait) -> None:
        super()._wait_for(reason)
        self.abandoned |= self._time_s - self._played_s > LONGEST_LULL_S
        if reason not in (Wait.PAUSED, Wait.BREAK):
            self.abandoned |= min(self.waited_s, self._time_s - self._break_ends_s) > PATIENCE_S

    def _prepare(self, frame: Frame) -> None:
        """Between asteroids: wait for the rest pose, then throw."""
        joints = level(frame.bodies[0].joints, frame.floor)
        self._rest.add(frame, joints)
        stance = Stance.measure(joints)
        if stance is None:
            return self._wait_for(Wait.LOST)
        self.stance = self.stance or stance
        if self.break_left_s:
            return self._wait_for(Wait.BREAK)
        if self.wait != Wait.OUT_OF_VIEW:
            self._wait_for(Wait.REST)
        if self.waited_s < BETWEEN_CUES_S:
            return None
        if self.waited_s > REST_PATIENCE_S or self._rest.is_resting(stance):
            self._throw(frame, stance)
        return None

    def _throw(self, frame: Frame, stance: Stance) -> None:
        header = self.header
        if not self.trials:
            self.director.meet(self._rest.clip())
        mode = header.mode
        if header.version != "0.1.0" and np.isnan(frame.bodies[0].joints[[Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]]).all():
            mode = mode.model_copy(update={"posture": Posture.UPPER_BODY})  # No kick could be seen.
        playable = [cue for cue in self._cues if is_playable(cue, mode, stance, header.camera, frame.floor)]
        cue = self._repeat(playable) or self.director.choose(playable)
        if cue is None:
            return self._wait_for(Wait.OUT_OF_VIEW)
        flight = throw(cue, stance, frame.time_s + WARNING_S, header.mode.slow)
        self._attempt = Attempt(header, len(self.trials), cue, flight, stance, self._rest.moving(stance, SWINGING))
        self.stance, self.wait = stance, None
        return self._void(skipped=True) if self._skipping else self._fly(self._attempt, frame)

    def _repeat(self, playable: list[Cue]) -> Cue | None:
        """The last cue, if it is to come again."""
        if not self.trials or self.trials[-1].result == Result.VOID or self.trials[-1].settled:
            return None
        return next((cue for cue in playable if cue.id == self.trials[-1].cue), None)

    def _fly(self, attempt: Attempt, frame: Frame) -> None:
        trial = attempt.add(frame)
        if trial:
            self._failures[trial.cue] += not trial.usable
            self._end(attempt, trial, skipped=self._failures[trial.cue] >= self.header.protocol.max_attempts)

    def _void(self, skipped: bool = False) -> None:
        if self._attempt:
            self._end(self._attempt, self._attempt.trial(Result.VOID, self._time_s), skipped)
            recent = self.trials[-MAX_VOIDS_IN_A_ROW:]
            self.abandoned |= (
                sum(trial.result == Result.VOID and not trial.skipped for trial in recent) == MAX_VOIDS_IN_A_ROW
            )

    def _end(self, attempt: Attempt, trial: Trial, skipped: bool) -> None:
        trial = trial.model_copy(update={"skipped": skipped})
        trial = self.director.review(trial, attempt.response(trial) if trial.usable else None)
        self.trials.append(trial)
        self._changed.append(trial)
        self.score = self.score.after(trial)
        self._attempt, self._skipping, self._played_s = None, False, self._time_s
        self._wait_for(Wait.REST)
        if trial.settled:
            del self._failures[trial.cue]
            self.n_settled += 1
            settings = self.header.protocol.enrolment
            if self.header.purpose == Purpose.ENROLMENT and self.n_settled % settings.rest_every == 0:
                self._break_ends_s = self._time_s + settings.rest_s

    def _redo(self) -> None:
        """Discard the last settled trial, so that its cue can be played again."""
        last = next((trial for trial in reversed(self.trials) if trial.settled), None)
        if last:
            self.director.retract(last)
            self.trials[last.index] = last.model_copy(update={"flaw": Flaw.REDONE, "skipped": False})
            self._changed.append(self.trials[last.index])
            self.n_settled -= 1
