"""Notices, and the pictures that say the same without words."""

import math
from collections.abc import Callable

from pygame import FRect, Vector2

from cuedid_game.app.view import Guide, Notice
from cuedid_game.ui import hud
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.theme import AMBER, CYAN, GOLD, NAVY, ROSE, SLATE, WHITE, Colour, ramp

_PICTURE = 190
_PADDING = 34


def draw_notice(canvas: Canvas, notice: Notice, with_hud: bool, shown: float, now_s: float) -> None:
    """Draw a notice above the player's head. It slides down from the top as ``shown`` rises to 1.

    It goes between the corners of the HUD, or under them on a tall screen, or else in their place.
    """
    screen, picture = canvas.rect, _PICTURE if notice.guide else 0
    width, top, least = min(screen.width - 64, 1300), 24.0, (0.0, 0.0)
    between = screen.width - 2 * hud.corner_width(screen) - 120
    if with_hud and between >= 510 + picture:
        width = min(width, between)
    elif with_hud and screen.height > 1.3 * screen.width:
        top = hud.HEIGHT + 40
    elif with_hud:
        least = (screen.width - 48, hud.HEIGHT)
    words = canvas.typeset(notice.text, 58, WHITE, (width - picture - 2 * _PADDING, 200), True, centred=not picture)
    size = (words.width / canvas.scale + picture + 2 * _PADDING, max(words.height / canvas.scale, picture) + 30)
    outer = FRect(0, 0, *map(max, size, least))
    outer.midtop = (screen.centerx, top - (1 - shown) * (top + outer.height))
    card = FRect((0, 0), size).move_to(center=outer.center)
    canvas.card(outer, NAVY, SLATE, 32, opacity=1.0)
    canvas.place(words, midright=(card.right - _PADDING, card.centery))
    if notice.guide:
        _PICTURES[notice.guide](canvas, Vector2(card.x + 18 + picture / 2, card.centery), now_s)


def _person(canvas: Canvas, feet: Vector2, height: float, colour: Colour, arms_deg: float = 12) -> None:
    shoulders, hips = feet - (0, 0.7 * height), feet - (0, 0.42 * height)
    canvas.disc(feet - (0, 0.9 * height), 0.1 * height, colour)
    canvas.capsule(shoulders + Vector2(0, 0.03 * height), hips, 0.1 * height, 0.085 * height, colour)
    for side in (-1, 1):
        arm = shoulders + Vector2(side * 0.11 * height, -0.02 * height)
        canvas.line([arm, arm + Vector2(0, 0.33 * height).rotate(-side * arms_deg)], colour, 0.07 * height)
        leg = Vector2(side * 0.05 * height, 0)
        canvas.line([hips + leg, feet + leg * 1.5], colour, 0.085 * height)


def _sensor(canvas: Canvas, centre: Vector2, width: float, colour: Colour) -> None:
    half = Vector2(width * 0.36, 0)
    canvas.line([centre - half, centre + half], colour, width * 0.28)
    canvas.line([centre, centre + Vector2(0, width * 0.26)], colour, width * 0.1)
    canvas.line([centre + half * side * 0.5 + (0, width * 0.26) for side in (-1, 1)], colour, width * 0.07)
    for side, radius in ((-0.8, 0.075), (0, 0.04), (0.4, 0.04)):
        canvas.disc(centre + half * side, width * radius, NAVY)


def _stand_here(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    spot = centre + Vector2(0, 66)
    canvas.line(
        [spot + Vector2(46 * math.cos(a / 24 * math.tau), 14 * math.sin(a / 24 * math.tau)) for a in range(25)], GOLD, 5
    )
    _person(canvas, spot, 140, CYAN)
    for side in (-1, 1):
        tip = centre + Vector2(side * (56 + 7 * math.sin(3 * now_s)), 0)
        canvas.chevron(tip, Vector2(-side, 0), 26, GOLD)


def _step_back(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    _sensor(canvas, centre + Vector2(-58, -14), 58, WHITE)
    _person(canvas, centre + Vector2(10 + 42 * ramp(now_s % 2 / 1.4), 44), 124, CYAN)
    canvas.line([centre + Vector2(-70, 72), centre + Vector2(70, 72)], GOLD, 7)
    canvas.chevron(centre + Vector2(74, 72), Vector2(1, 0), 21, GOLD)


def _rest_pose(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    _person(canvas, centre + Vector2(0, 76), 156, CYAN, arms_deg=80 - 70 * ramp(now_s % 2.4 / 1.4))
    for side in (-1, 1):
        canvas.chevron(centre + Vector2(side * 62, 52), Vector2(0, 1), 22, GOLD)


def _paused(canvas: Canvas, centre: Vector2, _now_s: float) -> None:
    canvas.ring(centre, 74, CYAN, 8)
    for side in (-1, 1):
        canvas.line([centre + Vector2(side * 19, -26), centre + Vector2(side * 19, 26)], WHITE, 20)


def _no_signal(canvas: Canvas, centre: Vector2, _now_s: float) -> None:
    _sensor(canvas, centre + Vector2(0, 26), 150, WHITE)
    canvas.cross(centre + Vector2(0, -46), 30, ROSE)


def _break(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    """A steaming cup."""
    canvas.ring(centre + Vector2(44, 24), 27, CYAN, 9)
    canvas.polygon([centre + Vector2(corner) for corner in ((-56, -10), (40, -10), (28, 62), (-44, 62))], CYAN)
    canvas.line([centre + Vector2(-66, 74), centre + Vector2(50, 74)], WHITE, 8)
    for x in (-32, -8, 16):
        canvas.line([centre + Vector2(x + 5 * math.sin(y / 8 + 2 * now_s), y) for y in range(-76, -22, 6)], AMBER, 6)


_PICTURES: dict[Guide, Callable[[Canvas, Vector2, float], None]] = {
    Guide.STAND_HERE: _stand_here,
    Guide.STEP_BACK: _step_back,
    Guide.REST_POSE: _rest_pose,
    Guide.PAUSED: _paused,
    Guide.NO_SIGNAL: _no_signal,
    Guide.BREAK: _break,
}
