"""Choosing the source. It is remembered, and never changed without the user's word."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuedid_game.app.loop import Script
from cuedid_game.app.recordings import open_file
from cuedid_game.app.station import Station
from cuedid_game.app.view import Mood, Page
from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Track
from cuedid_game.sources.recorded import FileBodies, RecordedSource, RecordedWalkers
from cuedid_game.sources.registry import Spec
from cuedid_game.sources.source import Source, SourceError
from cuedid_game.storage.session_file import is_session_file, read_session

SETTING = "source"
USUAL = "kinect"
DEMO = "demo"
OFFERS = {"Mouse": "pointer", "Webcam": "webcam", "Kinect": "kinect"}
QUESTION = "How would you like to play?"
FEWEST_FRAMES = 15  # A body seen in fewer is a slip of the tracker.


def open_source(spec: str, walkers: bool = False, rounds: int | None = 1) -> Source:
    """Open the source that a ``--source`` text names.

    With ``walkers``, ``sim:1,2,3`` are people who walk by ``rounds`` times, and a file may hold a crowd.
    """
    return Spec.parse(spec).open(walkers, rounds, (lambda path: open_walks([path])) if walkers else _play_file)


def open_walks(paths: Sequence[Path]) -> RecordedWalkers:
    """Several files as one source, with all their bodies."""
    return RecordedWalkers([_read_bodies(path.expanduser()) for path in paths])


def _play_file(path: Path) -> Source:
    session = open_file(path).session
    return RecordedSource(session.track, session.header.source, session.header.camera)


def _read_bodies(path: Path) -> FileBodies:
    if is_session_file(path):
        session = read_session(path).session
        if not len(session.track):
            raise CuedIdError(f"{path} holds no frames. Give a recording of someone walking.")
        return FileBodies(path, session.header.source, [("", session.track)], session.header.camera)

    from cuedid_game.storage.tables.reader import read_recording
    from cuedid_game.storage.tables.sessions import choose_kind

    recording = read_recording(path)
    takes = [take for take in recording.takes if take.clip.states.any(axis=1).sum() >= FEWEST_FRAMES]
    if not takes:
        raise CuedIdError(f"{path} shows no body for {FEWEST_FRAMES} frames or more. Give a recording of a walk.")
    return FileBodies(path, choose_kind(recording), [(take.body, Track.from_clip(take.clip)) for take in takes])


@dataclass
class Connector:
    """Opens sources with ``opener``. With a ``demo`` script, that is on offer too."""

    opener: Callable[[str], Source] = open_source
    demo: Callable[[Station], Script] | None = None
    spec: str | None = None

    def connect(self, station: Station, spec: str | None = None) -> Script[None]:
        """Open the source named, else the one remembered, else a Kinect. In a window, offer others if that fails."""
        store = station.store
        remembered = yield from station.do(store.setting, SETTING)
        # Having no Kinect is no trouble to someone who never asked for one.
        mood = Mood.TROUBLE if spec or remembered else Mood.ATTRACT
        spec = spec or self.spec or remembered or USUAL
        while other := (yield from self._try(station, spec, mood)):
            station.loop.use(None)
            if other == DEMO and self.demo:
                yield from self.demo(station)
            else:
                spec, mood = other, Mood.TROUBLE
        self.spec = spec
        if spec != (remembered or USUAL) and station.source.live and not station.headless:
            yield from station.do(store.set_setting, SETTING, spec)

    def _try(self, station: Station, spec: str, mood: Mood) -> Script[str | None]:
        """Open a source and wait for it to deliver. Gives whatever else was chosen in the meantime."""
        try:
            station.loop.use(None)
            station.loop.use(self.opener(spec))
            return (yield from self._await_signal(station, mood))
        except SourceError as error:
            if station.headless or spec.partition(":")[0] not in OFFERS.values():
                raise
            station.loop.use(None)
            return (yield from self._offer(station, Page(QUESTION, str(error), mood=mood))) or spec

    def _await_signal(self, station: Station, mood: Mood) -> Script[str | None]:
        source = station.source
        while not station.loop.has_signal:
            trouble = source.trouble
            if source.exhausted:
                raise SourceError("The recording ended before its first frame.")
            if trouble and not trouble.starting and station.headless:
                raise SourceError(trouble.text)
            if trouble is None or station.headless:
                yield
                continue
            page = Page("Starting…", trouble.text) if trouble.starting else Page(QUESTION, trouble.text, mood=mood)
            if other := (yield from self._offer(station, page, lambda: source.trouble != trouble)):  # noqa: B023
                return other
        return None

    def _offer(self, station: Station, page: Page, until: Callable[[], bool] | None = None) -> Script[str | None]:
        offers = ({"Watch the demo": DEMO} if self.demo else {}) | OFFERS
        return (yield from station.ask(page, offers, seconds=math.inf, until=until, can_leave=False))
