"""Putting a name to a run, in the window or from another program. A run that gets none is never written anywhere."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from threading import Thread

from pydantic import ValidationError

from cuedid_game.app.consent import consent_now
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Choice, Mood, Page
from cuedid_game.app.walk.register import Register
from cuedid_game.app.walk.runs import Run
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import Document
from cuedid_game.storage.people import Consent, clean_name

REMEMBERED_S = 120.0
MOST_REMEMBERED = 50
MOST_OFFERED = 6
CONSENT_ANSWERS = {"They agree": "self", "Their guardian agrees": "guardian", "No": None}


class Label(Document):
    """A line from another program, such as a badge reader. ``consent`` says that it was given beforehand."""

    run: int
    person: str
    consent: bool = False


@dataclass(frozen=True)
class Labelled:
    """What came of a label: the person under whom the run is now stored, or an ``error``."""

    run: int | None
    person: str | None = None
    error: str | None = None


class Desk:
    """Remembers the latest runs for a short while, and stores those that are labelled.

    ``lines`` are labels as JSON, which may be slow to come. What comes of every label goes to ``report``.
    """

    def __init__(
        self, station: Station, register: Register, report: Callable[[Labelled], None], lines: Iterable[str] | None
    ) -> None:
        self._station, self._register, self._report = station, register, report
        self._recent: dict[int, tuple[Run, float]] = {}
        self._chosen: Run | None = None
        self._waiting: list[Label] = []
        self._lines: SimpleQueue[str] = SimpleQueue()
        self._reader = Thread(target=self._read, args=[lines or ()], daemon=True)
        self._reader.start()
        self.is_busy = False

    @property
    def expects_more(self) -> bool:
        return self._reader.is_alive() or not self._lines.empty() or self.is_busy or self._chosen is not None

    def remember(self, run: Run) -> None:
        self._recent[run.number] = run, self._station.clock_s
        if len(self._recent) > MOST_REMEMBERED:
            del self._recent[next(iter(self._recent))]

    def choices(self, label: Callable[[Run], str]) -> tuple[Choice, ...]:
        """The operator's buttons. A new run takes an old one's place, so that the others stay under the finger."""
        places = {(number - 1) % MOST_OFFERED: run for number, (run, _) in self._recent.items()}
        runs = [places[place] for place in sorted(places)]
        return tuple(Choice(f"Label {label(run)}", partial(setattr, self, "_chosen", run)) for run in runs)

    def work(self) -> Script[None]:
        """Runs for ever, beside the script that follows the frames."""
        while True:
            self._let_go()
            self._take_lines()
            self.is_busy = True
            while label := next((label for label in self._waiting if label.run in self._recent), None):
                self._waiting.remove(label)
                consent = consent_now(self._register.wording) if label.consent else None
                self._report((yield from self._store(self._recent[label.run][0], label.person, consent)))
            if self._chosen:
                yield from self._ask_who(self._chosen)
            self.is_busy, self._chosen = False, None
            yield

    def give_up(self, is_over: Callable[[int], bool]) -> None:
        """Refuse the labels of runs that are over but no longer remembered, or that never came."""
        for label in [label for label in self._waiting if label.run not in self._recent and is_over(label.run)]:
            self._waiting.remove(label)
            self._report(Labelled(label.run, error=f"Run {label.run} is not among the latest unlabelled runs."))

    def _read(self, lines: Iterable[str]) -> None:
        for line in lines:
            if line.strip():
                self._lines.put(line)

    def _take_lines(self) -> None:
        while not self._lines.empty():
            try:
                self._waiting.append(Label.model_validate_json(self._lines.get()))
            except ValidationError:
                self._report(Labelled(None, error='A label is one line such as {"run": 3, "person": "Ada"}.'))

    def _let_go(self) -> None:
        if self._station.source.live or not self._station.headless:  # Otherwise the clock runs far ahead of the labels.
            oldest_s = self._station.clock_s - REMEMBERED_S
            self._recent = {number: entry for number, entry in self._recent.items() if entry[1] > oldest_s}

    def _ask_who(self, run: Run) -> Script[None]:
        page = Page(f"Who was run {run.number}?")
        name = yield from self._station.ask(page, {"Cancel": None}, name=True, seconds=REMEMBERED_S)
        if name is None:
            return
        labelled = yield from self._store(run, name, None, may_ask=True)
        self._report(labelled)
        if labelled.error:
            yield from self._station.ask(Page("Not stored", labelled.error, mood=Mood.TROUBLE), {"OK": None})

    def _store(self, run: Run, name: str, consent: Consent | None, may_ask: bool = False) -> Script[Labelled]:
        station, register = self._station, self._register
        try:
            name = clean_name(name)
            person = yield from station.do(register.find, name)
            if may_ask and not (yield from station.do(register.has_consented, person)):
                page = Page(f"Does {name} agree?", register.wording)
                answer = yield from station.ask(page, CONSENT_ANSWERS, seconds=REMEMBERED_S)
                consent = consent_now(register.wording, answer == "guardian") if answer else None
            kept, _ = yield from station.do(lambda: register.keep(person or name, [run.track()], consent))
        except CuedIdError as error:
            return Labelled(run.number, error=str(error))
        self._recent.pop(run.number, None)
        return Labelled(run.number, kept.name)
