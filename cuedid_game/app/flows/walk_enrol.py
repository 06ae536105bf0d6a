"""Enrolling someone's walk, from a sensor or from files, and showing a crowd."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from uuid import uuid4

from cuedid_game.app.admission import Admission, Admitted
from cuedid_game.app.dialogue import Options
from cuedid_game.app.feed import SOURCE_NAMES
from cuedid_game.app.flows.enrol import (
    Joining,
    ask_name,
    ask_who,
    get_consent,
    held_page,
    lookalike_advice,
    offer_sharing,
)
from cuedid_game.app.loop import Script
from cuedid_game.app.runs import Run, Runs
from cuedid_game.app.station import Station
from cuedid_game.app.view import Figure, Guide, Icon, Mood, Notice, Page, View
from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Purpose, Session
from cuedid_game.skeleton import KINECT_V1, SourceKind
from cuedid_game.sources.recorded import RecordedWalkers
from cuedid_game.texts import N_, _

WALK_CONSENT = N_(
    "This computer records how you walk, as a stick figure, and will recognise you whenever you pass the sensor. "
    "No picture or sound is recorded. The recordings stay on this computer, and you can have them erased at any time."
)
WALKING_S = 20.0
SHORTEST_PASS_S = 1.0
PATIENCE_S = 300.0
CLOSING_S = 10.0


@dataclass(frozen=True)
class EnrolledWalk:
    admitted: Admitted
    added_to: bool
    seconds: float
    source: SourceKind


def walk_wording(station: Station) -> str:
    """Agreeing to play is not agreeing to be known in passing, so this has its own words, unless a study gives some."""
    protocol = station.study.protocol
    return protocol.consent if protocol.has_own_consent else _(WALK_CONSENT)


@contextmanager
def following_everyone(station: Station) -> Iterator[None]:
    feed = station.loop.feed
    assert feed is not None
    feed.follow_everyone()
    try:
        yield
    finally:
        feed.follow_everyone(False)


def show_crowd(view: View, station: Station, runs: Runs, label: Callable[[Run], str], notice: Notice) -> View:
    """The sensor's whole view, with a label on everyone. A passer-by's hands never press a button."""
    feed = station.loop.feed
    if feed is None or (frame := feed.latest) is None:
        return view
    view = replace(view, stance=None, by_pointer=True)
    if view.page:
        return replace(view, banner=_("Recognition is on"), figures=())
    kind = feed.source.kind
    source = _("Simulated walkers") if kind == SourceKind.SIMULATED else _(SOURCE_NAMES[kind])
    followed = [body for body in frame.bodies if body.tracking_id in runs.current]
    return replace(
        view,
        banner=" · ".join((source, _("only people who agreed are named or stored"))),
        figures=tuple(Figure.of(body, frame.floor, label(runs.current[body.tracking_id])) for body in followed),
        notice=Notice(feed.trouble, Guide.NO_SIGNAL) if feed.trouble else notice,
    )


def admit_runs(station: Station, admission: Admission, runs: Sequence[Run]) -> Script[Admitted]:
    header = yield from station.plan(Purpose.WALK)

    def as_session(run: Run) -> Session:
        track = run.track()
        if header.source == SourceKind.KINECT_V1:  # without the five joints that playing such a recording adds
            track = track.in_layout(KINECT_V1.name)
        return Session(header.model_copy(update={"id": uuid4().hex}), track, finished=True)

    admitted = yield from station.think(lambda: admission.admit([as_session(run) for run in runs]))
    station.loop.submit_slow(station.models.get, header.source, walks=True)  # so that no later start describes them
    return admitted


def join_walking(station: Station) -> Script[None]:
    """Enrol the walk of a player who gives their name on the screen."""
    if name := (yield from ask_name(station)):
        yield from enrol_walk(station, name)


def enrol_walk(
    station: Station,
    name: str,
    consent_by: str | None = None,
    joining: Joining | None = None,
    body: str | None = None,
    unasked: bool = False,
) -> Script[EnrolledWalk | None]:
    """Record and admit a walk, asking for whatever is not given. None means that it was declined or given up.

    ``body`` chooses one of a file's bodies. With ``unasked``, nobody confirms who walked.
    """
    source = station.source
    wanted = _bodies_in(source, name, body) if isinstance(source, RecordedWalkers) else None
    # A recording must not play on while a question is open, so its consent is asked for afterwards.
    runs = None if source.live else (yield from _record(station, name, wanted))
    if runs == []:
        return None
    admission = yield from ask_who(station, name, walk_wording(station), joining, may_refresh=False)
    if admission is None or not (yield from get_consent(station, admission, consent_by)):
        return None
    if not (runs := runs or (yield from _record(station, admission.name, wanted))):
        return None
    if not (wanted or unasked or source.kind == SourceKind.SIMULATED):
        yield from _confirm(station, admission.name, runs)
    admitted = yield from admit_runs(station, admission, runs)
    enrolled = EnrolledWalk(admitted, not admission.is_newcomer, sum(run.duration_s for run in runs), source.kind)
    if not station.headless:
        if station.privacy.attended:
            station.loop.conclude(enrolled)
        yield from _tell_outcome(station, admitted)
    return enrolled


def _confirm(station: Station, name: str, runs: list[Run]) -> Script[None]:
    """A sensor cannot know that a lone passer-by was not the person who agreed, so someone has to say."""
    text = _("Passes recorded: {n}. Nobody else's may be stored.").format(n=len(runs))
    options: Options = {(_("Yes, store them"), Icon.YES): True, (_("No, discard"), Icon.NO): False}
    page = Page(_("Was that always {name}?").format(name=name), text)
    if not (yield from station.ask(page, options)):
        text = _("Nothing was stored. Enrol again while {name} is the only one who walks by.")
        raise CuedIdError(text.format(name=name))


def _tell_outcome(station: Station, admitted: Admitted) -> Script[None]:
    done: Options = {(_("Done"), Icon.YES): None}
    if len(admitted.held) == len(admitted.sessions):
        yield from station.ask(held_page(admitted.person.name), done, seconds=CLOSING_S)
        return
    text = _("I can greet you when you walk by. Games are enrolled apart from walks.")
    title = _("I know your walk now, {name}!").format(name=admitted.person.name)
    page = Page(title, lookalike_advice() if admitted.lookalike else text, mood=Mood.GREETING)
    yield from offer_sharing(station, admitted.person, page, done, CLOSING_S, scoreboard=False)


def _bodies_in(source: RecordedWalkers, name: str, body: str | None) -> set[int]:
    """The tracking ids to store: one body of each file."""
    wanted = {key for key, origin in source.origins.items() if body in (None, origin.body)}
    for path in dict.fromkeys(origin.path for origin in source.origins.values()):
        bodies = {key: origin.body for key, origin in source.origins.items() if origin.path == path}
        if len(wanted & set(bodies)) != 1:
            listed = ", ".join(map(repr, bodies.values()))
            raise CuedIdError(f"{path} holds the bodies {listed}. Say which is {name} with --body.")
    return wanted


def _record(station: Station, name: str, wanted: set[int] | None) -> Script[list[Run]]:
    """All runs of the ``wanted`` tracking ids; or else lone runs, until they hold enough walking. Empty if given up."""
    loop, dialogue, ended = station.loop, station.dialogue, list[Run]()
    runs, gone_back = Runs(on_end=ended.append), list[bool]()

    def is_kept(run: Run) -> bool:
        is_theirs = run.tracking_id in wanted if wanted else run.alone and run.walked_s > 0
        return is_theirs and run.duration_s >= SHORTEST_PASS_S

    def progress() -> float:
        return sum(run.walked_s for run in (*ended, *runs.current.values()) if is_kept(run)) / WALKING_S

    def show(view: View) -> View:
        return show_crowd(view, station, runs, lambda run: "", _notice(runs, name, None if wanted else progress()))

    gives_up_s, so_far = loop.clock_s + PATIENCE_S, 0.0
    back = partial(gone_back.append, True)
    with following_everyone(station), station.presenter.showing(show), dialogue.going_back(back):
        while True:
            if loop.frame:
                runs.step(loop.frame)
            if progress() != so_far:
                so_far = progress()
                dialogue.stir()
            dialogue.check_idle()
            if station.source.exhausted or not (wanted or (so_far < 1 and loop.clock_s < gives_up_s)):
                break
            if gone_back and not (yield from station.ask_to_go_on()):
                return []
            gone_back.clear()
            yield
    runs.close()
    if not (kept := [run for run in ended if is_kept(run)]):
        raise CuedIdError(_("Nobody walked by alone for a second or more, so nothing was stored."))
    return kept


def _notice(runs: Runs, name: str, progress: float | None) -> Notice:
    if progress is None:
        return Notice(_("Recording {name}'s walk.").format(name=name))
    if any(run.walked_s and not run.alone for run in runs.current.values()):
        return Notice(_("Someone else came into view, so this pass is not kept. Walk out of view and come back."))
    text = _("{name}, please walk to and fro as you usually pass here: {percent}%")
    return Notice(text.format(name=name, percent=min(int(100 * progress), 100)), Guide.WALK)
