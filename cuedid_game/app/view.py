"""What the window draws, and how it answers. This is all that the screens know of the app."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

import numpy as np

from cuedid_game.game.body import Stance
from cuedid_game.game.cues import Flight
from cuedid_game.game.records import Trial
from cuedid_game.skeleton import Body, Floor, level, project


@dataclass(frozen=True, eq=False)
class Figure:
    """A body in the mirror view of `project`: ``points`` (joints, 2), NaN where unseen, and their tracking states."""

    points: np.ndarray
    states: np.ndarray
    label: str = ""

    @classmethod
    def of(cls, body: Body, floor: Floor | None, label: str = "") -> "Figure":
        return cls(project(level(body.joints, floor)), body.states, label)


@dataclass(frozen=True)
class Choice:
    """A button. ``selected`` is None unless it is a switch. Choices that share a ``row`` name belong side by side."""

    label: str
    act: Callable[[], None]
    selected: bool | None = None
    row: str = ""


class Mood(Enum):
    """How a page is presented."""

    PLAIN = auto()
    ATTRACT = auto()  # the title screen, while nobody is there
    GREETING = auto()  # somebody was recognised, or has finished enrolling
    TROUBLE = auto()


@dataclass(frozen=True)
class Page:
    """A menu, question or message. With ``on_name`` it asks for a name, and calls that with what was typed."""

    title: str
    text: str = ""
    choices: tuple[Choice, ...] = ()
    mood: Mood = Mood.PLAIN
    on_name: Callable[[str], None] | None = None


class Guide(Enum):
    """A picture that goes with a notice."""

    STAND_HERE = auto()
    STEP_BACK = auto()
    REST_POSE = auto()
    PAUSED = auto()
    NO_SIGNAL = auto()
    BREAK = auto()


@dataclass(frozen=True)
class Notice:
    """Why the game is waiting, or a hint. It leaves the stage visible."""

    text: str
    guide: Guide | None = None


@dataclass(frozen=True)
class Hud:
    """A game's title and tallies. ``done`` of ``total`` cues are settled; ``best`` is the player's best score."""

    title: str
    done: int
    total: int
    score: int
    streak: int
    best: int | None = None
    gained: int = 0  # by the last trial


@dataclass(frozen=True)
class Panel:
    """What the operator sees. ``posterior`` maps names to probabilities and ``gains`` cue ids to bits."""

    health: Mapping[str, str] = field(default_factory=dict)
    posterior: tuple[tuple[str, float], ...] = ()
    gains: Mapping[str, float] = field(default_factory=dict)
    choices: tuple[Choice, ...] = ()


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
    With ``by_pointer``, buttons are worked by the mouse
    alone, not by the figure's hands.
    ``back`` leaves the page or game; without it, going back closes the window.
    """

    time_s: float = 0.0
    banner: str = ""
    figures: tuple[Figure, ...] = ()
    stance: Stance | None = None
    flight: Flight | None = None
    last_trial: Trial | None = None
    hud: Hud | None = None
    notice: Notice | None = None
    page: Page | None = None
    panel: Panel | None = None
    transport: Transport | None = None
    upper_body: bool = False
    by_pointer: bool = False
    back: Callable[[], None] | None = None


class Show(Protocol):
    """Something that the window can run: the game, the demo, a replay or the walk-by mode."""

    @property
    def done(self) -> bool: ...

    def update(self, now_s: float, pointer: tuple[float, float] | None = None) -> View:
        """Catch up with the wall clock ``now_s``. ``pointer`` is the mouse, in the mirror view."""
