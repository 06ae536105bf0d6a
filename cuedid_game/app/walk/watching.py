"""Naming the enrolled as they walk by."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, replace

from cuedid_game.app.panel import bars
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Panel, View
from cuedid_game.app.walk.labelling import Desk, Labelled
from cuedid_game.app.walk.register import Register, Roll
from cuedid_game.app.walk.runs import Run, Runs
from cuedid_game.app.walk.sources import RecordedWalkers
from cuedid_game.app.walk.stage import connect, show_crowd
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import Outcome
from cuedid_game.skeleton import SourceKind
from cuedid_game.sources.source import Source

NOTICE = "Walk-by recognition is on"
NOBODY_YET = f"{NOTICE}, but nobody is enrolled. Tab lets you label a run."
REFRESH_S = 1.0


@dataclass(frozen=True)
class Sighting:
    """A run's verdict, ``after_s`` into the run. ``person`` is a name, and ``start_s`` counts from the first frame."""

    run: int
    outcome: Outcome
    person: str | None
    person_id: str | None
    probability: float
    start_s: float
    after_s: float
    source: SourceKind
    file: str | None = None
    body: str | None = None


@dataclass(frozen=True)
class Watch:
    """What to watch and for how long. Each verdict, and what comes of each of the ``labels``, goes to ``report``."""

    opener: Callable[[str], Source]
    spec: str | None
    report: Callable[[Sighting | Labelled], None]
    method: str = "cuedid"
    seconds: float = math.inf
    labels: Iterable[str] | None = None

    def __call__(self, station: Station) -> Script[None]:
        yield from connect(station, self.opener, self.spec)
        yield from _Watcher(self, station).watch()


class _Watcher:
    def __init__(self, orders: Watch, station: Station) -> None:
        self._orders, self._station = orders, station
        self._register = Register(station, orders.method)
        self._desk = Desk(station, self._register, self._on_label, orders.labels)
        self._runs = Runs(self._on_verdict, self._desk.remember)
        self._roll = Roll(-1, {}, None)
        self._refit: Future[Roll] | None = None
        self._refit_due_s = 0.0
        self._first_s: float | None = None

    def watch(self) -> Script[None]:
        station, desk = self._station, self._desk.work()
        self._refit = station.library.think(self._register.roll)
        if not station.source.live:  # A recording waits, so that its first walker is not missed.
            self._refit.result()
        yield from station.wait(self._refit)
        self._keep_up()
        if self._roll.recognizer is None and station.headless and self._orders.labels is None:
            kind = station.source.kind.value
            raise CuedIdError(
                f"Nobody's walk is enrolled with the source {kind!r}. Start with: cuedid walk enroll NAME"
            )
        station.dress = self._dress
        try:
            while self._follow():
                next(desk)
                self._desk.give_up(self._runs.is_over)
                self._keep_up()
                yield
        finally:
            self._runs.close()
        while self._desk.expects_more:
            yield next(desk)
        next(desk)
        self._desk.give_up(lambda _: True)

    def _follow(self) -> bool:
        """Take the new frame, if there is one. False when there will be no more."""
        if frame := self._station.frame:
            self._first_s = frame.time_s if self._first_s is None else self._first_s
            self._runs.step(frame)
            if frame.time_s - self._first_s >= self._orders.seconds:
                return False
        return not self._station.source.exhausted

    def _keep_up(self) -> None:
        """Follow the store, so that labelled runs are learnt and forgotten people go unnamed."""
        station = self._station
        if self._refit is None and station.clock_s >= self._refit_due_s:
            self._refit = station.library.think(self._register.roll)
        if self._refit and (self._refit.done() or (station.headless and not station.source.live)):
            self._roll, self._refit = self._refit.result(), None
            self._runs.recognizer, self._refit_due_s = self._roll.recognizer, station.clock_s + REFRESH_S

    def _on_label(self, labelled: Labelled) -> None:
        self._refit_due_s = 0.0
        self._orders.report(labelled)

    def _on_verdict(self, run: Run) -> None:
        assert run.verdict is not None
        source, verdict = self._station.source, run.verdict
        name = self._roll.names.get(verdict.person or "")
        if verdict.person and not name:  # forgotten since the run began
            verdict = replace(verdict, outcome=Outcome.UNDECIDED, person=None)
        origin = source.origins[run.tracking_id] if isinstance(source, RecordedWalkers) else None
        start_s = run.start_s - (origin.offset_s if origin else self._first_s or 0.0)
        times = round(start_s, 3), round(run.duration_s, 3)
        place = (str(origin.path), origin.body or None) if origin else (None, None)
        answer = verdict.outcome, name, verdict.person, verdict.probability
        self._orders.report(Sighting(run.number, *answer, *times, source.kind, *place))

    def _dress(self, view: View) -> View:
        view = show_crowd(view, self._station, self._runs, self._label, NOTICE if self._roll.recognizer else NOBODY_YET)
        newest = max(self._runs.current.values(), key=lambda run: (bool(run.verdict), run.number), default=None)
        posterior = newest.identification.posterior if newest and newest.identification else {}
        health = view.panel.health if view.panel else {}
        panel = Panel(
            health, bars(posterior, self._roll.names), choices=() if view.page else self._desk.choices(self._label)
        )
        return replace(view, panel=panel, back=self._station.dismiss if view.page else None)

    def _label(self, run: Run) -> str:
        if run.verdict is None:
            return f"#{run.number}"
        unnamed = "Not enrolled" if run.verdict.outcome == Outcome.STRANGER else "Not sure"
        return f"#{run.number} {self._roll.names.get(run.verdict.person or '', unnamed)}"
