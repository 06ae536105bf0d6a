"""Buttons, and the ways to work them: a raised hand, and the keys on the screen.

Either hand, raised beside its shoulder, steers a cursor. A zone that scales with the player's body and lies within a
bent arm's reach covers all of the page, so a child, a seated player or one with a single arm reaches every button.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np
from pygame import FRect, Vector2

from cuedid_game.app.view import Choice, Figure, Icon, Page
from cuedid_game.skeleton import Joint, Tracking
from cuedid_game.texts import _
from cuedid_game.ui.body import apparent_height
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.pictures import draw_icon
from cuedid_game.ui.text import LINE_HEIGHT
from cuedid_game.ui.theme import BLUE, CYAN, GOLD, MIST, NAVY, NIGHT, SLATE, WHITE, easing, mix

DWELL_S = 1.3
Row = Sequence[Choice]

LONGEST_NAME = 80
N_LETTER_ROWS = 4
_ALPHABETS = {
    "ABC": "ABCDEFGHIJKLMNOPQRSTUVWXYZ-'",
    "Éñ 12": "ÁÀÄÃÅÆÇÉÈÊËÍÏŁÑÓÖØŠßÚÜ1234567890",
    "АБВ": "АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯІЇЄ",
}
_DIGITS = ("12345", "67890")

# The zone, in body heights from the shoulder: outwards from, outwards to, up from, up to.
ZONE = (0.0, 0.26, -0.12, 0.15)
# A hand takes the cursor once it is this far (outwards, up), as it is not when holding a drink or a phone...
_TAKES = (0.03, -0.06)
# ...and keeps it down to here. On a lap, an armrest or a hip it is lower; on the chin or in folded arms, further in.
_KEEPS = (-0.07, -0.16)
_ARMS = {Joint.HAND_LEFT: (Joint.SHOULDER_LEFT, -1), Joint.HAND_RIGHT: (Joint.SHOULDER_RIGHT, 1)}
_STEADYING_S = 0.09
_SLACK = 36  # How much wider a button is to a cursor that is already on it.
# A deliberate move gets this far ahead of a follower that lags this much. Jitter and a sinking arm do not.
_MOVE, _MOVE_LAG_S = 80, 0.8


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
            n_rows = math.ceil(len(group) / (4 if name else n_across))
            step = math.ceil(len(group) / n_rows)
            rows += [group[start : start + step] for start in range(0, len(group), step)]
        if len(rows) <= most_rows:
            break
    return rows


def caption(row: Row) -> str:
    """What a row of switches is about."""
    return row[0].row if len(row) > 1 and row[0].selected is not None else ""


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
        wanted = min(largest, button.rect.height * 0.56, _room(button)[1] / LINE_HEIGHT)
        fitted = canvas.fitting_size(button.choice.label, wanted, _room(button))
        sizes[button.rect.width] = min(sizes.get(button.rect.width, wanted), max(fitted, 0.7 * wanted))
    for button in buttons[:n_shown]:
        _draw_button(canvas, button, sizes[button.rect.width], button.index in lit)


def _is_stacked(button: Button) -> bool:
    """On a narrow button the icon goes above the label, and on a wide one before it."""
    return button.rect.width < 3 * button.rect.height


def _icon_size(button: Button) -> float:
    return min(72.0, button.rect.height * (0.42 if _is_stacked(button) else 0.58)) if button.choice.icon else 0.0


def _room(button: Button) -> tuple[float, float]:
    width, height, icon = (
        button.rect.width - min(40.0, button.rect.height * 0.3),
        button.rect.height - 8,
        _icon_size(button),
    )
    return (width, height - 1.1 * icon) if _is_stacked(button) else (width - 1.3 * icon, height)


def _draw_button(canvas: Canvas, button: Button, size: float, is_lit: bool) -> None:
    """A lit button is larger and brighter. A switch that is on is filled and ticked, and one that is off is ringed."""
    choice, rect = button.choice, button.rect
    radius = min(26.0, rect.height / 4)
    fill = CYAN if choice.selected else mix(NAVY, BLUE, 0.7 if is_lit else 0.42 if choice.icon == Icon.PLAY else 0.14)
    edge = WHITE if is_lit else SLATE if choice.selected is False else mix(CYAN, BLUE, 0.5)
    canvas.card(rect.inflate(radius / 2, radius / 2) if is_lit else rect, fill, edge, radius)
    if choice.countdown:
        start = Vector2(rect.x + radius, rect.bottom - 14)
        canvas.line([start, start + Vector2((rect.width - 2 * radius) * min(choice.countdown, 1), 0)], GOLD, 9)
    words = canvas.typeset(choice.label, size, NIGHT if choice.selected else WHITE, _room(button), bold=True)
    centre, icon = Vector2(rect.center), _icon_size(button)
    if choice.icon:
        along, length = (Vector2(0, 1), words.height) if _is_stacked(button) else (Vector2(1, 0), words.width)
        gap = 0 if _is_stacked(button) else 0.3 * icon
        at = centre - along * (length / canvas.scale + gap - 6 * along.y) / 2
        draw_icon(canvas, choice.icon, at, icon, NIGHT if choice.selected else None)
        centre += along * (icon + gap + 6 * along.y) / 2
    canvas.place(words, center=centre)
    badge = (rect.right - radius * 0.5, rect.top + radius * 0.5)
    if choice.selected:
        canvas.disc(badge, radius * 0.95, WHITE)
        canvas.tick(badge, radius * 0.6, NIGHT)
    elif choice.selected is not None:
        canvas.disc(badge, radius * 0.7, NAVY)
        canvas.ring(badge, radius * 0.7, MIST, 3)


class HandCursor:
    """Where the player points. ``at`` is None while no hand is raised."""

    def __init__(self) -> None:
        self.at: Vector2 | None = None
        self.joint: Joint | None = None
        self.is_sure = False
        self._height = 0.0

    def follow(self, figure: Figure | None, area: FRect, elapsed_s: float) -> None:
        raised = self._raised(figure, elapsed_s) if figure else {}
        if self.joint not in raised:
            # The cursor is gone for a frame between two hands, so that its jump is not taken for a move.
            self.at, self.joint = None, max(raised, key=lambda hand: raised[hand][1], default=None)
            return
        assert figure is not None and self.joint is not None
        outwards, up = raised[self.joint]
        across = 0.5 + _ARMS[self.joint][1] * ((outwards - ZONE[0]) / (ZONE[1] - ZONE[0]) - 0.5)
        down = (ZONE[3] - up) / (ZONE[3] - ZONE[2])
        target = Vector2(area.x + across * area.width, area.y + down * area.height)
        self.at = target if self.at is None else self.at.lerp(target, easing(elapsed_s, _STEADYING_S))
        self.is_sure = bool(figure.states[self.joint] == Tracking.TRACKED)

    def _raised(self, figure: Figure, elapsed_s: float) -> dict[Joint, tuple[float, float]]:
        """Each raised hand's place: (outwards, up) of its shoulder, in body heights."""
        height = apparent_height(figure.points)
        if not height:
            return {}
        self._height += (height - self._height) * (1 if self.joint is None else easing(elapsed_s, 1.0))
        raised = {}
        for hand, (shoulder, side) in _ARMS.items():
            outwards, up = (figure.points[hand] - figure.points[shoulder]) * np.array([side, 1]) / self._height
            least = _KEEPS if hand == self.joint else _TAKES
            if outwards > least[0] and up > least[1]:
                raised[hand] = (float(outwards), float(up))
        return raised


class Dwell:
    """Presses the button on which the cursor stays.

    After a press, on a new page and for a cursor that has only just appeared, nothing counts until the hand has made a
    deliberate move, and the button that it began on does not count until it has been left.
    """

    def __init__(self) -> None:
        self.hovered: Button | None = None
        self.progress = 0.0
        self.is_ready = False
        self._follower: Vector2 | None = None
        self._has_moved = False
        self._began_on: int | None = None

    def disarm(self) -> None:
        self.hovered, self.progress, self.is_ready, self._follower, self._has_moved = None, 0.0, False, None, False

    def follow(self, cursor: HandCursor, buttons: Sequence[Button], elapsed_s: float) -> Button | None:
        """The button that has just been pressed, if any. While the sensor only guesses at the hand, the wait stands."""
        if cursor.at is None:
            self.disarm()
            return None
        if not (self.hovered and self.hovered.rect.inflate(_SLACK, _SLACK).collidepoint(cursor.at)):
            self.hovered, self.progress = button_at(buttons, cursor.at), 0.0
        self.is_ready = self._is_deliberate(cursor.at, elapsed_s)
        if self.hovered is None or not (self.is_ready and cursor.is_sure and self.hovered.choice.by_hand):
            return None
        self.progress += elapsed_s / self.hovered.dwell_s
        if self.progress < 1:
            return None
        pressed = buttons[self.hovered.index]
        self.disarm()
        return pressed

    def _is_deliberate(self, at: Vector2, elapsed_s: float) -> bool:
        if self._follower is None:
            self._follower, self._began_on = at.copy(), self.hovered.index if self.hovered else None
        self._follower = self._follower.lerp(at, easing(elapsed_s, _MOVE_LAG_S))
        self._has_moved = self._has_moved or at.distance_to(self._follower) > _MOVE
        if self._has_moved and (self.hovered is None or self.hovered.index != self._began_on):
            self._began_on = None
        return self._has_moved and self._began_on is None


class NameEntry:
    """A name or a PIN being typed, on the screen or with real keys. ``composing`` is an input method's draft."""

    def __init__(self) -> None:
        self.name = ""
        self.composing = ""
        self._alphabet = 0

    def write(self, text: str) -> None:
        self.name = (self.name + "".join(text.splitlines())).lstrip()[:LONGEST_NAME]
        self.composing = ""

    def erase(self) -> None:
        self.name = self.name[:-1]

    def keys(self, page: Page) -> list[Row]:
        """The rows of a page that asks for typing: its keys, and last its own choices and Done."""
        delete = Choice(_("Delete"), self.erase)
        closing = [*page.choices, Choice(_("Done"), partial(self._submit, page), icon=Icon.YES)]
        if not page.by_mouse:
            return [closing]
        if page.secret:
            digits = [[Choice(digit, partial(self.write, digit)) for digit in row] for row in _DIGITS]
            return [*digits, [*closing[:-1], delete, closing[-1]]]
        names = list(_ALPHABETS)
        letters = [Choice(letter, partial(self._letter, letter)) for letter in _ALPHABETS[names[self._alphabet]]]
        n_across = len(letters) // N_LETTER_ROWS
        editing = [
            Choice(names[(self._alphabet + 1) % len(names)], self._next_alphabet),
            Choice(_("Space"), partial(self.write, " ")),
            delete,
        ]
        return [*(letters[start : start + n_across] for start in range(0, len(letters), n_across)), editing, closing]

    def _submit(self, page: Page) -> None:
        if self.name and page.on_name:
            page.on_name(self.name.strip())
        if page.secret:
            self.name = ""

    def _letter(self, letter: str) -> None:
        """There is no shift key: each part of a name starts with a capital."""
        self.write(letter if self.name[-1:] in {"", " ", "-"} else letter.lower())

    def _next_alphabet(self) -> None:
        self._alphabet = (self._alphabet + 1) % len(_ALPHABETS)
