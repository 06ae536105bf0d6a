"""The operator's panel: tracking health, the posterior, each cue's gain, and the operator's buttons."""

import pygame
from pygame import FRect, Surface

from cuedid_game.app.view import Panel
from cuedid_game.recognition.verdict import as_percent
from cuedid_game.ui.buttons import Button, arrange, button_at, draw_buttons, in_rows
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.theme import AMBER, CYAN, GOLD, MIST, NAVY, NIGHT, SLATE, WHITE, Colour, mix

SIZE = (560, 1080)
KEYS = tuple(range(pygame.K_F1, pygame.K_F10 + 1))
_MARGIN = 28
_MOST_PEOPLE = 10
_MOST_CUES = 24
_HEADING = 1.7  # A heading's height, in rows.


class PanelPane:
    """The panel, on a surface of its own or at the side of the game."""

    def __init__(self, surface: Surface, panel: Panel) -> None:
        self.canvas = Canvas(surface, SIZE)
        self.panel = panel
        self._area = self.canvas.rect.inflate(-2 * _MARGIN, -_MARGIN)
        self._area.height -= 40
        rows = in_rows(panel.choices, 2)
        height = min(len(rows) * 68, self._area.height * 0.36)
        self.buttons = arrange(rows, FRect(self._area.x, self._area.bottom - height, self._area.width, height), 10)
        self._area.height -= height + 12

    def button_at(self, pixel: tuple[int, int] | None) -> Button | None:
        return button_at(self.buttons, self.canvas.locate(pixel) if pixel else None)

    def draw(self, mouse: tuple[int, int] | None) -> None:
        canvas = self.canvas
        canvas.surface.fill(mix(NIGHT, NAVY, 0.4))
        canvas.bar(canvas.rect.move_to(width=3), SLATE)
        self._draw_readings()
        hovered = self.button_at(mouse)
        draw_buttons(canvas, self.buttons, 25, {hovered.index if hovered else None})
        for button in self.buttons[: len(KEYS)]:
            canvas.text(f"F{button.index + 1}", 14, MIST, topleft=button.rect.move(9, 3).topleft)
        keys = "Tab: panel      F11: full screen      M: mute      Esc: back"
        canvas.text(keys, 19, MIST, midbottom=canvas.rect.move(0, -12).midbottom)

    def _draw_readings(self) -> None:
        people = self.panel.posterior[:_MOST_PEOPLE]
        gains = sorted(self.panel.gains.items(), key=lambda gain: -gain[1])[:_MOST_CUES]
        sections = [rows for rows in (self.panel.health, people, gains) if rows]
        n_rows = sum(len(rows) + _HEADING for rows in sections)
        self._row = FRect(self._area.topleft, (self._area.width, min(38.0, self._area.height / max(n_rows, 1))))
        if self.panel.health:
            self._draw_heading("Tracking")
        for name, value in self.panel.health.items():
            self._draw_row(name, value, 0.62)
        if people:
            self._draw_heading("Who it is")
        for rank, (name, probability) in enumerate(people):
            self._draw_bar(name, probability, as_percent(probability), CYAN if rank else GOLD)
        if gains:
            self._draw_heading("Information gain, in bits")
        for rank, (cue, bits) in enumerate(gains):
            self._draw_bar(cue, bits / max(gains[0][1], 1e-9), f"{bits:.3f}", mix(CYAN, SLATE, 0.5) if rank else AMBER)

    def _draw_heading(self, words: str) -> None:
        self._row.y += self._row.height * _HEADING
        self.canvas.text(words, 24, CYAN, bold=True, bottomleft=self._row.topleft)

    def _draw_row(self, name: str, value: str, value_share: float) -> None:
        row, size = self._row, 24 if self._row.height >= 30 else 20 if self._row.height >= 24 else 15
        self.canvas.text(name, size, MIST, width=row.width * 0.36, midleft=row.midleft)
        self.canvas.text(value, size, WHITE, width=row.width * value_share, midright=row.midright)
        row.y += row.height

    def _draw_bar(self, name: str, share: float, value: str, colour: Colour) -> None:
        row = self._row
        track = FRect(row.x + row.width * 0.4, row.y + row.height * 0.27, row.width * 0.42, row.height * 0.46)
        self.canvas.bar(track, mix(NAVY, SLATE, 0.25))
        self.canvas.bar(track.move_to(width=track.width * share), colour)
        self._draw_row(name, value, 0.16)
