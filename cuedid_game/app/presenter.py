"""From the state of a station to its `View`: the stage, what the player is told, and what the operator sees."""

import heapq
import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace

from cuedid_game.app.dialogue import Dialogue
from cuedid_game.app.feed import SOURCE_NAMES, Feed
from cuedid_game.app.loop import Layers, Loop
from cuedid_game.app.view import Figure, Guide, Hud, Notice, Page, Panel, View
from cuedid_game.game.body import Stance
from cuedid_game.game.directors import Identifying
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.game.records import Flaw, Header, Result, Trial
from cuedid_game.game.rules import Game, Wait
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import Frame, SourceKind, level
from cuedid_game.texts import N_, _

SHOW_WAIT_AFTER_S = 0.3
REST_HINT_S = 1.8
MOST_BARS = 8

_WAITS = {
    Wait.PAUSED: (N_("Paused"), Guide.PAUSED),
    Wait.NO_SIGNAL: (N_("No signal from the sensor. The game goes on when it is back."), Guide.NO_SIGNAL),
    Wait.LOST: (N_("I can't see you. Stand in front of the sensor."), Guide.STAND_HERE),
    Wait.TOO_CLOSE: (N_("Too close. Step back."), Guide.STEP_BACK),
    Wait.OUT_OF_VIEW: (N_("The sensor can't see your reach. Move to the middle and step back."), Guide.STEP_BACK),
    Wait.REST: (N_("Hands down, and keep still"), Guide.REST_POSE),
}
_FLAWS = {
    Flaw.SPIKE: N_("The sensor slipped."),
    Flaw.MOTIONLESS: N_("Wait for it, then strike."),
    Flaw.FLAILING: N_("One clean strike, please."),
}
_MODE_WORDS = {
    Posture.SEATED: N_("seated"),
    Posture.UPPER_BODY: N_("upper body"),
    Arms.LEFT: N_("left arm"),
    Arms.RIGHT: N_("right arm"),
}


class Presenter:
    """Builds each view from the loop's latest frame and the dialogue's page. Flows add to it with `showing`.

    ``volume``, from 0 to 1, and ``is_panel_locked`` are the operator's settings.
    """

    def __init__(self, loop: Loop, dialogue: Dialogue) -> None:
        self.volume, self.is_panel_locked = 1.0, False
        self._loop, self._dialogue = loop, dialogue
        self._layers = Layers[View]()
        self._last_trial: Trial | None = None
        self._belief: tuple[Identifying, Mapping[str, str]] | None = None

    def showing(self, change: Callable[[View], View]) -> AbstractContextManager[None]:
        """Let ``change`` alter every view for the length of a ``with`` block, after any that are added within it."""
        return self._layers.adding(change)

    def linger_on(self, trial: Trial | None) -> None:
        """Let a game's last asteroid burst over whatever comes next."""
        self._last_trial = trial

    def show_belief(self, director: Identifying, names: Mapping[str, str]) -> None:
        """Show the operator an identification's posterior, while it is played and afterwards."""
        self._belief = director, names

    def forget(self) -> None:
        self._last_trial = self._belief = None

    def view(self, mode: PlayMode) -> View:
        """The operator's settings hold for every view, whichever flow made it. A replay has asked for the PIN."""
        view = self._flows_view(mode)
        if self._dialogue.is_nearly_idle:
            view = replace(view, notice=_still_there(view))
        panel = (
            replace(view.panel, locked=True)
            if view.panel and self.is_panel_locked and not view.transport
            else view.panel
        )
        return replace(view, panel=panel, stir=self._dialogue.stir, volume=self.volume)

    def _flows_view(self, mode: PlayMode) -> View:
        feed, page = self._loop.feed, self._dialogue.page
        if page is None and self._loop.waited_s > SHOW_WAIT_AFTER_S:
            page = Page(_("One moment…"))
        view = View(page=page, by_pointer=True, back=self._dialogue.back)
        if feed is None or feed.latest is None:
            return self._layers.over(view)
        kind = feed.source.kind
        view = replace(view, time_s=feed.time_s, banner=banner_of(kind, mode), by_pointer=not kind.is_sensor)
        view = replace(on_stage(view, feed.latest, mode), last_trial=self._last_trial, panel=self._panel(feed))
        view = self._layers.over(view)
        if view.notice and view.notice.guide == Guide.NO_SIGNAL and feed.trouble:
            return replace(view, notice=Notice(feed.trouble, Guide.NO_SIGNAL))
        return view

    def _panel(self, feed: Feed) -> Panel:
        panel = Panel(feed.health(), choices=self._dialogue.operator_choices)
        if self._belief is None:
            return panel
        director, names = self._belief
        return replace(panel, posterior=bars(director.posterior, names), gains=director.gains)


def on_stage(view: View, frame: Frame, mode: PlayMode) -> View:
    """``view`` with the bodies of ``frame``, framed around the first."""
    return replace(
        view,
        figures=tuple(Figure.of(body, frame.floor) for body in frame.bodies),
        stance=Stance.measure(level(frame.bodies[0].joints, frame.floor)) if frame.bodies else None,
        upper_body=mode.posture != Posture.STANDING,
    )


def in_play(view: View, game: Game, title: str) -> View:
    """``view`` with a cued game's asteroid, tallies and notice."""
    score, header = game.score, game.header
    return replace(
        view,
        banner=banner_of(header.source, header.mode),
        upper_body=header.mode.posture != Posture.STANDING,
        stance=game.stance or view.stance,
        flight=game.flight,
        last_trial=game.trials[-1] if game.trials else None,
        hud=Hud(title, game.n_settled, game.director.total, score.points, score.streak, score.gained),
        notice=notice_of(game),
    )


def counting_down(view: View, progress: float) -> View:
    """``view`` with its page's first choice about to be made by itself, once ``progress`` reaches 1."""
    if view.page is None or not view.page.choices:
        return view
    first, *others = view.page.choices
    return replace(view, page=replace(view.page, choices=(replace(first, countdown=progress), *others)))


def banner_of(kind: SourceKind, mode: PlayMode) -> str:
    """The source, and how the mode differs from the usual standing game."""
    return " · ".join(filter(None, (_(SOURCE_NAMES[kind]), mode_words(mode))))


def mode_words(mode: PlayMode) -> str:
    words = [_(word) for part, word in _MODE_WORDS.items() if part in (mode.posture, mode.arms)]
    return ", ".join([*words, _("slow")] if mode.slow else words)


def wait_notice(wait: Wait) -> Notice:
    """What to tell a player for whom any game is waiting, a break apart."""
    text, guide = _WAITS[wait]
    return Notice(_(text), guide)


def notice_of(game: Game) -> Notice | None:
    """Why a cued game is waiting. Just after an asteroid, that is what went wrong with it, if anything did."""
    if game.wait == Wait.BREAK:
        text = _("Take a rest. Going on in {seconds} s").format(seconds=math.ceil(game.break_left_s))
        return Notice(text, Guide.BREAK)
    if game.wait != Wait.REST:
        return wait_notice(game.wait) if game.wait else None
    if game.waited_s <= REST_HINT_S:
        return _feedback(game.trials[-1]) if game.trials else _opening(game.header)
    if game.header.source == SourceKind.POINTER:
        return Notice(_("Bring the mouse back to the figure"), Guide.REST_POSE)
    return wait_notice(Wait.REST)


def leaders(posterior: Mapping[str, float], count: int = MOST_BARS) -> list[str]:
    return heapq.nlargest(count, posterior, key=posterior.__getitem__)


def name_of(person: str, names: Mapping[str, str]) -> str:
    return _("A stranger") if person == STRANGER else names.get(person, person)


def bars(posterior: Mapping[str, float], names: Mapping[str, str]) -> tuple[tuple[str, float], ...]:
    """The most probable people, by name."""
    return tuple((name_of(person, names), posterior[person]) for person in leaders(posterior))


def _still_there(view: View) -> Notice:
    if view.figures and not view.by_pointer:
        return Notice(_("Still there? Raise a hand."), Guide.CHOOSE)
    return Notice(_("Still there? Move the mouse."), Guide.MOUSE)


def _opening(header: Header) -> Notice:
    if header.source == SourceKind.POINTER:
        return Notice(_("Move the mouse to hit the asteroids"), Guide.MOUSE)
    if header.mode.posture == Posture.STANDING:
        return Notice(_("Hit the asteroids with a hand or a foot"), Guide.STRIKE)
    return Notice(_("Hit the asteroids with a hand"), Guide.STRIKE)


def _feedback(trial: Trial) -> Notice | None:
    if trial.usable or trial.result == Result.VOID or trial.flaw == Flaw.REDONE:
        return None
    cause = _(_FLAWS[trial.flaw]) if trial.flaw else _("Missed.")
    sequel = _("On to the next.") if trial.skipped else _("Here it comes again.")
    return Notice(f"{cause} {sequel}")
