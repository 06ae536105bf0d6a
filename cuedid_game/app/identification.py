"""Finding out who is playing, and deciding whether the session may be kept."""

from dataclasses import dataclass

from cuedid_game.app.consent import ask_consent
from cuedid_game.app.play import Play
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Page
from cuedid_game.game.directors import Identifying
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.skeleton import SourceKind

TITLE = "Working out who you are"
AFRESH = Page("Starting afresh", "I lost sight of the player, so this may be someone else.")
AFRESH_S = 2.5


@dataclass(frozen=True)
class Identified:
    """A finished identification. One that is ``for_study`` is kept whoever played."""

    play: Play
    verdict: Verdict
    for_study: bool


def identify(station: Station, consented: bool = False, truth: str | None = None) -> Script[Identified | None]:
    """Identify the player, starting afresh whenever they may have changed. None means that nobody is enrolled.

    ``consented`` and ``truth`` are the operator's word about whoever plays first: a study's consent, and their id.
    A real player's session stays in memory, and reaches the store only once it is attributed to someone enrolled,
    unless they consented to a study that keeps every session.
    """
    library, store, protocol = station.library, station.library.store, station.library.study.protocol
    while True:
        model = yield from station.wait(library.model(station.source.kind))
        if model is None:
            return None
        station.names = yield from station.do(store.names)
        for_study = station.source.kind == SourceKind.SIMULATED
        if protocol.keep_unattributed and not for_study:
            for_study = consented or (yield from ask_consent(station)) is not None

        director = Identifying(model, protocol.identification, protocol.seed)
        play = Play(station.header(Purpose.IDENTIFICATION), director, TITLE)
        if for_study:
            play.keep(library)
        if (yield from station.run(play)):
            break
        consented, truth = False, None
        yield from station.ask(AFRESH, seconds=AFRESH_S)

    identified = Identified(play, director.verdict, for_study)
    if identified.verdict.person and not play.kept:
        play.keep(library)
    yield from station.do(play.saved)
    if truth:
        yield from vouch(station, identified, truth)
    return identified


def vouch(station: Station, identified: Identified, truth: str) -> Script[None]:
    """Record who really played: a person's id or `STRANGER`."""
    play, library = identified.play, station.library
    if truth not in station.names and not identified.for_study:
        yield from disown(station, identified)
        return
    if not play.kept:
        play.keep(library)
        yield from station.do(play.saved)
    yield from station.do(library.store.set_truth, play.header.id, truth)


def disown(station: Station, identified: Identified) -> Script[None]:
    """The verdict was wrong, so the session belongs to nobody who consented, unless a study keeps it."""
    play, store = identified.play, station.library.store
    if identified.for_study:
        yield from station.do(store.unconfirm, play.header.id)
    elif play.kept:
        play.discard()
        yield from station.do(play.saved)
