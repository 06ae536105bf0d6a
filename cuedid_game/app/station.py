"""A station: a source, a store and a screen, as the flows see them."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from cuedid_game.app.dialogue import Dialogue, Options
from cuedid_game.app.events import Events
from cuedid_game.app.live_session import LiveGame, LiveSession, SessionWriter
from cuedid_game.app.loop import Loop, Script
from cuedid_game.app.models import Models
from cuedid_game.app.presenter import Presenter
from cuedid_game.app.privacy import Privacy
from cuedid_game.app.study import Study
from cuedid_game.app.view import Choice, Icon, Page, Show, View
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Command, Header, Purpose
from cuedid_game.game.rules import Wait
from cuedid_game.sources.source import Scene, Source
from cuedid_game.storage.erasure import expire
from cuedid_game.storage.people import Person, Preferences
from cuedid_game.storage.sessions import Hold
from cuedid_game.storage.store import Store
from cuedid_game.texts import N_, _, language, languages, set_language

if TYPE_CHECKING:
    from concurrent.futures import Future

UNATTENDED_LOST_S = 15.0
EXPIRE_EVERY_S = 3600.0
SPOT_CHECK_AFTER_S = 1.0
FINISHED_S = 6.0
_COMMANDS = {
    Command.PAUSE: N_("Pause"),
    Command.RESUME: N_("Resume"),
    Command.SKIP: N_("Skip"),
    Command.REDO: N_("Redo"),
}


class Stop(Enum):
    """Why play has stopped."""

    OVER = auto()
    GONE_BACK = auto()
    SWAPPED = auto()  # the player may have changed


@dataclass(frozen=True)
class Orders:
    """How a station was started.

    One that is not ``attended`` is a kiosk. One that is ``headless`` draws nothing, so flows leave out what only a
    window can offer. ``mode`` holds until a player chooses or brings their own. ``day`` dates a simulated visit, and
    ``condition`` stands in for the one that the protocol would assign.
    """

    attended: bool = True
    headless: bool = False
    mode: PlayMode = field(default_factory=PlayMode)
    day: date | None = None
    condition: str | None = None


class Station:
    """A `Show` that runs one flow. Each part owns its state, but for plain settings such as the volume.

    ``ask``, ``do`` and ``think`` are the dialogue's and the loop's. ``stay`` numbers the players in the events.
    """

    def __init__(
        self,
        store: Store,
        study: Study,
        flow: Callable[["Station"], Script],
        orders: Orders | None = None,
        events: Events | None = None,
    ) -> None:
        self.store, self.study, self.orders, self.events = store, study, orders or Orders(), events or Events()
        self.headless = self.orders.headless
        self.privacy = Privacy(self.orders.attended, study.protocol.keep_unattributed)
        self.models = Models(store, study.protocol.identification)
        self.loop = Loop(self._script(flow), may_block=self.headless)
        self.dialogue = Dialogue(self.loop, unattended=not self.orders.attended)
        self.presenter = Presenter(self.loop, self.dialogue)
        self.ask, self.do, self.think = self.dialogue.ask, self.loop.do, self.loop.think
        self.stay = 0
        self._mode, self._usual_language = self.orders.mode, language()
        self._chosen: dict[str, Any] = {}
        self._present: tuple[Source, int] | None = None
        self._expiry_due_s, self._spot_check_due_s = 0.0, SPOT_CHECK_AFTER_S

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def done(self) -> bool:
        return self.loop.done

    @property
    def source(self) -> Source:
        return self.loop.source

    def update(self, now_s: float, pointer: tuple[float, float] | None = None) -> View:
        self._expire()
        self._spot_check()
        self.loop.advance(now_s, lambda: Scene(mode=self._mode, pointer=pointer))
        self._notice_comings_and_goings()
        return self.presenter.view(self._mode)

    def close(self) -> None:
        """Stop wherever the flow is. What was played is saved."""
        try:
            self.loop.close()
        finally:
            self.forget_player()
            self.store.close()

    # The player's settings.

    @property
    def mode(self) -> PlayMode:
        return self._mode

    @property
    def chosen(self) -> dict[str, Any]:
        """The preferences that the player has chosen here. They count for more than the stored ones."""
        return dict(self._chosen)

    def choose_mode(self, mode: PlayMode) -> None:
        self._mode = self._chosen["mode"] = mode

    def choose_language(self, code: str) -> None:
        set_language(code)
        self._chosen["language"] = code

    def set_usual_language(self, code: str) -> None:
        """Change the language in which every player is met."""
        set_language(code)
        self._usual_language = code
        self._chosen.pop("language", None)

    @contextmanager
    def trying_mode(self, mode: PlayMode) -> Iterator[None]:
        """Play for a while in the mode of someone whom the player may be, unless a mode was asked for."""
        before = self._mode
        if "mode" not in self._chosen and self.orders.mode == PlayMode():
            self._mode = mode
        try:
            yield
        finally:
            self._mode = before

    def adopt(self, preferences: Preferences) -> None:
        """Play as a recognised person likes to."""
        self._mode = preferences.mode
        if preferences.language and preferences.language in languages():
            set_language(preferences.language)

    def forget_player(self) -> None:
        """Drop all that the last player left in memory: their posterior, their mode and their language."""
        self.presenter.forget()
        self._mode, self._chosen = self.orders.mode, {}
        set_language(self._usual_language)

    # Games.

    def plan(
        self, purpose: Purpose, person_id: str | None = None, claim: bool = False, teach: bool = False
    ) -> Script[Header]:
        """The header of the session that the study has in store for this person. `Study.plan` has the details."""
        source, orders = self.source, self.orders
        setting = source.kind, source.camera, self._mode, person_id, orders.day, orders.condition
        return (yield from self.do(self.study.plan, self.store, purpose, *setting, claim, teach))

    def prepare_model(self) -> "Future[Any]":
        """Have the recogniser of this source fitted by the time that it is needed."""
        return self.loop.submit_slow(self.models.get, self.source.kind)

    def keep(self, live: LiveSession, person_id: str | None = None, hold: Hold | None = None) -> None:
        live.keep(SessionWriter(self.store, self.loop.submit), person_id, hold)

    def mark_seen(self, person_id: str) -> None:
        """Put off the expiry of someone who was recognised. With no expiry, passing by leaves no trace."""

        def mark() -> None:
            if self.study.expiry_days(self.store):
                self.store.people.mark_seen(person_id)

        self.loop.submit(mark)

    def report_score(self, points: int, person: Person | None, **more: Any) -> None:
        who = (person.id, person.name) if person else (None, None)
        self.events.score(self.stay, self.source.kind, points, *who, **more)

    def run(
        self,
        running: LiveGame,
        on_swap: Callable[[], Script[bool]] | None = None,
        on_pause: Callable[[], Script[bool]] | None = None,
    ) -> Script[bool]:
        """Play a game to its end. Gives False if it ended because the player may have changed.

        ``on_swap`` is then asked first whether to go on with whoever is there. Going back pauses the game, and
        ``on_pause``, by default `ask_to_go_on`, says whether it goes on.
        """
        try:
            while (stop := (yield from self._play(running))) != Stop.OVER:
                if stop == Stop.GONE_BACK:
                    if not (yield from (on_pause or self.ask_to_go_on)()):
                        running.game.abandon()
                    running.command(Command.RESUME)
                elif on_swap and (yield from on_swap()):
                    running.player = None
                else:
                    return False
            return True
        finally:
            running.finish()
            self.presenter.linger_on(running.show(View()).last_trial)

    def ask_to_go_on(self, offers: Options | None = None) -> Script[Any]:
        """The pause page. Gives True to go on, False to stop, or the answer of one of the ``offers``."""
        options = {(_("Go on"), Icon.PLAY): True, (_("Stop"), Icon.STOP): False, **(offers or {})}
        answer = yield from self.ask(Page(_("Paused")), options)
        return True if answer is None else answer

    def tell_finished(self) -> Script[None]:
        """Say that a file has been played to its end, before the window closes."""
        page = Page(_("The recording has ended"), _("There are no more frames in this file."))
        yield from self.ask(page, {(_("Close"), Icon.QUIT): None}, seconds=FINISHED_S)

    def hand_over(self, show: Show) -> Script[None]:
        """Give the screen to another show, such as a replay, until it is done or the player goes back."""
        views: list[View] = []
        gone_back: list[bool] = []
        back = partial(gone_back.append, True)
        with self.presenter.showing(lambda own: replace(views[-1], back=back, stir=own.stir) if views else own):
            while not (show.done or gone_back):
                if self.loop.frame is None:
                    views[:] = [view := show.update(self.loop.clock_s)]
                    if not (view.transport and view.transport.paused):
                        self.dialogue.stir()
                self.dialogue.check_idle()
                yield
        self.dialogue.stir()

    def _play(self, running: LiveGame) -> Script[Stop]:
        loop, dialogue, game, feed = self.loop, self.dialogue, running.game, self.loop.feed
        assert feed is not None
        gone_back: list[bool] = []

        def go_back() -> None:
            gone_back.append(True)
            running.command(Command.PAUSE)
            dialogue.stir()

        show = partial(_with_controls, running)
        with self.presenter.showing(show), loop.staging(running.scene), dialogue.going_back(go_back):
            try:
                while not (game.over or feed.source.exhausted):
                    feed.hold, points = running.begun, game.score.points
                    if self.headless and isinstance(running, LiveSession):  # nothing else paces it to the disk
                        running.flush()
                    if dialogue.unattended and game.wait == Wait.LOST and game.waited_s > UNATTENDED_LOST_S:
                        game.abandon()
                    dialogue.check_idle()
                    yield
                    if loop.frame and not running.step(loop.frame, loop.player):
                        return Stop.SWAPPED
                    if loop.frame and gone_back:
                        return Stop.GONE_BACK
                    if game.score.points > points or game.wait == Wait.BREAK:
                        dialogue.stir()
            finally:
                feed.hold = False
        return Stop.OVER

    # Housekeeping.

    def _script(self, flow: Callable[["Station"], Script]) -> Script[Any]:
        """The flow is not called until the loop first wakes it, by when the station is whole."""
        return (yield from flow(self))

    def _notice_comings_and_goings(self) -> None:
        player = self.loop.player
        present = None if player is None else (self.source, player)
        if present == self._present:
            return
        if self._present:
            self.events.departure(self.stay)
        if present:
            self.stay += 1
            self.events.arrival(self.stay, self.source.kind)
            self.dialogue.stir()
        self._present = present

    def _spot_check(self) -> None:
        """Look once for damaged sessions, when the start no longer has to wait for that."""
        if self.loop.clock_s >= self._spot_check_due_s:
            self._spot_check_due_s = math.inf
            self.loop.submit(self.store.recordings.spot_check)

    def _expire(self) -> None:
        if self.loop.clock_s >= self._expiry_due_s:
            self._expiry_due_s = self.loop.clock_s + EXPIRE_EVERY_S
            self.loop.submit(self._erase_expired)

    def _erase_expired(self) -> None:
        try:
            if days := self.study.expiry_days(self.store):
                self.study.check_expiry(days)
                expire(self.store, days)
        except CuedIdError as error:
            logging.getLogger(__name__).warning("Records that have expired could not be erased. %s", error)


def _with_controls(running: LiveGame, view: View) -> View:
    """A game's view, with the operator's buttons."""
    view = running.show(view)
    if view.panel is None:
        return view
    commands = [Command.RESUME if running.game.wait == Wait.PAUSED else Command.PAUSE]
    commands += [Command.SKIP, Command.REDO] if isinstance(running, LiveSession) else []
    choices = tuple(Choice(_(_COMMANDS[one]), partial(running.command, one), row="game") for one in commands)
    return replace(view, panel=replace(view.panel, choices=choices))
