"""Asking for the operator's PIN, and choosing one.

Until there is a PIN, the pages that show people stay shut, and the first PIN can be typed only on a real keyboard:
whoever has that has the computer. Quitting and the like then need the mouse or the keys, which a passer-by lacks.
"""

import math
from dataclasses import replace

from cuedid_game.app.dialogue import way_back
from cuedid_game.app.loop import Script
from cuedid_game.app.pin import LEAST_DIGITS, MOST_DIGITS, Pin, clean_pin
from cuedid_game.app.station import Station
from cuedid_game.app.view import Icon, Mood, Page
from cuedid_game.errors import CuedIdError
from cuedid_game.texts import _, ngettext


def is_allowed(station: Station, question: Page | None = None) -> Script[bool]:
    """Whether the kiosk may be changed: with the PIN or, while there is none, by a yes to ``question``."""
    with station.dialogue.at_the_desk():
        if (yield from station.do(Pin(station.store).is_set)):
            return (yield from _ask_pin(station, question.title if question else _("Operator")))
        if question is None:
            return True
        yes = replace(station.dialogue.choice(_("Yes"), True, row="answers", icon=Icon.YES), by_hand=False)
        no = station.dialogue.choice(_("No"), False, row="answers", icon=Icon.BACK)
        return bool((yield from station.ask(replace(question, choices=(no, yes)))))


def unlock(station: Station) -> Script[bool]:
    """Whether the pages that show people may be opened: with the PIN, or by choosing the first."""
    if (yield from station.do(Pin(station.store).is_set)):
        return (yield from _ask_pin(station, _("Operator")))
    return (yield from set_pin(station, is_first=True))


def _ask_pin(station: Station, title: str) -> Script[bool]:
    pin, text = Pin(station.store), _("Enter the operator's PIN.")
    while not (barred_s := (yield from station.do(pin.barred_s))):
        digits = yield from station.ask(Page(title, text, secret=True), way_back(), name=True)
        if digits is None:
            return False
        if (yield from station.do(pin.check, digits)):
            return True
        text = _("That is not the PIN.")
    n = math.ceil(barred_s / 60)
    text = ngettext("Try again in {n} minute.", "Try again in {n} minutes.", n).format(n=n)
    yield from station.ask(Page(_("Too many wrong tries"), text, mood=Mood.TROUBLE), way_back())
    return False


def set_pin(station: Station, is_first: bool = False) -> Script[bool]:
    if is_first:
        text = _("These pages show everyone's data, so they need a PIN first. Choose {least} to {most} digits.")
    else:
        text = _("A PIN is {least} to {most} digits.")
    page = Page(_("New PIN"), text.format(least=LEAST_DIGITS, most=MOST_DIGITS), secret=True, by_mouse=not is_first)
    while (typed := (yield from station.ask(page, way_back(), name=True))) is not None:
        try:
            digits = clean_pin(typed)
            again = yield from station.ask(replace(page, title=_("The PIN once more"), text=""), way_back(), name=True)
            if again == typed:
                yield from station.do(Pin(station.store).set, digits)
                station.presenter.is_panel_locked = True
                return True
            page = replace(page, text=_("The two did not match. Choose a PIN.") if again else page.text)
        except CuedIdError as error:
            page = replace(page, text=str(error))
    return False
