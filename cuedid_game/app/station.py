"""The loop. A station pumps frames into a script, and shows whatever the script has put up.

A script is a generator that yields whenever it waits for the next frame, so a visit reads from top to bottom.
"""

from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Any, ParamSpec, TypeAlias, TypeVar

from cuedid_game.app.feed import SOURCE_NAMES, Feed
from cuedid_game.app.library import Library
from cuedid_game.app.notices import hud_of, notice_of
from cuedid_game.app.panel import bars, controls
from cuedid_game.app.play import Play
from cuedid_game.app.view import Choice, Figure, Page, Panel, View
from cuedid_game.game.body import Stance
from cuedid_game.game.directors import Identifying
from cuedid_game.game.protocol import PlayMode, Posture
from cuedid_game.game.records import Header, Purpose
from cuedid_game.game.rules import Wait
from cuedid_game.skeleton import Frame, level
from cuedid_game.sources.source import Scene, Source, SourceError

P = ParamSpec("P")
T = TypeVar("T")
Script: TypeAlias = Generator[None, None, T]

LONGEST_STEP_S = 0.25
ANSWER_S = 600.0
UNATTENDED_ANSWER_S = 60.0
UNATTENDED_LOST_S = 15.0
SHOW_WAIT_AFTER_S = 0.3
FASTEST_SHOWN = 3.0


class Station:
    """A `Show` that runs one script. Its return value ends up in ``result``, which it may also set before then.

    Attributes
    ----------
    headless : bool
        Nothing is drawn, so scripts may block, and leave out what only a window can offer.
    unattended : bool
        A question ends when its player leaves.
    frame : Frame or None
        The new frame for which the script was woken, if there is one.
    names : dict
        People's names by id.
    dress : function
        Lets a script add to each view.
    """

    def __init__(
        self, library: Library, script: Callable[["Station"], Script], mode: PlayMode, headless: bool = False
    ) -> None:
        self.library, self.mode, self.headless = library, mode, headless
        self.unattended = False
        self.feed: Feed | None = None
        self.source_spec: str | None = None
        self.frame: Frame | None = None
        self.page: Page | None = None
        self.play: Play | None = None
        self.last_play: Play | None = None
        self.names: dict[str, str] = {}
        self.dress: Callable[[View], View] = lambda view: view
        self.clock_s = 0.0
        self.done = False
        self.result: Any = None
        self._script = script(self)
        self._answers: list[Any] = []
        self._operator_choices: tuple[Choice, ...] = ()
        self._back: Callable[[], None] | None = None
        self._now_s: float | None = None
        self._pointer: tuple[float, float] | None = None

    @property
    def source(self) -> Source:
        assert self.feed is not None
        return self.feed.source

    @property
    def player(self) -> int | None:
        return self.feed.lock.player if self.feed else None

    @property
    def has_signal(self) -> bool:
        return bool(self.feed and self.feed.latest and self.feed.latest.signal)

    def forget_player(self) -> None:
        """Drop all that the last game left in memory: its frames, its posterior and the names."""
        self.last_play, self.names = None, {}

    def use(self, source: Source | None) -> None:
        """Change to another source, closing the one in use."""
        if self.feed:
            self.source.close()
        self.feed, self.frame = Feed(source) if source else None, None

    def close(self) -> None:
        """Stop wherever the script is. What was played is saved."""
        try:
            self._script.close()
            if self.last_play:
                self.last_play.saved()
        finally:
            self.use(None)

    def update(self, now_s: float, pointer: tuple[float, float] | None = None) -> View:
        elapsed_s = 0.0 if self._now_s is None else min(now_s - self._now_s, LONGEST_STEP_S)
        self._now_s, self._pointer = now_s, pointer
        self.clock_s += elapsed_s
        self._wake(None)
        feed = self.feed
        frames = feed.frames(elapsed_s, self._scene) if feed else iter(())
        while not self.done and self.feed is feed:
            try:
                frame = next(frames, None)
            except SourceError as error:
                self._wake(None, error)
                break
            if frame is None:
                break
            self._wake(frame)
        return self.dress(self._view())

    def dismiss(self) -> None:
        """Leave the question on the screen unanswered."""
        self._answers.append(None)

    # What scripts do.

    def header(self, purpose: Purpose, plan: tuple[str, ...] = ()) -> Header:
        source, study = self.source, self.library.study
        return Header(
            purpose=purpose,
            source=source.kind,
            camera=source.camera,
            protocol=study.protocol,
            mode=self.mode,
            cue_set=study.cue_set,
            plan=plan,
        )

    def answer(self, label: str, value: object, selected: bool | None = None, row: str = "") -> Choice:
        """A choice that answers the question on the screen with ``value``."""
        return Choice(label, partial(self._answers.append, value), selected, row)

    def ask(
        self,
        page: Page,
        options: Mapping[str, object] | None = None,
        *,
        operator: Mapping[str, object] | None = None,
        name: bool = False,
        seconds: float | None = None,
        until: Callable[[], bool] | None = None,
        can_leave: bool = True,
    ) -> Script[Any]:
        """Show a page until it is answered, from ``options`` (label to answer), by the ``operator`` or with a ``name``.

        The answer is None after ``seconds``, once ``until`` is true, or when the player leaves or goes back.
        """
        choices = (*page.choices, *starmap(self.answer, (options or {}).items()))
        self.page = replace(page, choices=choices, on_name=self._answers.append if name else None)
        self._operator_choices = tuple(starmap(self.answer, (operator or {}).items()))
        self._back = self.dismiss if can_leave and self.unattended else None
        self._answers.clear()
        ends_s = self.clock_s + (seconds or (UNATTENDED_ANSWER_S if self.unattended else ANSWER_S))
        player = self.player
        try:
            while not (self._answers or self.clock_s > ends_s or self.has_left(player) or (until and until())):
                yield
        finally:
            self.page, self._operator_choices, self._back = None, (), None
        return self._answers[0] if self._answers else None

    def has_left(self, player: int | None) -> bool:
        return self.unattended and player is not None and self.player != player

    def wait(self, future: Future[T]) -> Script[T]:
        """Wait for a job on another thread, while drawing goes on."""
        began_s = self.clock_s
        while not self.headless and not future.done():
            if self.clock_s - began_s > SHOW_WAIT_AFTER_S:
                self.page = self.page or Page("One moment…")
            yield
        self.page = None
        return future.result()

    def do(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Script[T]:
        """Run a job on the store's thread."""
        return (yield from self.wait(self.library.submit(job, *args, **kwargs)))

    def run(self, play: Play, on_swap: Callable[[], Script[bool]] | None = None) -> Script[bool]:
        """Play a session to its end. Gives False if it ended because the player may have changed.

        ``on_swap`` is then asked first whether to go on with whoever is there.
        """
        assert self.feed is not None
        feed, self.last_play = self.feed, play
        try:
            while not play.game.over and not feed.source.exhausted:
                self.play, feed.hold = play, play.begun
                self._back = play.game.abandon if self.unattended else None
                if self.headless:  # nothing paces the game, so it must not run ahead of the disk
                    play.saved()
                if self.unattended and play.game.wait == Wait.LOST and play.game.waited_s > UNATTENDED_LOST_S:
                    play.game.abandon()
                yield
                if self.frame and not play.step(self.frame, self.player):
                    self.play, feed.hold = None, False
                    if not (on_swap and (yield from on_swap())):
                        return False
                    play.player = None
            return True
        finally:
            self.play, feed.hold, self._back = None, False, None
            play.finish()

    # What is shown.

    def _wake(self, frame: Frame | None, error: SourceError | None = None) -> None:
        if self.done:
            return
        self.frame = frame
        try:
            self._script.throw(error) if error else next(self._script)
        except StopIteration as end:
            self.done, self.result = True, end.value

    def _scene(self) -> Scene:
        return Scene(self.play.game.flight if self.play else None, self.mode, self._pointer)

    def _view(self) -> View:
        if self.feed is None or self.feed.latest is None:
            return View(page=self.page, by_pointer=True, back=self._back)
        feed, frame, play = self.feed, self.feed.latest, self.play
        banner = " · ".join(filter(None, (SOURCE_NAMES[feed.source.kind], self.mode.label)))
        view = View(feed.time_s, banner, page=self.page, by_pointer=not feed.source.kind.is_sensor, back=self._back)
        if feed.speed > FASTEST_SHOWN:
            return view
        trials = self.last_play.game.trials if self.last_play else []
        view = replace(
            view,
            figures=tuple(Figure.of(body, frame.floor) for body in frame.bodies),
            last_trial=trials[-1] if trials else None,
            panel=self._panel(feed),
            upper_body=self.mode.posture != Posture.STANDING,
        )
        if play and play.game.stance:
            view = replace(view, stance=play.game.stance)
        elif frame.bodies:
            view = replace(view, stance=Stance.measure(level(frame.bodies[0].joints, frame.floor)))
        if play is None:
            return view
        game = play.game
        return replace(view, flight=game.flight, hud=hud_of(game, play.title, play.best), notice=notice_of(game))

    def _panel(self, feed: Feed) -> Panel:
        panel = Panel(feed.health(), choices=controls(self.play) if self.play else self._operator_choices)
        director = self.last_play.game.director if self.last_play else None
        if isinstance(director, Identifying):
            return replace(panel, posterior=bars(director.posterior, self.names), gains=director.gains)
        return panel
