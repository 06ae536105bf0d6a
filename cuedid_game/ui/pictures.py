"""Pictures that say it without words: the icons on buttons, and the moving guides beside instructions."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from io import BytesIO

import pygame
from pygame import FRect, Surface, Vector2
from pygame.typing import Point

from cuedid_game.app.view import Guide, Icon
from cuedid_game.game.arcade.waves import AsteroidKind
from cuedid_game.ui.asteroids import draw_kind
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.theme import AMBER, CYAN, GOLD, MINT, MIST, NAVY, ROSE, WHITE, Colour, ramp

GUIDE_SIZE = 190


def _circle(x: float, y: float, radius: float) -> str:
    return f"M{x - radius} {y}a{radius} {radius} 0 1 0 {2 * radius} 0a{radius} {radius} 0 1 0 {-2 * radius} 0"


_BUST = _circle(9, 7, 4) + "M2 21v-1a7 6 0 0 1 14 0v1"
_HEAD = _circle(12, 4, 2)
_LEGS = _HEAD + "M12 8v7M8 22l4-7 4 7"
# SVG paths, stroked on a grid of 24 by 24. Left and right are as in a mirror, like the player's figure.
_ICONS = {
    Icon.YES: "M3 13l6 6L21 6",
    Icon.NO: "M5 5l14 14M19 5L5 19",
    Icon.BACK: "M21 12H3M10 5l-7 7 7 7",
    Icon.NEXT: "M3 12h18M14 5l7 7-7 7",
    Icon.MORE: _circle(4, 12, 1.2) + _circle(12, 12, 1.2) + _circle(20, 12, 1.2),
    Icon.HELP: _circle(12, 12, 10) + "M9 9a3 3 0 1 1 4.5 2.6Q12 12.4 12 14M12 17.4v.2",
    Icon.PLAY: "M6 3l15 9-15 9z",
    Icon.PAUSE: "M6 4h3v16H6zM15 4h3v16h-3z",
    Icon.STOP: "M5 5h14v14H5z",
    Icon.REPLAY: "M3.5 15a9 9 0 1 0 .5-7M3 2.5v6h6",
    Icon.QUIT: "M12 2v10M6.5 6a9 9 0 1 0 11 0",
    Icon.PERSON: _circle(12, 7, 4) + "M4 21v-1a8 6 0 0 1 16 0v1",
    Icon.ENROL: _BUST + "M19 6v7M15.5 9.5h7",
    Icon.GUEST: "M2 11h20M6 11l2-8h8l2 8M10 18h4" + _circle(7, 18, 3) + _circle(17, 18, 3),
    Icon.GUARDIAN: _circle(7, 5, 3)
    + "M2 22v-6a5 5 0 0 1 10 0v6"
    + _circle(18.5, 12, 2)
    + "M15 22v-1a3.5 3.5 0 0 1 7 0v1",
    Icon.PARTY: _BUST + "M16 3.3a4 4 0 0 1 0 7.4M19 15q3.5 1.5 3.5 6",
    Icon.WALK: _circle(13, 4, 2) + "M12.5 8L11 14l4 3 1 5M11 14l-2 5-3 3M6 13l2-3 4.5-2 2.5 4 4 1",
    Icon.MODE: "M3 5h18M3 12h18M3 19h18M8 2.5v5M16 9.5v5M10 16.5v5",
    Icon.STANDING: _LEGS + "M7 14l5-5 5 5",
    Icon.SEATED: _circle(10, 4, 2) + "M10 8v7h7v7M10 9l6 2M5 9v13M5 18.5h8V22",
    Icon.UPPER_BODY: _circle(12, 7, 3) + "M12 12v8M4 9l3 5h10l3-5M3 21h18",
    Icon.BOTH_ARMS: _LEGS + "M3 5l4 4.5h10L21 5",
    Icon.LEFT_ARM: _LEGS + "M3 5l4 4.5h5",
    Icon.RIGHT_ARM: _LEGS + "M21 5l-4 4.5h-5",
    Icon.FAST: "M4 5l7 7-7 7M13 5l7 7-7 7",
    Icon.SLOW: _circle(9, 12, 6.5) + _circle(9, 12, 2) + "M2 19h14q4 0 4-5V9M20 9l-2-4M20 9l2-4",
    Icon.LANGUAGE: _circle(12, 12, 10) + "M2 12h20M12 2q-9 10 0 20M12 2q9 10 0 20",
    Icon.LOCK: "M4 11h16v11H4zM7.5 11V7a4.5 4.5 0 0 1 9 0v4M12 15.5v2",
    Icon.DATA: "M2 4h20v16H2zM15 10h4M15 14h4M5.5 16.5q3-3.5 6 0" + _circle(8.5, 10, 1.6),
    Icon.ERASE: "M3 6h18M9 6V2.5h6V6M5.5 6l1 16h11l1-16M10 11v6M14 11v6",
    Icon.FIND: _circle(10, 10, 7) + "M15 15l7 7",
    Icon.COUNTS: "M3 3v18h18M8 17v-5M13 17V6M18 17V9",
    Icon.VOLUME: "M2 9h4l6-5v16l-6-5H2zM16 9q2 3 0 6M19 5.5q5 6.5 0 13",
    Icon.CLOCK: _circle(12, 12, 10) + "M12 6v6l4 3",
    Icon.SENSOR: "M2 7h20v8H2zM12 15v4M7 19h10M6.5 11h.2M13 11h.2M17 11h.2",
    Icon.WEBCAM: _circle(12, 10, 8) + _circle(12, 10, 3) + "M12 18v4M7 22h10",
    Icon.MOUSE: "M5 9a7 7 0 0 1 14 0v6a7 7 0 0 1-14 0zM12 6v4",
    Icon.MIRROR: "M12 2v20M8 7l-6 10h6zM16 7l6 10h-6z",
}
_ICON_COLOURS = {Icon.YES: MINT, Icon.PLAY: MINT, Icon.NO: ROSE, Icon.STOP: ROSE, Icon.ERASE: ROSE, Icon.QUIT: ROSE}


def draw_icon(canvas: Canvas, icon: Icon, centre: Point, size: float, colour: Colour | None = None) -> None:
    canvas.place(_icon(icon, canvas.pixels(size), colour or _ICON_COLOURS.get(icon, CYAN)), center=centre)


def draw_guide(canvas: Canvas, guide: Guide, centre: Point, now_s: float, size: float = GUIDE_SIZE) -> None:
    zoom = size / GUIDE_SIZE
    zoomed = Canvas(canvas.surface, (canvas.rect.width / zoom, canvas.rect.height / zoom))
    _GUIDES[guide](zoomed, Vector2(centre) / zoom, now_s)


@lru_cache(maxsize=128)
def _icon(icon: Icon, size_px: int, colour: Colour) -> Surface:
    pen = f'fill="none" stroke="rgb{colour}" stroke-width="2.1" stroke-linecap="round" stroke-linejoin="round"'
    svg = f'<svg width="24" height="24" viewBox="0 0 24 24"><path d="{_ICONS[icon]}" {pen}/></svg>'
    return pygame.image.load_sized_svg(BytesIO(svg.encode()), (size_px, size_px))


def _person(
    canvas: Canvas,
    feet: Vector2,
    height: float,
    arms_deg: Sequence[float] = (12, 12),
    legs_deg: Sequence[float] = (3, 3),
) -> None:
    """The angles are outwards from hanging, of the limb on the left and of that on the right."""
    shoulders, hips = feet - (0, 0.7 * height), feet - (0, 0.42 * height)
    canvas.disc(feet - (0, 0.9 * height), 0.1 * height, CYAN)
    canvas.capsule(shoulders + Vector2(0, 0.03 * height), hips, 0.1 * height, 0.085 * height, CYAN)
    for side, arm_deg, leg_deg in zip((-1, 1), arms_deg, legs_deg, strict=True):
        arm = shoulders + Vector2(side * 0.11 * height, -0.02 * height)
        canvas.line([arm, arm + Vector2(0, 0.33 * height).rotate(-side * arm_deg)], CYAN, 0.07 * height)
        leg = hips + Vector2(side * 0.05 * height, 0)
        canvas.line([leg, leg + Vector2(0, 0.42 * height).rotate(-side * leg_deg)], CYAN, 0.085 * height)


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
    _person(canvas, spot, 140)
    for side in (-1, 1):
        tip = centre + Vector2(side * (56 + 7 * math.sin(3 * now_s)), 0)
        canvas.chevron(tip, Vector2(-side, 0), 26, GOLD)


def _step_back(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    _sensor(canvas, centre + Vector2(-58, -14), 58, WHITE)
    _person(canvas, centre + Vector2(10 + 42 * ramp(now_s % 2 / 1.4), 44), 124)
    canvas.line([centre + Vector2(-70, 72), centre + Vector2(70, 72)], GOLD, 7)
    canvas.chevron(centre + Vector2(74, 72), Vector2(1, 0), 21, GOLD)


def _rest_pose(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    _person(canvas, centre + Vector2(0, 76), 156, arms_deg=(80 - 70 * ramp(now_s % 2.4 / 1.4),) * 2)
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


def _rock(canvas: Canvas, hit_at: Vector2, now_s: float) -> float:
    """An asteroid that flies in and bursts. Gives how far the limb that meets it has swung, from 0 to 1."""
    phase = now_s % 2 / 2
    if phase < 0.5:
        centre = hit_at + Vector2(36, -26) * (1 - 2 * phase)
        canvas.polygon([centre + Vector2(15 + n % 3 * 2, 0).rotate(45 * n) for n in range(8)], AMBER)
    else:
        for spoke in (Vector2(1, 0).rotate(45 * n) for n in range(8)):
            canvas.line([hit_at + spoke * 26 * (phase - 0.3), hit_at + spoke * 30 * phase], GOLD, 4)
    return ramp((phase - 0.3) / 0.2)


def _strike(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    swing = _rock(canvas, centre + Vector2(42, -52), now_s)
    _person(canvas, centre + Vector2(-30, 80), 150, arms_deg=(12, 12 + 105 * swing))


def _kick(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    swing = _rock(canvas, centre + Vector2(46, 40), now_s)
    _person(canvas, centre + Vector2(-34, 80), 150, arms_deg=(30, 30), legs_deg=(3, 3 + 62 * swing))


def _mouse(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    swing = _rock(canvas, centre + Vector2(42, -46), now_s)
    draw_icon(canvas, Icon.MOUSE, centre + Vector2(-44, 40) + Vector2(44, -44) * swing, 84, WHITE)


def _choose(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    button, raised = centre + Vector2(46, -54), ramp(now_s % 3 / 0.7)
    canvas.card(FRect(0, 0, 88, 62).move_to(center=button), NAVY, MIST, 14)
    _person(canvas, centre + Vector2(-50, 80), 150, arms_deg=(12, 12 + 110 * raised))
    canvas.ring(button, 20, WHITE, 3)
    canvas.arc(button, 19, min(max(now_s % 3 - 0.7, 0.02) / 1.6, 1), GOLD, 8)


def _walk(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    stride = 24 * abs(math.sin(4 * now_s))
    _sensor(canvas, centre + Vector2(0, -74), 58, WHITE)
    _person(canvas, centre + Vector2(now_s % 3 * 40 - 60, 84), 124, (stride, stride), (stride, stride))


def _known(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    """A player who waves, and is ticked off."""
    _person(canvas, centre + Vector2(-22, 80), 150, arms_deg=(140 + 16 * math.sin(6 * now_s), 12))
    canvas.disc(centre + Vector2(50, -46), 32, MINT)
    canvas.tick(centre + Vector2(50, -46), 20, NAVY)


def _erase(canvas: Canvas, centre: Vector2, now_s: float) -> None:
    """A record that drops into a bin."""
    fallen = ramp(now_s % 2.6 - 1)
    draw_icon(canvas, Icon.DATA, centre + Vector2(0, -50 + 90 * fallen), 84 - 12 * round(5 * fallen), WHITE)
    draw_icon(canvas, Icon.ERASE, centre + Vector2(0, 42), 100)


def _asteroids(kind: AsteroidKind, canvas: Canvas, centre: Vector2, now_s: float) -> None:
    for x, radius in ((-50, 32), (50, 32)) if kind == AsteroidKind.TWIN else ((0, 48),):
        draw_kind(canvas, centre + Vector2(x, 0), radius, kind, now_s)


_GUIDES: dict[Guide, Callable[[Canvas, Vector2, float], None]] = {
    Guide.STAND_HERE: _stand_here,
    Guide.STEP_BACK: _step_back,
    Guide.REST_POSE: _rest_pose,
    Guide.PAUSED: _paused,
    Guide.NO_SIGNAL: _no_signal,
    Guide.BREAK: _break,
    Guide.STRIKE: _strike,
    Guide.KICK: _kick,
    Guide.MOUSE: _mouse,
    Guide.CHOOSE: _choose,
    Guide.WALK: _walk,
    Guide.KNOWN: _known,
    Guide.ERASE: _erase,
    Guide.ICE: partial(_asteroids, AsteroidKind.ICE),
    Guide.TWINS: partial(_asteroids, AsteroidKind.TWIN),
    Guide.MINE: partial(_asteroids, AsteroidKind.MINE),
    Guide.HEART: partial(_asteroids, AsteroidKind.HEART),
}
