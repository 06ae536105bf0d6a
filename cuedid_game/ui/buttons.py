"""Buttons: where they go and how they look."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from pygame import FRect, Vector2

from cuedid_game.app.view import Choice
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.theme import BLUE, CYAN, NAVY, NIGHT, SLATE, WHITE, mix

DWELL_S = 1.3
Row = Sequence[Choice]


@dataclass(frozen=True)
class Button:
    """A choice in its place. ``index`` counts along the rows; ``dwell_s`` is how long a hand must stay on it."""

    index: int
    choice: Choice
    rect: FRect
    dwell_s: float = DWELL_S


def in_rows(choices: Sequence[Choice], most_rows: int) -> list[Row]:
    """Choices that share a row side by side, and the others one to a row, or more where there are too many."""
    groups = [(name, list(group)) for name, group in groupby(choices, lambda choice: choice.row)]
    most_rows = max(most_rows, len(groups))
    for n_across in range(1, 5):
        rows: list[Row] = []
        for name, group in groups:
            step = max(n_across, 4) if name else n_across
            rows += [group[start : start + step] for start in range(0, len(group), step)]
        if len(rows) <= most_rows:
            break
    return rows


def caption(row: Row) -> str:
    """What a row of switches is about."""
    return row[0].row.capitalize() if len(row) > 1 and row[0].selected is not None else ""


def arrange(rows: Sequence[Row], area: FRect, gap: float) -> list[Button]:
    """Fill ``area`` with the rows, leaving room on the left of those that have a caption."""
    buttons: list[Button] = []
    for index, row in enumerate(rows):
        height = (area.height + gap) / len(rows)
        indent = area.width * 0.17 if caption(row) else 0
        width = (area.width - indent + gap) / len(row)
        for column, choice in enumerate(row):
            corner = (area.x + indent + column * width, area.y + index * height)
            buttons.append(Button(len(buttons), choice, FRect(corner, (width - gap, height - gap))))
    return buttons


def button_at(buttons: Sequence[Button], point: Vector2 | None) -> Button | None:
    return next((button for button in buttons if point is not None and button.rect.collidepoint(point)), None)


def neighbour(buttons: Sequence[Button], start: Button, heading: Vector2) -> Button:
    """The nearest button in a direction, or ``start`` if there is none."""
    offsets = [(Vector2(button.rect.center) - start.rect.center, button) for button in buttons]
    ahead = [
        (offset.dot(heading) * (9 if heading.y else 1) + abs(offset.cross(heading)) * (1 if heading.y else 9), button)
        for offset, button in offsets
        if offset.dot(heading) > 1
    ]
    return min(ahead, key=lambda scored: scored[0])[1] if ahead else start


def draw_buttons(
    canvas: Canvas, buttons: Sequence[Button], largest: float, lit: Collection[int | None], n_shown: int | None = None
) -> None:
    """Draw the first ``n_shown`` buttons or all, with the same size of type on all that have the same width."""
    sizes: dict[float, float] = {}
    for button in buttons:
        wanted = min(largest, button.rect.height * 0.56)
        fitted = canvas.fitting_size(button.choice.label, wanted, _room(button))
        sizes[button.rect.width] = min(sizes.get(button.rect.width, wanted), max(fitted, 0.7 * wanted))
    for button in buttons[:n_shown]:
        _draw_button(canvas, button, sizes[button.rect.width], button.index in lit)


def _room(button: Button) -> tuple[float, float]:
    return button.rect.width - min(40.0, button.rect.height * 0.4), button.rect.height - 8


def _draw_button(canvas: Canvas, button: Button, size: float, is_lit: bool) -> None:
    """A lit button is larger and brighter. A switch that is on is filled and ticked."""
    choice, rect = button.choice, button.rect
    radius = min(26.0, rect.height / 4)
    fill = CYAN if choice.selected else mix(NAVY, BLUE, 0.7 if is_lit else 0.14)
    edge = WHITE if is_lit else SLATE if choice.selected is False else mix(CYAN, BLUE, 0.5)
    canvas.card(rect.inflate(radius / 2, radius / 2) if is_lit else rect, fill, edge, radius)
    ink = NIGHT if choice.selected else WHITE
    canvas.place(canvas.typeset(choice.label, size, ink, _room(button), bold=True), center=rect.center)
    if choice.selected:
        badge = (rect.right - radius * 0.5, rect.top + radius * 0.5)
        canvas.disc(badge, radius * 0.95, WHITE)
        canvas.tick(badge, radius * 0.6, NIGHT)
