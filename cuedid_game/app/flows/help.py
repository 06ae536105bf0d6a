"""How to play, in pictures."""

from cuedid_game.app.loop import Script
from cuedid_game.app.station import Station
from cuedid_game.app.view import Guide, Icon, Notice, Page
from cuedid_game.game.protocol import Posture
from cuedid_game.skeleton import SourceKind
from cuedid_game.texts import _


def show_help(station: Station) -> Script[None]:
    pages, index = [_playing(station), _asteroids(), _being_known(station)], 0
    while 0 <= index < len(pages):
        onward = (_("Next"), Icon.NEXT) if index + 1 < len(pages) else (_("Done"), Icon.YES)
        step = yield from station.ask(pages[index], {(_("Back"), Icon.BACK): -1, onward: 1})
        if step is None:
            return
        index += step


def _playing(station: Station) -> Page:
    if station.source.kind == SourceKind.POINTER:
        steps = [
            Notice(_("Move the mouse to hit the asteroids"), Guide.MOUSE),
            Notice(_("Bring the mouse back to the figure"), Guide.REST_POSE),
            Notice(_("Esc or P pauses the game"), Guide.PAUSED),
        ]
    else:
        steps = [
            Notice(_("Start with your hands down"), Guide.REST_POSE),
            Notice(_("Hit the asteroids with a hand"), Guide.STRIKE),
            *([Notice(_("Kick the low ones"), Guide.KICK)] if station.mode.posture == Posture.STANDING else []),
            Notice(_("To pause, step aside or press Esc"), Guide.PAUSED),
        ]
    return Page(_("How to play"), steps=tuple(steps))


def _asteroids() -> Page:
    steps = (
        Notice(_("Ice splits: catch both pieces"), Guide.ICE),
        Notice(_("Twins: both hands at once"), Guide.TWINS),
        Notice(_("Lean away from the mines"), Guide.MINE),
        Notice(_("A heart mends your shield"), Guide.HEART),
    )
    return Page(_("Asteroids"), steps=steps)


def _being_known(station: Station) -> Page:
    is_mouse = station.source.kind == SourceKind.POINTER
    known = _("With a mouse, I can only guess who you are") if is_mouse else _("Next time, just play: I'll know you")
    steps = (
        Notice(_("Enrol once, so that I learn how you move"), Guide.STRIKE),
        Notice(known, Guide.KNOWN),
        Notice(_("Choose My data to see or erase what is kept"), Guide.ERASE),
    )
    return Page(_("Being recognised"), steps=steps)
