"""Drawing a page: its words, its buttons, the hand's cursor, and what sets its mood."""

import math
from functools import lru_cache

import numpy as np
import pygame
from pygame import FRect, Surface, Vector2

from cuedid_game.app.view import Guide, Mood, Notice, Page, View
from cuedid_game.texts import _
from cuedid_game.ui.canvas import Canvas, artwork
from cuedid_game.ui.controls import NameEntry, draw_buttons
from cuedid_game.ui.menu import Menu, is_by_hand
from cuedid_game.ui.pictures import draw_guide
from cuedid_game.ui.stage import Viewport
from cuedid_game.ui.theme import AMBER, BLUE, CYAN, GOLD, MINT, MIST, NAVY, NIGHT, SLATE, VIOLET, WHITE, ramp

_APPEARING_S = 0.3
_CONFETTI = np.random.default_rng(3).random((70, 3)).tolist()


def draw_backdrop(canvas: Canvas, menu: Menu) -> None:
    """What goes behind the player."""
    if menu.page.mood == Mood.GREETING:
        _draw_fountain(canvas, menu.layout.stand, menu.age_s)


def draw_page(canvas: Canvas, viewport: Viewport, menu: Menu, view: View) -> None:
    page, layout, shown = menu.page, menu.layout, ramp(menu.age_s / _APPEARING_S)
    if page.mood == Mood.ATTRACT:
        canvas.place(
            _logo(canvas.pixels(layout.emblem.width), canvas.pixels(layout.emblem.height)), center=layout.emblem.center
        )
    elif page.mood == Mood.TROUBLE:
        _draw_warning_sign(canvas, layout.emblem)
    for picture, place in layout.words:
        canvas.place(picture, shown, center=(place.centerx, place.centery + 24 * (1 - shown)))
    _draw_exhibit(canvas, layout.exhibit, page, menu.age_s)
    if page.on_name:
        _draw_field(canvas, layout.field, menu.entry, page.secret)
    for words, place in layout.captions:
        canvas.text(words, 44, MIST, width=place.width, midright=place.midright)
    hovered = menu.dwell.hovered.index if menu.dwell.hovered and menu.dwell.is_ready else None
    # The buttons follow the words one by one, which also spreads their typesetting over several frames.
    n_shown = int(len(layout.buttons) * menu.age_s / _APPEARING_S)
    if n_shown:
        draw_buttons(canvas, layout.buttons, 56, {menu.focus, hovered}, n_shown)
    if n_shown and not view.arcade:  # The title page has its own invitation.
        foot = (layout.column.centerx, canvas.rect.bottom - 26)
        hint = canvas.text(_hint(menu, view), 36, MIST, width=layout.column.width - 60, midbottom=foot)
        if is_by_hand(view) and menu.cursor.at is None:
            draw_guide(canvas, Guide.CHOOSE, (hint.left - 50, hint.centery + 4), menu.age_s, 68)
    _draw_cursor(canvas, viewport, menu, view)


def _hint(menu: Menu, view: View) -> str:
    if not menu.page.by_mouse:
        return _("Type on the keyboard")
    if not is_by_hand(view):
        return _("Type, or click the keys") if menu.page.on_name else _("Click, or use the arrow keys and Enter")
    if menu.cursor.at is None:
        return _("Raise a hand beside your shoulder to choose")
    if menu.dwell.hovered and not menu.dwell.hovered.choice.by_hand:
        return _("This needs the mouse or the keyboard")
    if menu.dwell.hovered and not menu.dwell.is_ready:
        return _("Move off the button and back to choose it")
    return _("Hold your hand still over a button")


def _draw_exhibit(canvas: Canvas, area: FRect, page: Page, age_s: float) -> None:
    if page.picture is not None:
        _draw_camera(canvas, area.inflate(0, -16), page.picture)
    elif page.steps:
        _draw_steps(canvas, area.inflate(0, -16), page.steps, age_s)
    elif page.facts:
        _draw_facts(canvas, area.inflate(0, -16), page.facts)


def _draw_camera(canvas: Canvas, area: FRect, picture: np.ndarray) -> None:
    height, width = picture.shape[:2]
    frame = FRect(0, 0, width, height).fit(area)
    live = pygame.image.frombuffer(np.ascontiguousarray(picture).data, (width, height), "RGB")
    canvas.card(frame.inflate(12, 12), NIGHT, CYAN, 8)
    canvas.place(
        pygame.transform.scale(live, (canvas.pixels(frame.width), canvas.pixels(frame.height))), center=frame.center
    )


def _draw_steps(canvas: Canvas, area: FRect, steps: tuple[Notice, ...], age_s: float) -> None:
    pitch = (area.width + 18) / len(steps)
    for index, step in enumerate(steps):
        card = FRect(area.x + index * pitch, area.y, pitch - 18, area.height)
        picture = rest = card.inflate(-28, -24)
        if len(steps) == 1:  # A lone picture goes beside its words.
            picture = picture.move_to(width=min(picture.height, picture.width * 0.4))
            rest = FRect(picture.topright, (rest.right - picture.right, rest.height))
        else:
            picture = picture.move_to(height=picture.height * 0.56)
            rest = FRect(picture.bottomleft, (rest.width, rest.bottom - picture.bottom))
        canvas.card(card, NAVY, SLATE)
        if step.guide:
            draw_guide(canvas, step.guide, picture.center, age_s, min(picture.size))
        canvas.place(canvas.typeset(step.text, 52 if len(steps) == 1 else 38, WHITE, rest.size), center=rest.center)


def _draw_facts(canvas: Canvas, area: FRect, facts: tuple[tuple[str, str], ...]) -> None:
    row = FRect(0, 0, min(area.width, 1000), area.height / len(facts)).move_to(midtop=area.midtop)
    size = min(42.0, row.height * 0.7)
    for name, value in facts:
        taken = canvas.text(value, size, WHITE, width=row.width * 0.55, bold=True, midright=row.midright)
        canvas.text(name, size, MIST, width=row.width - taken.width - 30, midleft=row.midleft)
        canvas.bar(FRect(row.x, row.bottom - 1, row.width, 2), SLATE)
        row.y += row.height


def _draw_cursor(canvas: Canvas, viewport: Viewport, menu: Menu, view: View) -> None:
    """A ring that fills, on a thread of light from the hand that steers it."""
    if menu.cursor.at is None or menu.cursor.joint is None:
        return
    at = Vector2(FRect(0, 0, 60, 60).move_to(center=menu.cursor.at).clamp(canvas.rect).center)
    hand = Vector2(viewport.to_canvas(view.figures[0].points[menu.cursor.joint]).tolist())
    for step in range(1, 16):
        canvas.glow(hand.lerp(at, step / 17), 11, CYAN, 0.8)
    canvas.glow(at, 110, BLUE, 0.6)
    canvas.ring(at, 56, NIGHT, 18)
    canvas.ring(at, 50, WHITE if menu.dwell.is_ready else SLATE, 6)
    if menu.dwell.progress:
        canvas.arc(at, 47, menu.dwell.progress, GOLD, 16)


def _draw_field(canvas: Canvas, field: FRect, entry: NameEntry, secret: bool) -> None:
    canvas.card(field, NIGHT, SLATE)
    words = entry.name + entry.composing
    typed = canvas.text(
        "•" * len(words) if secret else words, 64, GOLD, width=field.width - 70, bold=True, center=field.center
    )
    canvas.line([(typed.right + 8, field.top + 20), (typed.right + 8, field.bottom - 20)], CYAN, 5)


def _draw_warning_sign(canvas: Canvas, area: FRect) -> None:
    centre, size = Vector2(area.centerx, area.centery + area.height * 0.08), area.height * 0.48
    canvas.line([centre + Vector2(0, -size).rotate(angle) for angle in (0, 120, 240, 0)], AMBER, size * 0.14)
    canvas.text("!", size * 0.95, AMBER, bold=True, center=centre - (0, size * 0.1))


def _draw_fountain(canvas: Canvas, stand: FRect, age_s: float) -> None:
    """A burst of sparks from behind the player, and then a slow rise of them for as long as the greeting lasts."""
    canvas.glow(stand.center, 300, GOLD, 0.4 * ramp(age_s))
    for index, (direction, speed, phase) in enumerate(_CONFETTI):
        colour = (GOLD, GOLD, CYAN, VIOLET, MINT)[index % 5]
        if age_s < 2.4:
            flown = Vector2(260 + 900 * speed, 0).rotate(360 * direction) * ramp(age_s / 2.4)
            _draw_star(canvas, flown + stand.center + (0, 40 * age_s**2), (10 + 22 * phase) * (1 - age_s / 2.4), colour)
        if index < 26:
            risen = (phase + age_s * (0.08 + 0.1 * speed)) % 1
            at = Vector2(stand.x + direction * stand.width, stand.bottom - risen * stand.height)
            _draw_star(canvas, at, (6 + 12 * speed) * math.sin(math.pi * risen) * ramp(age_s / 2), colour)


def _draw_star(canvas: Canvas, centre: Vector2, size: float, colour: tuple[int, int, int]) -> None:
    canvas.polygon([centre + Vector2(size * (0.28 if n % 2 else 1), 0).rotate(45 * n) for n in range(8)], colour)


@lru_cache(maxsize=2)
def _logo(width_px: int, height_px: int) -> Surface:
    logo = artwork("logo.webp")
    return pygame.transform.smoothscale(logo, logo.get_rect().fit(0, 0, width_px, height_px).size)
