"""Enrolling someone's walk, from a sensor or from files."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cuedid_game.app.consent import ask_consent, consent_now
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Page, View
from cuedid_game.app.walk.register import Register
from cuedid_game.app.walk.runs import Run, Runs
from cuedid_game.app.walk.sources import RecordedWalkers
from cuedid_game.app.walk.stage import connect, show_crowd
from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Frame, Joint, SourceKind
from cuedid_game.sources.source import Source
from cuedid_game.storage.people import Person

WALKING_S = 20.0
SHORTEST_PASS_S = 1.0
PATIENCE_S = 300.0
SLOWEST_M_PER_S = 0.3
PACE_FRAMES = 15


@dataclass(frozen=True)
class EnrolledWalk:
    person: Person
    added_to: bool
    sessions: list[str]
    seconds: float
    source: SourceKind


@dataclass(frozen=True)
class Enrolment:
    """Whose walk to record.

    ``consented`` says that consent was given beforehand, by a ``guardian`` or not. With ``new``, a name that is taken
    makes another person. ``body`` chooses one of a file's bodies. With ``unasked``, nobody confirms who walked.
    """

    opener: Callable[[str], Source]
    spec: str | None
    name: str
    consented: bool = False
    guardian: bool = False
    new: bool = False
    body: str | None = None
    unasked: bool = False

    def __call__(self, station: Station) -> Script[EnrolledWalk]:
        yield from connect(station, self.opener, self.spec)
        register, source = Register(station), station.source
        wanted = self._bodies_in(source) if isinstance(source, RecordedWalkers) else None
        # A recording must not play on while a question is open, so its consent is asked for afterwards.
        runs = [] if source.live else (yield from _record(station, self.name, wanted))
        person = None if self.new else (yield from station.do(register.find, self.name))
        consent = consent_now(register.wording, self.guardian) if self.consented else None
        if not consent and not (yield from station.do(register.has_consented, person)):
            consent = yield from ask_consent(station, register.wording)
            if not consent:
                raise CuedIdError(
                    "Nothing was stored, as there was no consent. If it was given beforehand, add --consent."
                )
        runs = runs or (yield from _record(station, self.name, wanted))
        if not (wanted or self.unasked or source.kind == SourceKind.SIMULATED):
            yield from self._confirm(station, runs)
        person_now, sessions = yield from station.do(
            lambda: register.keep(person or self.name, [run.track() for run in runs], consent)
        )
        return EnrolledWalk(person_now, person is not None, sessions, sum(run.duration_s for run in runs), source.kind)

    def _confirm(self, station: Station, runs: list[Run]) -> Script[None]:
        """A sensor cannot know that a lone passer-by was not the person who agreed, so someone has to say."""
        page = Page(f"Was that always {self.name}?", f"Passes recorded: {len(runs)}. Nobody else's may be stored.")
        if not (yield from station.ask(page, {"Yes, store them": True, "No, discard": False})):
            raise CuedIdError(f"Nothing was stored. Enrol again while {self.name} is the only one who walks by.")

    def _bodies_in(self, source: RecordedWalkers) -> set[int]:
        """The tracking ids to store: one body of each file."""
        wanted = {key for key, origin in source.origins.items() if self.body in (None, origin.body)}
        for path in dict.fromkeys(origin.path for origin in source.origins.values()):
            bodies = {key: origin.body for key, origin in source.origins.items() if origin.path == path}
            if len(wanted & set(bodies)) != 1:
                listed = ", ".join(map(repr, bodies.values()))
                raise CuedIdError(f"{path} holds the bodies {listed}. Say which is {self.name} with --body.")
        return wanted


def _record(station: Station, name: str, wanted: set[int] | None) -> Script[list[Run]]:
    """All runs of the ``wanted`` tracking ids; or else lone runs, until they hold enough walking."""
    ended: list[Run] = []
    runs, walked_s = Runs(on_end=ended.append), dict[int, float]()

    def is_kept(run: Run) -> bool:
        is_theirs = run.tracking_id in wanted if wanted else run.alone and run.number in walked_s
        return is_theirs and run.duration_s >= SHORTEST_PASS_S

    def progress_s() -> float:
        return sum(walked_s.get(run.number, 0) for run in (*ended, *runs.current.values()) if is_kept(run))

    station.dress = partial(_dress, station, runs, name, None if wanted else progress_s)
    gives_up_s = station.clock_s + PATIENCE_S
    while True:
        if station.frame:
            runs.step(station.frame)
            for run in runs.current.values():
                if step_s := _walking_s(run, station.frame):
                    walked_s[run.number] = walked_s.get(run.number, 0) + step_s
        if station.source.exhausted or not (wanted or (progress_s() < WALKING_S and station.clock_s < gives_up_s)):
            break
        yield
    runs.close()
    if not (kept := [run for run in ended if is_kept(run)]):
        raise CuedIdError(f"Nobody walked by alone for {SHORTEST_PASS_S:.0f} s or more, so nothing was stored.")
    return kept


def _walking_s(run: Run, now: Frame) -> float:
    """The time since the run's previous frame, if its body is in this one and on the move."""
    if len(run.frames) < PACE_FRAMES or run.frames[-1].time_s != now.time_s:
        return 0.0
    before, last = run.frames[-PACE_FRAMES], run.frames[-1]
    moved_m = math.dist(before.bodies[0].joints[Joint.SPINE_MID], last.bodies[0].joints[Joint.SPINE_MID])
    is_walking = moved_m > SLOWEST_M_PER_S * (last.time_s - before.time_s)
    return last.time_s - run.frames[-2].time_s if is_walking else 0.0


def _dress(station: Station, runs: Runs, name: str, progress_s: Callable[[], float] | None, view: View) -> View:
    if progress_s is None:
        notice = f"Recording {name}'s walk."
    elif all(run.alone for run in runs.current.values()):
        notice = f"{name}, please walk to and fro as you usually pass here: {min(progress_s() / WALKING_S, 1):.0%}"
    else:
        notice = "Someone else came into view, so this pass is not kept. Walk out of view and come back."
    return show_crowd(view, station, runs, lambda run: "", notice)
