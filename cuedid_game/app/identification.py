"""Finding out who is playing, and deciding whether the session may be kept."""

from dataclasses import dataclass

from cuedid_game.app.consent import ask_consent
from cuedid_game.app.play import Play
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Page
from cuedid_game.game.directors import Identifying
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER, Verdict
from cuedid_game.skeleton import SourceKind

TITLE = "Working out who you are"
LOST = "I lost sight of the player, so this may be someone else."
AFRESH_S = 2.5


@dataclass
class Identified:
    """A finished identification. One that is ``for_study`` is kept whoever played; ``truth`` is who really did."""

    play: Play
    verdict: Verdict
    for_study: bool
    truth: str | None = None

    @property
    def overruled(self) -> bool:
        return self.verdict.person is not None and self.truth not in (None, self.verdict.person)


def identify(station: Station, consented: bool = False, truth: str | None = None) -> Script[Identified | None]:
    """Identify the player, starting afresh whenever they may have changed.

    None means that nobody is enrolled or, at a kiosk, that the player changed: the next one has not asked to play.
    ``consented`` and ``truth`` are the operator's word about whoever plays first: a study's consent, and their id.

    A real player's session stays in memory unless they consented to a study that keeps every session. It reaches the
    store once it is attributed to someone enrolled; at a kiosk, a verdict is not enough for that.
    """
    library, store, protocol = station.library, station.library.store, station.library.study.protocol
    while True:
        model = yield from station.wait(library.model(station.source.kind))
        if model is None:
            return None
        station.names = yield from station.do(store.people.names)
        for_study = station.source.kind == SourceKind.SIMULATED
        if protocol.keep_unattributed and not for_study:
            for_study = consented or (yield from ask_consent(station)) is not None

        director = Identifying(model, protocol.identification, protocol.seed)
        play = Play(station.header(Purpose.IDENTIFICATION), director, TITLE)
        if for_study:
            play.keep(library)
        if (yield from station.run(play)):
            break
        text = f"{LOST} The true identity that was given no longer applies." if truth and play.begun else LOST
        if play.begun:
            consented, truth = False, None
        else:
            play.discard()
        if station.unattended:
            return None
        yield from station.ask(Page("Starting afresh", text), seconds=AFRESH_S)

    identified = Identified(play, director.verdict, for_study)
    if identified.verdict.person and not station.unattended:
        play.keep(library)
    yield from station.do(play.saved)
    if truth:
        yield from vouch(station, identified, truth)
    return identified


def confirm(station: Station, identified: Identified, person_id: str) -> Script[None]:
    """Add the session to a person's gallery, on the player's own word."""
    identified.play.keep(station.library)
    yield from station.do(identified.play.saved)
    yield from station.do(station.library.store.sessions.confirm, identified.play.header.id, person_id)


def vouch(station: Station, identified: Identified, truth: str) -> Script[None]:
    """Record who really played: a person's id or `STRANGER`."""
    play, library, identified.truth = identified.play, station.library, truth
    if truth == STRANGER and not identified.for_study:
        yield from disown(station, identified)
        return
    play.keep(library)
    yield from station.do(play.saved)
    yield from station.do(library.store.sessions.set_truth, play.header.id, truth)


def disown(station: Station, identified: Identified) -> Script[None]:
    """The verdict was wrong. The session goes, unless a study keeps it or it is known to be an enrolled person's."""
    play = identified.play
    if identified.for_study or identified.truth not in (None, STRANGER):
        yield from station.do(station.library.store.sessions.unconfirm, play.header.id)
    else:
        play.discard()
        yield from station.do(play.saved)
