"""What a session leaves behind: enough to train on it, to report on it and to play it again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from uuid import uuid4

from pydantic import AwareDatetime, Field

from cuedid_game import __version__
from cuedid_game.game.cues import CueSet, Flight
from cuedid_game.game.protocol import Document, PlayMode, Protocol
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.skeleton import Clip, Hit, SourceKind, Track


class Purpose(StrEnum):
    ENROLMENT = "enrolment"
    IDENTIFICATION = "identification"
    PLAY = "play"  # for the score alone; never stored
    WALK = "walk"
    IMPORT = "import"


class Result(StrEnum):
    HIT = "hit"
    MISS = "miss"
    VOID = "void"  # interrupted by a pause, lost tracking or the operator


class Flaw(StrEnum):
    """Why a hit does not train or inform the model."""

    SPIKE = "spike"
    MOTIONLESS = "motionless"
    FLAILING = "flailing"
    REDONE = "redone"


class Command(StrEnum):
    PAUSE = "pause"
    RESUME = "resume"
    SKIP = "skip"
    REDO = "redo"


class Camera(Document):
    """A sensor's field of view, as the tangents of its half angles. The default is the Kinect v2's."""

    half_width: float = 0.70
    half_height: float = 0.58


class Input(Document):
    """A command, applied just before the frame of ``time_s``."""

    time_s: float
    command: Command


class Trial(Document):
    """One asteroid and what came of it.

    ``cue`` is the cue's id and ``key`` its label in a gallery. ``skipped`` marks the attempt after which the cue was
    given up. ``posterior`` (person id or `STRANGER` to probability) is the belief after this trial, and ``gains``
    (cue id to bits) what each cue promised before it. ``decided`` marks the trial that brought the verdict. An imported
    response has no ``flight`` and no ``hit``.
    """

    index: int
    cue: str
    key: str
    start_s: float
    end_s: float
    result: Result
    flight: Flight | None = None
    hit: Hit | None = None
    flaw: Flaw | None = None
    skipped: bool = False
    decided: bool = False
    posterior: dict[str, float] | None = None
    gains: dict[str, float] | None = None

    @property
    def usable(self) -> bool:
        return self.result == Result.HIT and self.flaw is None

    @property
    def settled(self) -> bool:
        """Whether this trial is the last of its cue's turn."""
        return self.usable or self.skipped


class Header(Document):
    """What is known of a session before its first frame.

    ``plan`` holds, in order, the ids of the cues that are thrown whatever the verdict. ``protocol`` has the
    ``condition`` applied. ``visit`` counts the days on which this person came, from 1, and ``scheduled_day`` is the day
    of the study's schedule that it counts for. ``seed`` drew the plan, and draws any random cues. A ``claim`` was
    checked against one person, so its verdict is no identification among all.
    """

    id: str = Field(default_factory=lambda: uuid4().hex)
    started: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    version: str = __version__
    purpose: Purpose
    source: SourceKind
    camera: Camera = Field(default_factory=Camera)
    protocol: Protocol = Field(default_factory=Protocol)
    mode: PlayMode = Field(default_factory=PlayMode)
    cue_set: CueSet | None = None
    plan: tuple[str, ...] = ()
    condition: str | None = None
    visit: int | None = None
    scheduled_day: int | None = None
    seed: int | None = None
    claim: bool = False


@dataclass(frozen=True, eq=False)
class Session:
    """One recorded game, walk or imported recording."""

    header: Header
    track: Track
    trials: tuple[Trial, ...] = ()
    inputs: tuple[Input, ...] = ()
    verdict: Verdict | None = None
    finished: bool = False

    def response(self, trial: Trial) -> Clip:
        return self.track.clip(trial.start_s, trial.end_s, trial.hit, self.header.mode.key)

    def cues_shown(self) -> list[str]:
        """The id of each cue's turn, in order, however many attempts it took."""
        return [trial.cue for trial in self.trials if trial.settled]

    @property
    def verdict_after(self) -> int | None:
        """How many cues the verdict took. A follow-up goes on after that, and other identifications end there."""
        if self.verdict is None:
            return None
        settled = [trial for trial in self.trials if trial.settled]
        return next((count for count, trial in enumerate(settled, 1) if trial.decided), len(settled))

    def remaining(self) -> tuple[str, ...]:
        """The planned cues that were neither hit nor given up."""
        return still_to_come(self.header.plan, self.trials)


def still_to_come(plan: Sequence[str], trials: Iterable[Trial]) -> tuple[str, ...]:
    """What is left of a plan after ``trials``, in its order."""
    settled = Counter(trial.cue for trial in trials if trial.settled)
    left = []
    for cue in plan:
        settled[cue] -= 1
        if settled[cue] < 0:
            left.append(cue)
    return tuple(left)
