"""Asking for consent, in the protocol's own words."""

from datetime import UTC, datetime

from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Page
from cuedid_game.storage.people import Consent


def consent_now(wording: str, guardian: bool = False) -> Consent:
    return Consent(wording, datetime.now(UTC), guardian)


def ask_consent(station: Station, wording: str | None = None) -> Script[Consent | None]:
    wording = wording or station.library.study.protocol.consent
    options = {"I agree": "self", "I agree, as their guardian": "guardian", "No, thanks": None}
    answer = yield from station.ask(Page("May I record you?", wording), options)
    return consent_now(wording, answer == "guardian") if answer else None
