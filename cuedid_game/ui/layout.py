"""Where the parts of a page go."""

from dataclasses import dataclass, replace

from pygame import FRect, Surface

from cuedid_game.app.view import Mood, Page
from cuedid_game.ui.buttons import Button, Row, arrange, caption, in_rows
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.keyboard import N_LETTER_ROWS, NameEntry
from cuedid_game.ui.theme import GOLD, MIST, WHITE

TITLE = "CuedId"
_MARGIN = 64
_WIDEST = 1180
_GAP = 22
_PITCH = (116, 156)  # The least and the most height of a row of buttons.
_KEY_DWELL_S = 0.8
_EMBLEM_HEIGHTS = {Mood.ATTRACT: 420, Mood.TROUBLE: 130}


@dataclass(frozen=True)
class Layout:
    """A page, top to bottom in its ``column``. ``words`` are pictures and their places; ``stand`` is for the player."""

    stand: FRect
    column: FRect
    emblem: FRect
    words: list[tuple[Surface, FRect]]
    field: FRect
    buttons: list[Button]
    captions: list[tuple[str, FRect]]


def lay_out(canvas: Canvas, page: Page, entry: NameEntry, with_player: bool) -> Layout:
    stand, column = _divide(canvas.rect, with_player)
    emblem_height = _EMBLEM_HEIGHTS.get(page.mood, 0) * (0.6 if len(page.choices) > 1 else 1)
    field_height = 124 if page.on_name else 0
    gap = 1.5 * _GAP if page.choices and not page.on_name else 0
    room = column.height - emblem_height - field_height - gap
    # The words get the room that they would like, as long as the buttons stay large enough to hold a hand on.
    pictures = _typeset(canvas, page, column.width, room)
    spare = room - sum(_heights(canvas, pictures))
    rows = _rows(page, entry, most=min(max(int(spare / _PITCH[0]), 2), 4))
    buttons_height = min(max(spare, len(rows) * _PITCH[0]), len(rows) * _PITCH[1], room * 0.85)
    if buttons_height > spare:
        pictures = _typeset(canvas, page, column.width, room - buttons_height)

    heights = [emblem_height, *_heights(canvas, pictures), field_height, gap, buttons_height]
    top = column.centery - sum(heights) / 2
    emblem, *lines, field, _, area = [
        FRect(column.x, top + sum(heights[:index]), column.width, height) for index, height in enumerate(heights)
    ]
    if all(len(row) == 1 for row in rows):
        area = area.inflate(min(0, 820 - area.width), 0)
    buttons = arrange(rows, area, 12 if page.on_name else _GAP)
    if page.on_name:
        n_letters = sum(len(row) for row in rows[:N_LETTER_ROWS])
        buttons[:n_letters] = [replace(button, dwell_s=_KEY_DWELL_S) for button in buttons[:n_letters]]
    words = list(zip(pictures, lines, strict=True))
    return Layout(stand, column, emblem, words, field.inflate(0, -28), buttons, _captions(rows, buttons, area))


def _divide(screen: FRect, with_player: bool) -> tuple[FRect, FRect]:
    """Room for the player, beside the page or above it, and the page's column."""
    stand, column = screen.inflate(-_MARGIN, -2 * _MARGIN), screen.inflate(-2 * _MARGIN, -2 * _MARGIN).move(0, -20)
    if with_player and screen.height < 1.25 * screen.width:
        stand.width = max(screen.width * 0.27, min(screen.width * 0.34, screen.width - _WIDEST - _MARGIN))
        column = FRect(stand.right + _GAP, column.y, column.right - stand.right - _GAP, column.height)
    elif with_player:
        stand.height = screen.height * 0.33
        column = FRect(column.x, stand.bottom, column.width, column.bottom - stand.bottom)
    return stand, column.inflate(min(0, _WIDEST - column.width), 0)


def _rows(page: Page, entry: NameEntry, most: int) -> list[Row]:
    if page.on_name:
        *keys, done = entry.keys(page.on_name)
        return [*keys, [*page.choices, *done]]
    return in_rows(page.choices, most)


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
