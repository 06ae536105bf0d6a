"""Opening the source that is named, or helping the user to one that works. Their choice is remembered."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from cuedid_game.app.feed import SOURCE_NAMES, trouble_text
from cuedid_game.app.flows.framing import Framing, camera_choices
from cuedid_game.app.loop import Script
from cuedid_game.app.station import Station
from cuedid_game.app.view import Icon, Mood, Page
from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import SourceKind, Track
from cuedid_game.sources import registry
from cuedid_game.sources.recorded import FileBodies, RecordedSource, RecordedWalkers
from cuedid_game.sources.registry import Spec
from cuedid_game.sources.source import Adapter, Source, SourceError
from cuedid_game.sources.webcam.source import WEBCAM, WebcamSource
from cuedid_game.storage.session_file import is_session_file, read_session
from cuedid_game.storage.tables.options import ReadOptions
from cuedid_game.texts import N_, _

SETTING = "source"
USUAL = "kinect"
DEMO = "demo"
QUESTION = N_("How would you like to play?")
FEWEST_FRAMES = 15  # A body seen in fewer is a slip of the tracker.
LOOK_AGAIN_S = 2.0  # for a camera that has been plugged in

_ICONS = {SourceKind.POINTER: Icon.MOUSE, SourceKind.WEBCAM: Icon.WEBCAM}


def open_source(spec: str, walkers: bool = False, rounds: int | None = 1, reading: ReadOptions | None = None) -> Source:
    """Open the source that a ``--source`` text names.

    With ``walkers``, ``sim:1,2,3`` are people who walk by ``rounds`` times. ``reading`` is for a table.
    """
    return Spec.parse(spec).open(walkers, rounds, partial(_play_file, walkers=walkers, reading=reading))


def open_walks(paths: Sequence[Path], reading: ReadOptions | None = None) -> RecordedWalkers:
    """Several files as one source, with all their bodies."""
    return RecordedWalkers([_read_bodies(path.expanduser(), reading) for path in paths])


def _play_file(path: Path, walkers: bool, reading: ReadOptions | None) -> Source:
    """A session keeps its own tracking ids. Among a table's bodies, the lock finds the player as it would in a room."""
    if walkers or not is_session_file(path):
        return open_walks([path], reading)
    session = read_session(path).session
    return RecordedSource(session.track, session.header.source, session.header.camera)


def _read_bodies(path: Path, reading: ReadOptions | None) -> FileBodies:
    if is_session_file(path):
        session = read_session(path).session
        if not len(session.track):
            raise CuedIdError(f"{path} holds no frames. Give another recording.")
        return FileBodies(path, session.header.source, [("", session.track)], session.header.camera)

    from cuedid_game.storage.tables.reader import read_recording
    from cuedid_game.storage.tables.sessions import choose_kind

    recording = read_recording(path, reading)
    takes = [take for take in recording.takes if take.clip.states.any(axis=1).sum() >= FEWEST_FRAMES]
    if not takes:
        raise CuedIdError(f"{path} shows no body for {FEWEST_FRAMES} frames or more. Give a longer recording.")
    return FileBodies(path, choose_kind(recording), [(take.body, Track.from_clip(take.clip)) for take in takes])


@dataclass
class Connector:
    """Opens sources with ``opener``, and offers those that ``offers`` lists. With a ``demo``, that is on offer too.

    ``spec`` is the text of the source in use. With ``walkers``, only what can see someone walk is offered. ``guard``
    must agree before a source that was asked for, and is in trouble, is given up for another.
    """

    opener: Callable[[str], Source] = open_source
    demo: Callable[[Station], Script] | None = None
    walkers: bool = False
    offers: Callable[[bool], list[Adapter]] = registry.offers
    guard: Callable[[Station], Script[bool]] | None = None
    spec: str | None = None

    def connect(self, station: Station, spec: str | None = None) -> Script[None]:
        """Open the source named, else the last one, else a Kinect. In a window, offer others if that fails."""
        remembered = yield from station.do(station.store.setting, SETTING)
        spec = spec or self.spec or remembered
        yield from self._connect(station, spec, remembered, is_new=spec not in (self.spec, remembered))

    def choose(self, station: Station) -> Script[None]:
        """Let the user change to another source, or frame the webcam again."""
        if spec := (yield from self._offer(station, Page(_(QUESTION)), can_leave=True)):
            remembered = yield from station.do(station.store.setting, SETTING)
            same = next((old for old in (self.spec, remembered) if old and _is_camera(old) and _is_camera(spec)), None)
            yield from self._connect(station, same or spec, remembered, is_new=True)

    def _connect(self, station: Station, spec: str | None, remembered: str | None, is_new: bool) -> Script[None]:
        while other := (yield from self._try(station, spec, is_new)):
            station.loop.use(None)
            if other == DEMO and self.demo:
                yield from self.demo(station)
            elif is_new or not (spec and self.guard) or (yield from self.guard(station)):
                spec, is_new = other, True
        if self.spec != (remembered or USUAL) and station.source.live and not station.headless:
            yield from station.do(station.store.set_setting, SETTING, str(self.spec))

    def _try(self, station: Station, asked: str | None, is_new: bool) -> Script[str | None]:
        """Open a source, wait for it to deliver and frame a webcam. Gives whatever else was chosen in the meantime."""
        # Having no Kinect is no trouble to someone who never asked for one.
        spec, mood = asked or USUAL, Mood.TROUBLE if asked else Mood.ATTRACT
        try:
            station.loop.use(None)
            station.loop.use(self.opener(spec))
            self.spec = spec
            if other := (yield from self._await_signal(station, spec, mood)):
                return other
            return (yield from self._frame(station, spec, is_new))
        except SourceError as error:
            if station.headless or not Spec.parse(spec).adapter.offered or _is_video(spec):
                raise
            station.loop.use(None)
            page = Page(_(QUESTION), _(str(error)) if asked else "", mood=mood)
            return (yield from self._offer(station, page))

    def _await_signal(self, station: Station, spec: str, mood: Mood) -> Script[str | None]:
        source = station.source
        while not station.loop.has_signal:
            trouble, cameras = source.trouble, _cameras(source)
            if source.exhausted:
                raise SourceError("The recording ended before its first frame.")
            if trouble and not trouble.starting and station.headless:
                raise SourceError(str(trouble))
            if trouble is None or (station.headless and not source.live):
                yield
                continue
            choices = camera_choices(station, Spec.parse(spec), cameras) if cameras and not station.headless else ()
            page = Page(_(QUESTION), trouble_text(trouble), choices, mood)
            page = replace(page, title=_("Starting…"), mood=Mood.PLAIN) if trouble.starting else page

            def has_changed(before: tuple = (trouble, cameras)) -> bool:
                return (source.trouble, _cameras(source)) != before

            starting = source.kind if trouble.starting else None
            if station.headless:
                yield from station.ask(page, seconds=math.inf, until=has_changed, can_leave=False)
            elif other := (yield from self._offer(station, page, has_changed, starting=starting)):
                return other
        return None

    def _frame(self, station: Station, spec: str, is_new: bool) -> Script[str | None]:
        if station.headless or not isinstance(station.source, WebcamSource):
            return None
        framing = Framing(station, station.source, Spec.parse(spec))
        answer = True if self.guard and not is_new else (yield from framing.ask(briefly=not is_new))
        while answer is None:
            if other := (yield from self._offer(station, Page(_(QUESTION)), can_leave=True)):
                return str(framing.spec) if _is_camera(other) else other
            answer = yield from framing.ask()
        self.spec = str(framing.spec)
        return answer if isinstance(answer, str) else None

    def _offer(
        self,
        station: Station,
        page: Page,
        until: Callable[[], bool] = lambda: False,
        can_leave: bool = False,
        starting: SourceKind | None = None,
    ) -> Script[str | None]:
        """Ask for any source but one that is ``starting``. A page with no text says what a missing webcam needs."""
        offered, looked_s = self.offers(self.walkers), station.loop.clock_s

        def is_outdated() -> bool:
            nonlocal looked_s
            if station.loop.clock_s < looked_s + LOOK_AGAIN_S:
                return False
            looked_s = station.loop.clock_s
            return self.offers(self.walkers) != offered

        while True:
            options: dict[tuple[str, Icon], str | None] = {}
            if self.demo and not can_leave:
                options[_("Watch the demo"), Icon.REPLAY] = DEMO
            for adapter in offered:
                if adapter.kind is None or adapter.kind == starting:
                    continue
                options[_(SOURCE_NAMES[adapter.kind]), _ICONS.get(adapter.kind, Icon.SENSOR)] = adapter.name
            if can_leave:
                options[_("Back"), Icon.BACK] = None
            text = page.text or ("" if WEBCAM in offered else _(WEBCAM.obstacle() or ""))
            answer = yield from station.ask(
                replace(page, text=text),
                options,
                seconds=None if can_leave else math.inf,
                until=lambda: until() or is_outdated(),
                can_leave=can_leave,
            )
            before, offered = offered, self.offers(self.walkers)
            if answer or until() or (can_leave and offered == before):
                return answer


def _cameras(source: Source) -> dict[int, str]:
    return source.cameras if isinstance(source, WebcamSource) else {}


def _is_camera(spec: str) -> bool:
    return Spec.parse(spec).adapter is WEBCAM and not _is_video(spec)


def _is_video(spec: str) -> bool:
    parsed = Spec.parse(spec)
    return parsed.adapter is WEBCAM and not (parsed.detail or "0").isdecimal()
