"""What the window draws, and how it answers. This is all that the screens know of the app."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

import numpy as np

from cuedid_game.game.arcade.round import Fate, RoundScore
from cuedid_game.game.arcade.waves import Asteroid, AsteroidKind
from cuedid_game.game.body import Stance
from cuedid_game.game.cues import Flight
from cuedid_game.game.records import Trial
from cuedid_game.skeleton import Body, Floor, level, project

TITLE = "CuedId"


@dataclass(frozen=True)
class Headline:
    """Large words over the stage, shown for ``age_s`` now and for ``left_s`` more.

    ``kind`` pictures the ``text``. The ``note`` is about what went before, and leaves sooner.
    """

    title: str
    text: str
    age_s: float
    left_s: float
    kind: AsteroidKind | None = None
    is_good: bool = False
    note: str = ""


@dataclass(frozen=True)
class ArcadeView:
    """A round in play. ``fates`` are the latest few, and ``clock_s`` moves only while it ``is_running``."""

    name: str
    asteroids: tuple[Asteroid, ...]
    fates: tuple[Fate, ...]
    score: RoundScore
    shield: int
    wave: int
    clock_s: float
    is_running: bool
    best: int | None = None
    headline: Headline | None = None


@dataclass(frozen=True)
class ResultsCard:
    """How a round went. ``rank`` counts from 0, and ``progress`` is the share of the way to the next."""

    score: RoundScore
    stars: int
    rank: int | None
    progress: float
    is_promoted: bool = False


@dataclass(frozen=True)
class ScoreColumn:
    """A score on a scoreboard."""

    label: str
    points: int
    is_latest: bool = False


@dataclass(frozen=True)
class ScoreboardCard:
    """Scores side by side, the highest first."""

    columns: tuple[ScoreColumn, ...]


Card = ResultsCard | ScoreboardCard


@dataclass(frozen=True, eq=False)
class Figure:
    """A body in the mirror view of `project`: ``points`` (joints, 2), NaN where unseen, and their tracking states."""

    points: np.ndarray
    states: np.ndarray
    label: str = ""

    @classmethod
    def of(cls, body: Body, floor: Floor | None, label: str = "") -> "Figure":
        return cls(project(level(body.joints, floor)), body.states, label)


class Icon(Enum):
    """A small picture on a button, for those who cannot read it."""

    YES = auto()
    NO = auto()
    BACK = auto()
    NEXT = auto()
    MORE = auto()
    HELP = auto()
    PLAY = auto()
    PAUSE = auto()
    STOP = auto()
    REPLAY = auto()
    QUIT = auto()
    PERSON = auto()
    ENROL = auto()
    GUEST = auto()
    GUARDIAN = auto()
    PARTY = auto()
    WALK = auto()
    MODE = auto()
    STANDING = auto()
    SEATED = auto()
    UPPER_BODY = auto()
    BOTH_ARMS = auto()
    LEFT_ARM = auto()
    RIGHT_ARM = auto()
    FAST = auto()
    SLOW = auto()
    LANGUAGE = auto()
    LOCK = auto()
    DATA = auto()
    ERASE = auto()
    FIND = auto()
    COUNTS = auto()
    VOLUME = auto()
    CLOCK = auto()
    SENSOR = auto()
    WEBCAM = auto()
    MOUSE = auto()
    MIRROR = auto()


@dataclass(frozen=True)
class Choice:
    """A button. ``selected`` is None unless it is a switch.

    Choices that share a ``row`` name belong side by side, and the name is the caption of a row of switches.
    ``countdown`` rises to 1 on a choice that is about to be made by itself. Without ``by_hand``, only the mouse and
    the keys can make it.
    """

    label: str
    act: Callable[[], None]
    selected: bool | None = None
    row: str = ""
    icon: Icon | None = None
    countdown: float = 0.0
    by_hand: bool = True


class Mood(Enum):
    """How a page is presented."""

    PLAIN = auto()
    ATTRACT = auto()  # the title screen, while nobody is there
    GREETING = auto()  # somebody was recognised, or has finished enrolling
    TROUBLE = auto()


class Guide(Enum):
    """A picture that goes with a notice."""

    STAND_HERE = auto()
    STEP_BACK = auto()
    REST_POSE = auto()
    PAUSED = auto()
    NO_SIGNAL = auto()
    BREAK = auto()
    STRIKE = auto()
    KICK = auto()
    MOUSE = auto()
    CHOOSE = auto()  # a raised hand works a button
    WALK = auto()
    KNOWN = auto()  # the game knows its player
    ERASE = auto()
    ICE = auto()
    TWINS = auto()
    MINE = auto()
    HEART = auto()


@dataclass(frozen=True)
class Notice:
    """Why the game is waiting, or a hint. It leaves the stage visible."""

    text: str
    guide: Guide | None = None


@dataclass(frozen=True)
class Page:
    """A menu, question or message. With ``on_name`` it asks for a name, and calls that with what was typed.

    With ``secret`` it asks for digits instead, and hides them. Between the text and the buttons go ``steps``, which are
    pictures with captions; ``facts``, a table of two columns; a camera's ``picture``, RGB (height, width, 3); or a
    ``card`` of results. Without ``by_mouse``, only real keys can type.
    """

    title: str
    text: str = ""
    choices: tuple[Choice, ...] = ()
    mood: Mood = Mood.PLAIN
    on_name: Callable[[str], None] | None = None
    secret: bool = False
    steps: tuple[Notice, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    picture: np.ndarray | None = field(default=None, compare=False)
    card: Card | None = None
    by_mouse: bool = True


@dataclass(frozen=True)
class Hud:
    """A game's title and tallies. ``done`` of ``total`` cues are settled."""

    title: str
    done: int
    total: int
    score: int
    streak: int
    gained: int = 0  # by the last trial


@dataclass(frozen=True)
class Panel:
    """What the operator sees. ``posterior`` maps names to probabilities and ``gains`` cue ids to bits.

    While it is ``locked``, only the operator's own window shows it.
    """

    health: Mapping[str, str] = field(default_factory=dict)
    posterior: tuple[tuple[str, float], ...] = ()
    gains: Mapping[str, float] = field(default_factory=dict)
    choices: tuple[Choice, ...] = ()
    locked: bool = False


class Transport(Protocol):
    """The controls of a replay. Times count from its first frame; ``marks`` are (time, was it a hit)."""

    paused: bool
    speed: float

    @property
    def position_s(self) -> float: ...

    @property
    def duration_s(self) -> float: ...

    @property
    def marks(self) -> tuple[tuple[float, bool], ...]: ...

    def step(self, n_frames: int) -> None: ...

    def seek(self, position_s: float) -> None: ...


@dataclass(frozen=True)
class View:
    """Everything on the screen.

    ``time_s`` is on the clock of the flights and trials, and runs smoothly between sensor frames. A ``flight`` that
    starts later than that is being warned of. ``stance`` says where the stage is; without one, the sensor's whole
    view shows. The first figure is the player. ``last_trial`` is a new object each time an asteroid's fate is
    decided. ``banner`` names the source, and always shows. With ``upper_body``, nothing flies below the hips.
    With ``by_pointer``, buttons are worked by the mouse alone, not by the figure's hands. ``volume`` is from 0 to 1.
    ``back`` leaves the page or game; without it, going back closes the window. ``stir`` is called whenever somebody
    types, moves the mouse or points at a button.
    """

    time_s: float = 0.0
    banner: str = ""
    figures: tuple[Figure, ...] = ()
    stance: Stance | None = None
    flight: Flight | None = None
    last_trial: Trial | None = None
    hud: Hud | None = None
    arcade: ArcadeView | None = None
    notice: Notice | None = None
    page: Page | None = None
    panel: Panel | None = None
    transport: Transport | None = None
    upper_body: bool = False
    by_pointer: bool = False
    back: Callable[[], None] | None = None
    stir: Callable[[], None] | None = None
    volume: float = 1.0


class Show(Protocol):
    """Something that the window can run: the game, the demo, a replay or the walk-by mode."""

    @property
    def done(self) -> bool: ...

    def update(self, now_s: float, pointer: tuple[float, float] | None = None) -> View:
        """Catch up with the wall clock ``now_s``. ``pointer`` is the mouse, in the mirror view."""
