"""An arcade round while it is played, by a person or by a simulated player. No frame of it is kept."""

from dataclasses import replace
from itertools import count

from cuedid_game.app.live_session import LiveGame
from cuedid_game.app.loop import LONGEST_STEP_S
from cuedid_game.app.presenter import on_stage, wait_notice
from cuedid_game.app.view import ArcadeView, Headline, View
from cuedid_game.game.arcade.round import PERFECT_WAVE_POINTS, Round
from cuedid_game.game.arcade.waves import WAVE_S, WAVES, AsteroidKind
from cuedid_game.game.protocol import Arms, Posture
from cuedid_game.game.records import Command, Header, Purpose
from cuedid_game.skeleton import Frame, SourceKind
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.source import Scene, Source
from cuedid_game.texts import N_, _, number

HEADLINE_S = 3.4
ENDING_S = 2.2
_N_FATES_SHOWN = 8
_SHOWREEL_SKILL, _SHOWREEL_DIFFICULTY, _SHOWREEL_WAVE = 0.9, 6.0, 2

_HINTS = {
    AsteroidKind.ROCK: N_("Hit the asteroids"),
    AsteroidKind.ICE: N_("Ice splits: catch both pieces"),
    AsteroidKind.TWIN: N_("Twins: both hands at once"),
    AsteroidKind.MINE: N_("Lean away from the mines"),
}
_POINTER_HINTS = {
    AsteroidKind.ROCK: N_("Move the mouse to hit the asteroids"),
    AsteroidKind.MINE: N_("Don't touch the mines"),
}


class LiveRound(LiveGame):
    """A `Round` as `Station.run` plays it. The ``greeting``, a title and a line, takes the first headline's place."""

    game: Round

    def __init__(
        self, game: Round, name: str = "", best: int | None = None, greeting: tuple[str, str] | None = None
    ) -> None:
        self.game = game
        self._name, self._best, self._greeting = name, best, greeting
        self._time_s = 0.0

    def command(self, command: Command) -> None:
        self.game.command(command)

    def play(self, frame: Frame) -> None:
        self.game.step(frame)
        self._time_s = frame.time_s

    def finish(self) -> None:
        """There is nothing to write."""

    def scene(self, scene: Scene) -> Scene:
        return replace(scene, asteroids=self.game.asteroids, mode=self.game.header.mode)

    def show(self, view: View) -> View:
        game = self.game
        arcade = ArcadeView(
            self._name,
            game.asteroids,
            tuple(game.fates[-_N_FATES_SHOWN:]),
            game.score,
            game.shield,
            game.wave,
            game.clock_s,
            is_running=not (game.wait or game.over),
            best=self._best,
            headline=None if game.wait else self._headline(view.time_s - self._time_s),
        )
        return replace(
            view,
            arcade=arcade,
            stance=game.stance or view.stance,
            upper_body=game.header.mode.posture != Posture.STANDING,
            notice=wait_notice(game.wait) if game.wait else None,
        )

    def _headline(self, since_frame_s: float) -> Headline | None:
        game = self.game
        if game.is_won or game.is_lost:
            title = _("You made it!") if game.is_won else _("Out of hearts")
            text = self._praise(game.wave) if game.is_won else ""
            return Headline(title, text, since_frame_s, ENDING_S - since_frame_s, is_good=game.is_won)
        age_s = game.clock_s - game.wave * WAVE_S + since_frame_s
        if age_s > HEADLINE_S:
            return None
        if self._greeting and game.wave == 0:
            return Headline(*self._greeting, age_s, HEADLINE_S - age_s, is_good=True)
        is_last, kind = game.wave == len(WAVES) - 1, WAVES[game.wave].opens_with
        title = _("Last wave") if is_last else _("Wave {n}").format(n=game.wave + 1)
        text, picture = (_("Here comes the storm"), None) if is_last else (self._hint(kind), kind)
        return Headline(title, text, age_s, HEADLINE_S - age_s, picture, note=self._praise(game.wave - 1))

    def _praise(self, wave: int) -> str:
        words = _("Perfect wave! +{points}").format(points=number(PERFECT_WAVE_POINTS))
        return words if wave in self.game.perfect_waves else ""

    def _hint(self, kind: AsteroidKind) -> str:
        header = self.game.header
        by_pointer = header.source == SourceKind.POINTER
        if kind == AsteroidKind.TWIN and (by_pointer or header.mode.arms != Arms.BOTH):
            return _("Twins: sweep through both")
        return _((_HINTS | _POINTER_HINTS if by_pointer else _HINTS)[kind])


def play_frame(live: LiveRound, source: Source) -> Frame:
    """Play the next frame of a source that is not live, such as a simulated player."""
    frame = source.poll(live.scene(Scene()))
    assert frame is not None
    live.step(frame, player=1)
    return frame


class Showreel:
    """Simulated players who play the later waves, one after another, for the attract screen."""

    def __init__(self) -> None:
        self._seeds = count(1)
        self._now_s: float | None = None
        self._time_s = 0.0
        self._frame = self._begin()

    def view(self, now_s: float) -> View:
        """The stage at ``now_s`` on any clock."""
        self._time_s += 0.0 if self._now_s is None else min(now_s - self._now_s, LONGEST_STEP_S)
        self._now_s = now_s
        if self._live.game.over:
            self._frame = self._begin()
        while self._frame.time_s < self._time_s:
            self._frame = play_frame(self._live, self._player)
        stage = on_stage(View(self._time_s, by_pointer=True), self._frame, self._live.game.header.mode)
        return self._live.show(stage)

    def _begin(self) -> Frame:
        seed, header = next(self._seeds), Header(purpose=Purpose.PLAY, source=SourceKind.SIMULATED)
        self._player = SimulatedPlayer(seed, day=0, skill=_SHOWREEL_SKILL)
        self._live = LiveRound(Round(header, seed, _SHOWREEL_DIFFICULTY, first_wave=_SHOWREEL_WAVE))
        self._time_s = 0.0
        return play_frame(self._live, self._player)
