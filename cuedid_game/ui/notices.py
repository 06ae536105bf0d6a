"""Words that leave the stage visible: a notice above it, and the labels over people's heads."""

from collections.abc import Sequence

import numpy as np
from pygame import FRect, Vector2

from cuedid_game.app.view import Figure, Notice
from cuedid_game.ui import hud
from cuedid_game.ui.body import apparent_height
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.pictures import GUIDE_SIZE, draw_guide
from cuedid_game.ui.stage import Viewport
from cuedid_game.ui.theme import CYAN, NAVY, SLATE, WHITE

_PADDING = 34
_LABEL_HEIGHT = 76
_LABEL_GAP = 10
_UNDER_NOTICE = GUIDE_SIZE + 64  # Labels stay below any notice.


def draw_notice(canvas: Canvas, notice: Notice, with_hud: bool, shown: float, now_s: float) -> None:
    """Draw a notice above the player's head. It slides down from the top as ``shown`` rises to 1.

    It goes between the corners of the HUD, or under them on a tall screen, or else in their place.
    """
    screen, picture = canvas.rect, GUIDE_SIZE if notice.guide else 0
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
        draw_guide(canvas, notice.guide, (card.x + 18 + picture / 2, card.centery), now_s)


def draw_labels(canvas: Canvas, viewport: Viewport, figures: Sequence[Figure]) -> None:
    """Label the figures that have a label. One that had to make way is tied to its figure by a line."""
    seen = [figure for figure in figures if figure.label and np.isfinite(figure.points).any()]
    words = [canvas.typeset(figure.label, 46, WHITE, (480, 64), bold=True) for figure in seen]
    crowns = [_crown(viewport.to_canvas(figure.points)) for figure in seen]
    wishes = [
        FRect(0, 0, picture.width / canvas.scale + 48, _LABEL_HEIGHT).move_to(midbottom=crown)
        for picture, crown in zip(words, crowns, strict=True)
    ]
    tags = keep_apart(wishes, FRect(0, _UNDER_NOTICE, canvas.rect.width, canvas.rect.height - _UNDER_NOTICE))
    for tag, crown in zip(tags, crowns, strict=True):
        canvas.line([tag.center, FRect(crown, (0, 0)).clamp(canvas.rect).topleft], CYAN, 3)
    for tag, picture in zip(tags, words, strict=True):
        canvas.card(tag, NAVY, CYAN, _LABEL_HEIGHT / 2, opacity=1.0)
        canvas.place(picture, center=tag.center)


def keep_apart(wishes: Sequence[FRect], area: FRect) -> list[FRect]:
    """Places in ``area`` that do not overlap. Each is the nearest free one above its wish, or else below it."""
    placed: list[FRect] = []
    for wish in (wish.clamp(area) for wish in wishes):
        above = sorted((other.top - _LABEL_GAP - wish.height for other in placed), reverse=True)
        below = sorted(other.bottom + _LABEL_GAP for other in placed)
        tops = [wish.top, *(top for top in above if area.top <= top < wish.top), *(y for y in below if y > wish.top)]
        places = (wish.move_to(top=top) for top in tops)
        placed.append(next(place for place in places if place.collidelist(placed) < 0))
    return placed


def _crown(points: np.ndarray) -> Vector2:
    """The point just above a figure's highest joint."""
    x, y = points[np.nanargmin(points[:, 1])].tolist()
    return Vector2(x, y - 0.1 * apparent_height(points))
