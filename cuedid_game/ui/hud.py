"""The score, the streak and the progress, and the name of the source."""

from pygame import FRect

from cuedid_game.app.view import Hud
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.theme import AMBER, BLUE, CYAN, GOLD, MIST, NAVY, SLATE, WHITE, ramp

HEIGHT = 240
_MARGIN = 48
_MOST_PIPS = 20
_COUNTING_S = 0.5


def corner_width(screen: FRect) -> float:
    return min(450.0, screen.width * (0.25 if screen.width > screen.height else 0.42))


def draw_hud(canvas: Canvas, hud: Hud, since_trial_s: float) -> None:
    """The score counts up to its value in the moment after a trial."""
    score = hud.score - round(hud.gained * (1 - ramp(since_trial_s / _COUNTING_S)))
    width = corner_width(canvas.rect)
    title = canvas.place(canvas.typeset(hud.title, 48, WHITE, (width, 126), True, centred=False), topleft=(_MARGIN, 30))
    if hud.total:
        _draw_progress(canvas, hud, FRect(_MARGIN, title.bottom + 12, width - 30, 20))
        canvas.text(f"{hud.done} of {hud.total}", 42, MIST, topleft=(_MARGIN, title.bottom + 42))

    right = canvas.rect.right - _MARGIN
    line = canvas.text(f"{score:,}", 104, GOLD, width=width, bold=True, topright=(right, 8))
    if hud.best:
        is_beaten = hud.score > hud.best
        words, colour = ("New best!", GOLD) if is_beaten else (f"Best {hud.best:,}", MIST)
        line = canvas.text(words, 42, colour, bold=is_beaten, topright=(right, line.bottom - 22)).move(0, 16)
    if hud.streak >= 2:
        words = f"{hud.streak} in a row"
        canvas.text(words, 48, AMBER, bold=True, topright=(right, line.bottom - 22))


def draw_banner(canvas: Canvas, banner: str, at_top: bool) -> None:
    if banner:
        words = canvas.typeset(banner, 28, WHITE, (canvas.rect.width * 0.3, 76))
        size = (words.width / canvas.scale + 40, words.height / canvas.scale + 10)
        tag = FRect((24, 24 if at_top else canvas.rect.bottom - 24 - size[1]), size)
        canvas.card(tag, NAVY, SLATE, 24)
        canvas.place(words, center=tag.center)


def _draw_progress(canvas: Canvas, hud: Hud, bar: FRect) -> None:
    """A pip for each cue, filled once it is settled; a bar where there are too many."""
    if hud.total > _MOST_PIPS:
        canvas.line([bar.midleft, bar.midright], SLATE, 6)
        canvas.line([bar.midleft, (bar.x + bar.width * min(hud.done / hud.total, 1), bar.centery)], CYAN, bar.height)
        return
    pitch = min(bar.width / hud.total, 50)
    for index in range(hud.total):
        centre = (bar.x + (index + 0.4) * pitch, bar.centery)
        if index < hud.done:
            canvas.glow(centre, pitch, BLUE)
            canvas.disc(centre, pitch * 0.36, CYAN)
        else:
            canvas.ring(centre, pitch * 0.36, MIST if index == hud.done else SLATE, 3)
