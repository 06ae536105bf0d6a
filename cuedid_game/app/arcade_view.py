"""What the window draws of an arcade round, of its results and of a scoreboard. Texts are in the screen's language."""

from dataclasses import dataclass

from cuedid_game.game.arcade.round import Fate, RoundScore
from cuedid_game.game.arcade.waves import Asteroid, AsteroidKind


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
