"""Scripts that do one thing and end, for ``cuedid enroll`` and ``cuedid identify``."""

from cuedid_game.app.connecting import Connector
from cuedid_game.app.consent import consent_now
from cuedid_game.app.enrolment import Enrolled, Joining, enrol, enrolled_page
from cuedid_game.app.greeting import greet
from cuedid_game.app.identification import Identified, identify
from cuedid_game.app.library import nobody_enrolled
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Page
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import SourceKind

TOLD = Page("Who's playing?", "This game works out who you are from how you move.")
TOLD_S = 3.0
CLOSING_S = 6.0


def enrol_once(
    connector: Connector,
    spec: str | None,
    name: str,
    consented: bool,
    guardian: bool,
    joining: Joining | None,
    station: Station,
) -> Script[Enrolled]:
    yield from connector.connect(station, spec)
    consent = consent_now(station.library.study.protocol.consent, guardian) if consented else None
    enrolled = station.result = yield from enrol(station, name, consent, joining)
    if enrolled is None:
        hint = "" if consented else " If consent was given beforehand, add --consent."
        raise CuedIdError(f"The enrolment did not begin, so nothing was recorded.{hint}")
    if not station.headless:
        yield from station.ask(enrolled_page(enrolled), {"Done": None}, seconds=CLOSING_S)
    return enrolled


def identify_once(
    connector: Connector, spec: str | None, consented: bool, truth: str | None, station: Station
) -> Script[tuple[Identified, dict[str, str]]]:
    """Gives the identification and people's names. ``truth`` is a name, an id or `STRANGER`."""
    if truth and truth != STRANGER:
        truth = (yield from station.do(station.library.store.people.get, truth)).id
    yield from connector.connect(station, spec)
    kind = station.source.kind
    if not (yield from station.do(station.library.store.galleries.has_responses, kind)):
        raise nobody_enrolled(kind)
    station.library.model(kind)
    if kind != SourceKind.SIMULATED and station.source.live:
        yield from station.ask(TOLD, seconds=TOLD_S)
    identified = yield from identify(station, consented, truth)
    if identified is None:
        raise nobody_enrolled(kind)
    station.result = identified, station.names
    if not station.headless:
        yield from greet(station, identified)
    return station.result
