"""The page that is showing, and what the hand, the mouse and the keyboard do to it."""

import pygame
from pygame import Vector2

from cuedid_game.app.view import Page, View
from cuedid_game.ui.buttons import Button, button_at, neighbour
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.hand import Dwell, HandCursor
from cuedid_game.ui.keyboard import NameEntry
from cuedid_game.ui.layout import lay_out

GUARD_S = 0.35  # The second half of a double click must not answer the next page.
_ARROWS = {pygame.K_LEFT: (-1, 0), pygame.K_RIGHT: (1, 0), pygame.K_UP: (0, -1), pygame.K_DOWN: (0, 1)}


def identity(page: Page) -> tuple[object, ...]:
    """What makes a page a new one. Its text and its switches may change under the player's hand."""
    return page.title, page.on_name is None, *(choice.label for choice in page.choices)


class Menu:
    """One page, from its appearance until another takes its place. ``focus`` is the mouse's or the keys' button."""

    def __init__(self, canvas: Canvas, page: Page, cursor: HandCursor, with_player: bool) -> None:
        self.page = page
        self.cursor = cursor
        self.dwell = Dwell()
        self.entry = NameEntry()
        self.age_s = 0.0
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
        has_hands = view.figures and self.layout.buttons and not (view.by_pointer or view.transport)
        self.cursor.follow(view.figures[0] if has_hands else None, self.layout.column, elapsed_s)
        return self.dwell.follow(self.cursor, self.layout.buttons, elapsed_s)

    def point(self, at: Vector2) -> None:
        button = button_at(self.layout.buttons, at)
        self.focus = button.index if button else None

    def click(self, at: Vector2) -> Button | None:
        return button_at(self.layout.buttons, at) if self.age_s >= GUARD_S else None

    def write(self, text: str) -> None:
        self.entry.write(text)
        self.focus = None

    def key(self, key: int) -> Button | None:
        """The button that a key presses. Where there is a choice, Enter alone never makes it."""
        buttons = self.layout.buttons
        if key in _ARROWS and buttons:
            self.focus = (
                0 if self.focus is None else neighbour(buttons, buttons[self.focus], Vector2(_ARROWS[key])).index
            )
        elif key == pygame.K_BACKSPACE:
            self.entry.erase()
        elif key in {pygame.K_RETURN, pygame.K_KP_ENTER} and self.age_s >= GUARD_S:
            if self.focus is not None:
                return buttons[self.focus]
            if self.page.on_name or len(buttons) == 1:
                return buttons[-1]
        return None
