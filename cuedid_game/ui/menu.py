"""The page that is showing: where its parts go, and what the hand, the mouse and the keyboard do to it."""

from dataclasses import dataclass, replace

import pygame
from pygame import FRect, Surface, Vector2

from cuedid_game.app.view import TITLE, Icon, Mood, Page, View
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.controls import (
    Button,
    Dwell,
    HandCursor,
    NameEntry,
    Row,
    arrange,
    button_at,
    caption,
    in_rows,
    neighbour,
)
from cuedid_game.ui.theme import GOLD, MIST, WHITE

_MARGIN = 64
_WIDEST = 1180
_GAP = 22
_PITCH = (116, 156)  # The least and the most height of a row of buttons.
_LETTERS_ACROSS = 44
_KEY_PITCH = 100
_KEY_DWELL_S = 0.8
_LEAST_EXHIBITED = 0.65  # Words squeeze an exhibit to this share of its height before they shrink themselves.
_EMBLEM_HEIGHTS = {Mood.ATTRACT: 280, Mood.TROUBLE: 130}
_FACT_HEIGHT = 64
GUARD_S = 0.35  # The second half of a double click must not answer the next page.
_ARROWS = {pygame.K_LEFT: (-1, 0), pygame.K_RIGHT: (1, 0), pygame.K_UP: (0, -1), pygame.K_DOWN: (0, 1)}


@dataclass(frozen=True)
class PageLayout:
    """A page, top to bottom in its ``column``. ``words`` are pictures and their places; ``stand`` is for the player.

    ``exhibit`` is for whatever goes between the words and the buttons, such as a table or the camera's picture.
    """

    stand: FRect
    column: FRect
    emblem: FRect
    words: list[tuple[Surface, FRect]]
    exhibit: FRect
    field: FRect
    buttons: list[Button]
    captions: list[tuple[str, FRect]]


def lay_out(canvas: Canvas, page: Page, entry: NameEntry, with_player: bool) -> PageLayout:
    stand, column = _divide(canvas.rect, page, with_player)
    emblem_height = _EMBLEM_HEIGHTS.get(page.mood, 0) * (0.6 if len(page.choices) > 2 else 1)
    field_height = 124 if page.on_name else 0
    gap = 1.5 * _GAP if page.choices and not page.on_name else 0
    room = column.height - emblem_height - field_height - gap
    wish = _exhibit_height(page)
    # The words get the room that they would like, as long as the buttons stay large enough to hold a hand on.
    pictures = _typeset(canvas, page, column.width, room)
    spare = room - sum(_heights(canvas, pictures))
    is_wordy = sum(len(choice.label) for choice in page.choices) > _LETTERS_ACROSS
    most_rows = 1 + is_wordy if wish else min(max(int(spare / _PITCH[0]), 2), 4)
    rows = entry.keys(page) if page.on_name else in_rows(page.choices, most_rows)
    least = len(rows) * (_KEY_PITCH if page.on_name else _PITCH[0])
    exhibit_height = min(wish, max(spare - least, _LEAST_EXHIBITED * wish))
    buttons_height = min(max(spare - exhibit_height, least), len(rows) * _PITCH[1], room * 0.85)
    if exhibit_height + buttons_height > spare:
        pictures = _typeset(canvas, page, column.width, room - exhibit_height - buttons_height)

    heights = [emblem_height, *_heights(canvas, pictures), exhibit_height, field_height, gap, buttons_height]
    top = column.centery - sum(heights) / 2
    emblem, *lines, exhibit, field, _gap, area = [
        FRect(column.x, top + sum(heights[:index]), column.width, height) for index, height in enumerate(heights)
    ]
    if all(len(row) == 1 for row in rows):
        area = area.inflate(min(0, 820 - area.width), 0)
    buttons = arrange(rows, area, 12 if page.on_name else _GAP)
    if page.on_name:
        buttons = [replace(key, dwell_s=_KEY_DWELL_S) if len(key.choice.label) == 1 else key for key in buttons]
    words = list(zip(pictures, lines, strict=True))
    return PageLayout(
        stand, column, emblem, words, exhibit, field.inflate(0, -28), buttons, _captions(rows, buttons, area)
    )


def _exhibit_height(page: Page) -> float:
    if page.picture is not None:
        return 600
    if len(page.steps) == 1:
        return 220
    return 440 if page.steps or page.card else min(_FACT_HEIGHT * len(page.facts), 600)


def _divide(screen: FRect, page: Page, with_player: bool) -> tuple[FRect, FRect]:
    """Room for the player, beside the page or above it, and the page's column. The title page leaves room for play."""
    stand, column = screen.inflate(-_MARGIN, -2 * _MARGIN), screen.inflate(-2 * _MARGIN, -2 * _MARGIN).move(0, -20)
    is_title = page.mood == Mood.ATTRACT and page.title == TITLE
    if (with_player or is_title) and screen.height < 1.25 * screen.width:
        usual = max(screen.width * 0.27, min(screen.width * 0.34, screen.width - _WIDEST - _MARGIN))
        stand.width = screen.width * 0.56 if is_title else usual
        column = FRect(stand.right + _GAP, column.y, column.right - stand.right - _GAP, column.height)
    elif with_player or is_title:
        stand.height = screen.height * (0.45 if is_title else 0.33)
        column = FRect(column.x, stand.bottom, column.width, column.bottom - stand.bottom)
    return stand, column.inflate(min(0, _WIDEST - column.width), 0)


def _typeset(canvas: Canvas, page: Page, width: float, room: float) -> list[Surface]:
    """The title and the text, sharing the height that the buttons leave."""
    pictures = []
    if page.title and not (page.mood == Mood.ATTRACT and page.title == TITLE):
        size, colour = (128, GOLD) if page.mood == Mood.GREETING else (84, WHITE)
        height = room * (0.62 if len(page.text) < 80 else 0.3) if page.text else room
        pictures.append(canvas.typeset(page.title, size, colour, (width, height), bold=True))
        room -= sum(_heights(canvas, pictures))
    if page.text:
        is_short = len(page.text) <= 160
        pictures.append(
            canvas.typeset(
                page.text,
                52,
                MIST if is_short and page.mood != Mood.ATTRACT else WHITE,
                (width, room - _GAP),
                centred=is_short,
            )
        )
    return pictures


def _heights(canvas: Canvas, pictures: list[Surface]) -> list[float]:
    return [picture.height / canvas.scale + 10 for picture in pictures]


def _captions(rows: list[Row], buttons: list[Button], area: FRect) -> list[tuple[str, FRect]]:
    places = {id(button.choice): button.rect for button in buttons}
    firsts = [(caption(row), places[id(row[0])]) for row in rows if caption(row)]
    return [(words, FRect(area.x, first.y, first.x - area.x - _GAP, first.height)) for words, first in firsts]


def identity(page: Page) -> tuple[object, ...]:
    """What makes a page a new one. Its text, its switches and the title over a live picture may change."""
    return page.picture is None and page.title, page.on_name is None, *(choice.label for choice in page.choices)


def is_by_hand(view: View) -> bool:
    return bool(view.figures) and not (view.by_pointer or view.transport)


class Menu:
    """One page, from its appearance until another takes its place. ``focus`` is the mouse's or the keys' button."""

    def __init__(self, canvas: Canvas, page: Page, cursor: HandCursor, with_player: bool) -> None:
        self.page = page
        self.cursor = cursor
        self.dwell = Dwell()
        self.entry = NameEntry()
        self.age_s = 0.0
        self._pointing: object = None
        self.focus: int | None = None
        self.with_player = with_player
        self.layout = lay_out(canvas, page, self.entry, self.with_player)

    def follow(self, canvas: Canvas, page: Page, view: View, elapsed_s: float) -> Button | None:
        """Catch up with the view. Gives the button that a hand has pressed, if any."""
        self.page = page
        self.age_s += elapsed_s
        self.with_player = self.with_player or bool(view.figures)
        before, self.layout = self.layout, lay_out(canvas, page, self.entry, self.with_player)
        if [button.rect for button in before.buttons] != [button.rect for button in self.layout.buttons]:
            self.dwell.disarm()
            self.focus = None
        has_hands = is_by_hand(view) and self.layout.buttons
        self.cursor.follow(view.figures[0] if has_hands else None, self.layout.column, elapsed_s)
        pressed = self.dwell.follow(self.cursor, self.layout.buttons, elapsed_s)
        pointing = self.cursor.joint, self.dwell.hovered and self.dwell.hovered.index
        # A hand that was up already, or stays where it is, may be a coat stand's.
        if view.stir and pointing != self._pointing and self.age_s > GUARD_S:
            view.stir()
        self._pointing = pointing
        return pressed

    def point(self, at: Vector2) -> None:
        button = button_at(self.layout.buttons, at)
        self.focus = button.index if button else None

    def click(self, at: Vector2) -> Button | None:
        return button_at(self.layout.buttons, at) if self.age_s >= GUARD_S else None

    def write(self, text: str) -> None:
        self.entry.write(text)
        self.focus = None

    def key(self, key: int) -> Button | None:
        """The button that a key presses. Where there is a choice, Enter alone never makes it, unless it is to play."""
        buttons = self.layout.buttons
        play = next((button for button in buttons if button.choice.icon == Icon.PLAY), None)
        current = play if self.focus is None else buttons[self.focus]
        if key in _ARROWS and buttons:
            self.focus = neighbour(buttons, current, Vector2(_ARROWS[key])).index if current else 0
        elif key == pygame.K_BACKSPACE and not self.entry.composing:
            self.entry.erase()
        elif key in {pygame.K_RETURN, pygame.K_KP_ENTER} and self.age_s >= GUARD_S and not self.entry.composing:
            is_plain = self.page.on_name or len(buttons) == 1
            return current or (buttons[-1] if is_plain else None)
        return None
