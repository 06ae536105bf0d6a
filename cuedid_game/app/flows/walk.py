"""Walk-by: greeting the enrolled as they pass, and learning from the runs that are given a name."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import asdict, dataclass, replace
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any

from pydantic import ValidationError

from cuedid_game.app.flows.enrol import ask_name, find, get_consent, held_page, lookalike_advice
from cuedid_game.app.flows.identify import greeting
from cuedid_game.app.flows.walk_enrol import admit_runs, following_everyone, show_crowd, walk_wording
from cuedid_game.app.loop import Script
from cuedid_game.app.presenter import bars
from cuedid_game.app.recordings import nobody_enrolled
from cuedid_game.app.runs import Run, Runs
from cuedid_game.app.station import Station
from cuedid_game.app.view import Choice, Guide, Icon, Mood, Notice, Page, Panel, View
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import Document
from cuedid_game.recognition.verdict import Outcome
from cuedid_game.skeleton import SourceKind
from cuedid_game.sources.recorded import RecordedWalkers
from cuedid_game.texts import _

REFRESH_S = 1.0
GREETING_S = 3.0
TOLD_S = 6.0
REMEMBERED_S = 120.0
MOST_REMEMBERED = 50
MOST_OFFERED = 6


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


class RunLabel(Document):
    """A line from another program, such as a badge reader. ``consent`` says that it was given beforehand."""

    run: int
    person: str
    consent: bool = False


@dataclass(frozen=True)
class Labelled:
    """What came of a label: the person to whom the run was added, or an ``error``, as for a run that is ``held``."""

    run: int | None
    person: str | None = None
    error: str | None = None
    person_id: str | None = None
    held: bool = False
    warning: str | None = None


Report = Callable[[Sighting | Labelled], None]


def watch(
    station: Station,
    report: Report = lambda event: None,
    method: str = "cuedid",
    seconds: float = math.inf,
    labels: Iterable[str] | None = None,
) -> Script[None]:
    """Name the people who pass the station's source, for some ``seconds``, until it ends or until someone goes back.

    ``labels`` are lines of JSON, which may be slow to come. Each verdict, and what comes of each label, goes to
    ``report`` as well as to the station's events.
    """
    with following_everyone(station):
        yield from Watcher(station, report, method, labels).watch(seconds)
    station.dialogue.stir()


class Watcher:
    """Follows the runs, and follows the store, so that labelled runs are learnt and forgotten people go unnamed."""

    def __init__(self, station: Station, report: Report, method: str, labels: Iterable[str] | None) -> None:
        self._station, self._report, self._method, self._has_labels = station, report, method, labels is not None
        self._kind = station.source.kind
        self._labeller = Labeller(station, self._on_label, labels or ())
        self._runs = Runs(self._on_verdict, self._on_end, lambda run: station.events.arrival(run.number, self._kind))
        self._names: dict[str, str] = {}
        self._refit: Future[tuple[Any, dict[str, str]]] | None = None
        self._refit_due_s = 0.0
        self._first_s: float | None = None
        self._greeted: dict[str, float] = {}
        self._gone_back = False

    def watch(self, seconds: float) -> Script[None]:
        station, labelling = self._station, self._labeller.work()
        self._refit = station.loop.submit_slow(self._look_up)
        if not station.source.live:  # A recording waits, so that its first walker is not missed.
            self._refit.result()
        yield from station.loop.wait(self._refit)
        self._keep_up()
        if self._runs.recognizer is None and station.headless and not self._has_labels:
            raise nobody_enrolled(self._kind, walks=True)
        with station.presenter.showing(self._show), station.dialogue.going_back(self._go_back):
            try:
                while self._follow(seconds):
                    next(labelling)
                    self._labeller.give_up(self._runs.is_over)
                    self._keep_up()
                    yield
                self._runs.close()
                while self._labeller.expects_more and not self._gone_back:
                    yield next(labelling)
                next(labelling)
                self._labeller.give_up(lambda number: True)
            finally:
                self._runs.close()
                labelling.close()
        if station.source.exhausted and not station.headless:
            yield from station.tell_finished()

    def _go_back(self) -> None:
        self._gone_back = True

    def _follow(self, seconds: float) -> bool:
        """Take the new frame, if there is one. False when there will be no more."""
        if frame := self._station.loop.frame:
            self._first_s = frame.time_s if self._first_s is None else self._first_s
            self._runs.step(frame)
            if frame.time_s - self._first_s >= seconds:
                return False
        return not (self._station.source.exhausted or self._gone_back)

    def _look_up(self) -> tuple[Any, dict[str, str]]:
        station = self._station
        return station.models.get(self._kind, walks=True, method=self._method), station.store.people.names()

    def _keep_up(self) -> None:
        station, now_s = self._station, self._station.loop.clock_s
        if self._refit is None and now_s >= self._refit_due_s:
            self._refit = station.loop.submit_slow(self._look_up)
        if self._refit and (self._refit.done() or (station.headless and not station.source.live)):
            self._runs.recognizer, self._names = self._refit.result()
            self._refit, self._refit_due_s = None, now_s + REFRESH_S

    def _on_label(self, labelled: Labelled) -> None:
        self._refit_due_s = 0.0
        self._station.events.send("label", **asdict(labelled))
        self._report(labelled)

    def _on_end(self, run: Run) -> None:
        self._station.events.departure(run.number)
        self._labeller.remember(run)

    def _on_verdict(self, run: Run) -> None:
        assert run.verdict is not None
        station, source, verdict = self._station, self._station.source, run.verdict
        name = self._names.get(verdict.person or "")
        if verdict.person and not name:  # forgotten since the run began
            verdict = replace(verdict, outcome=Outcome.UNDECIDED, person=None)
        if verdict.person:
            self._greeted[verdict.person] = station.loop.clock_s
            station.mark_seen(verdict.person)
        origin = source.origins[run.tracking_id] if isinstance(source, RecordedWalkers) else None
        more: dict[str, Any] = {
            "start_s": round(run.start_s - (origin.offset_s if origin else self._first_s or 0.0), 3),
            "after_s": round(run.duration_s, 3),
            "file": origin and str(origin.path),
            "body": (origin and origin.body) or None,
        }
        station.events.verdict(run.number, self._kind, verdict, name, event="run", **more)
        answer = verdict.outcome, name, verdict.person, verdict.probability
        self._report(Sighting(run.number, *answer, source=self._kind, **more))

    def _show(self, view: View) -> View:
        view = show_crowd(view, self._station, self._runs, self._label, self._notice())
        newest = max(self._runs.current.values(), key=lambda run: (bool(run.verdict), run.number), default=None)
        posterior = newest.identification.posterior if newest and newest.identification else {}
        choices = () if view.page else self._labeller.choices(self._label)
        panel = replace(view.panel or Panel(), posterior=bars(posterior, self._names), choices=choices)
        return replace(view, panel=panel)

    def _notice(self) -> Notice:
        since_s = self._station.loop.clock_s - GREETING_S
        if names := [self._names[one] for one, at_s in self._greeted.items() if at_s > since_s and one in self._names]:
            return Notice(greeting(", ".join(names)), Guide.KNOWN)
        if self._runs.recognizer is None:
            return Notice(_("Walk-by recognition is on, but nobody is enrolled. Walks are enrolled apart from games."))
        if any(run.verdict and not run.verdict.person for run in self._runs.current.values()):
            return Notice(_("Walk-by recognition is on. To be greeted, enrol your walk: games do not count."))
        return Notice(_("Walk-by recognition is on"))

    def _label(self, run: Run) -> str:
        if run.verdict is None:
            return f"#{run.number}"
        unnamed = _("Not enrolled") if run.verdict.outcome == Outcome.STRANGER else _("Not sure")
        return f"#{run.number} {self._names.get(run.verdict.person or '', unnamed)}"


class Labeller:
    """Remembers the latest runs for a short while, and admits those that get a name. No other is written anywhere."""

    def __init__(self, station: Station, report: Callable[[Labelled], None], lines: Iterable[str]) -> None:
        self._station, self._report = station, report
        self._recent: dict[int, tuple[Run, float]] = {}
        self._chosen: Run | None = None
        self._waiting: list[RunLabel] = []
        self._lines: SimpleQueue[str] = SimpleQueue()
        self._reader = Thread(target=self._read, args=[lines], daemon=True)
        self._reader.start()
        self._is_busy = False

    @property
    def expects_more(self) -> bool:
        return self._reader.is_alive() or not self._lines.empty() or self._is_busy or self._chosen is not None

    def remember(self, run: Run) -> None:
        self._recent[run.number] = run, self._station.loop.clock_s
        if len(self._recent) > MOST_REMEMBERED:
            del self._recent[next(iter(self._recent))]

    def choices(self, label: Callable[[Run], str]) -> tuple[Choice, ...]:
        """The operator's buttons. A new run takes an old one's place, so that the others stay under the finger."""
        places = {(number - 1) % MOST_OFFERED: entry[0] for number, entry in self._recent.items()}
        runs = [places[place] for place in sorted(places)]
        return tuple(Choice(_("Label {run}").format(run=label(run)), partial(self._choose, run)) for run in runs)

    def work(self) -> Script[None]:
        """Runs for ever, beside the script that follows the frames."""
        while True:
            self._let_go()
            self._take_lines()
            self._is_busy = True
            while label := next((label for label in self._waiting if label.run in self._recent), None):
                self._waiting.remove(label)
                run = self._recent[label.run][0]
                self._report((yield from self._admit(run, label.person, label.consent, may_ask=False)))
            if self._chosen:
                yield from self._ask_who(self._chosen)
            self._is_busy, self._chosen = False, None
            yield

    def give_up(self, is_over: Callable[[int], bool]) -> None:
        """Refuse the labels of runs that are over but no longer remembered, or that never came."""
        for label in [label for label in self._waiting if label.run not in self._recent and is_over(label.run)]:
            self._waiting.remove(label)
            self._report(Labelled(label.run, error=f"Run {label.run} is not among the latest unlabelled runs."))

    def _choose(self, run: Run) -> None:
        self._station.dialogue.stir()
        self._chosen = run

    def _read(self, lines: Iterable[str]) -> None:
        for line in lines:
            if line.strip():
                self._lines.put(line)

    def _take_lines(self) -> None:
        while not self._lines.empty():
            try:
                self._waiting.append(RunLabel.model_validate_json(self._lines.get()))
            except ValidationError:
                self._report(Labelled(None, error='A label is one line such as {"run": 3, "person": "Ada"}.'))

    def _let_go(self) -> None:
        station = self._station
        if station.source.live or not station.headless:  # Otherwise the clock runs far ahead of the labels.
            oldest_s = station.loop.clock_s - REMEMBERED_S
            self._recent = {number: entry for number, entry in self._recent.items() if entry[1] > oldest_s}

    def _ask_who(self, run: Run) -> Script[None]:
        name = yield from ask_name(self._station, _("Who was run {number}?").format(number=run.number))
        if name is None:
            return
        labelled = yield from self._admit(run, name, consented=False, may_ask=True)
        self._report(labelled)
        if labelled.held:
            page = held_page(name)
        elif labelled.error:
            page = Page(_("Not stored"), labelled.error, mood=Mood.TROUBLE)
        else:
            page = Page(_("Stored"), lookalike_advice() if labelled.warning else "")
        yield from self._station.ask(page, {(_("OK"), Icon.YES): None}, seconds=TOLD_S)

    def _admit(self, run: Run, name: str, consented: bool, may_ask: bool) -> Script[Labelled]:
        station = self._station
        try:
            admission = yield from find(station, name, walk_wording(station))
            if consented or may_ask:
                title = _("Does {name} agree?").format(name=admission.name)
                yield from get_consent(station, admission, "self" if consented else None, title)
            if admission.needs_consent:
                text = _("{name} has not agreed to be recognised as they walk by, so nothing was stored.")
                raise CuedIdError(text.format(name=name))
            admitted = yield from admit_runs(station, admission, [run])
        except CuedIdError as error:
            return Labelled(run.number, error=str(error))
        self._recent.pop(run.number, None)
        warning = " ".join(admitted.warnings) or None
        if admitted.held:
            return Labelled(run.number, error=warning, held=True)
        return Labelled(run.number, admitted.person.name, person_id=admitted.person.id, warning=warning)
