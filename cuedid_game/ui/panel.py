"""The operator's instruments: the panel of tracking health, posterior and gains, and a replay's timeline."""

import pygame
from pygame import FRect, Surface, Vector2

from cuedid_game.app.view import Panel, Transport
from cuedid_game.recognition.verdict import as_percent
from cuedid_game.texts import _
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.controls import Button, arrange, button_at, draw_buttons, in_rows
from cuedid_game.ui.theme import AMBER, CYAN, GOLD, MIST, NAVY, NIGHT, ROSE, SLATE, WHITE, Colour, mix

PANEL_SIZE = (560, 1080)
PANEL_KEYS = tuple(range(pygame.K_F1, pygame.K_F10 + 1))
_MARGIN = 28
_MOST_PEOPLE = 10
_MOST_CUES = 24
_HEADING = 1.7  # A heading's height, in rows.
TIMELINE_SIZE = (1080, 124)
SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
SEEK_S = 3.0


class PanelPane:
    """The panel, on a surface of its own or at the side of the game."""

    def __init__(self, surface: Surface, panel: Panel) -> None:
        self.canvas = Canvas(surface, PANEL_SIZE)
        self.panel = panel
        self._area = self.canvas.rect.inflate(-2 * _MARGIN, -_MARGIN)
        self._area.height -= 40
        rows = in_rows(panel.choices, 2)
        height = min(len(rows) * 68, self._area.height * 0.36)
        self.buttons = arrange(rows, FRect(self._area.x, self._area.bottom - height, self._area.width, height), 10)
        self._area.height -= height + 12

    def button_at(self, pixel: Vector2 | None) -> Button | None:
        return button_at(self.buttons, self.canvas.locate(pixel) if pixel is not None else None)

    def draw(self, mouse: Vector2 | None) -> None:
        canvas = self.canvas
        canvas.surface.fill(mix(NIGHT, NAVY, 0.4))
        canvas.bar(canvas.rect.move_to(width=3), SLATE)
        self._draw_readings()
        hovered = self.button_at(mouse)
        draw_buttons(canvas, self.buttons, 25, {hovered.index if hovered else None})
        for button in self.buttons[: len(PANEL_KEYS)]:
            canvas.text(f"F{button.index + 1}", 14, MIST, topleft=button.rect.move(9, 3).topleft)
        keys = _("Tab: panel · F11: full screen · M: mute · Esc: back")
        canvas.text(keys, 19, MIST, width=self._area.width, midbottom=canvas.rect.move(0, -12).midbottom)

    def _draw_readings(self) -> None:
        people = self.panel.posterior[:_MOST_PEOPLE]
        gains = sorted(self.panel.gains.items(), key=lambda gain: -gain[1])[:_MOST_CUES]
        sections = [rows for rows in (self.panel.health, people, gains) if rows]
        n_rows = sum(len(rows) + _HEADING for rows in sections)
        self._row = FRect(self._area.topleft, (self._area.width, min(38.0, self._area.height / max(n_rows, 1))))
        if self.panel.health:
            self._draw_heading(_("Tracking"))
        for name, value in self.panel.health.items():
            self._draw_row(name, value, 0.62)
        if people:
            self._draw_heading(_("Who it is"))
        for rank, (name, probability) in enumerate(people):
            self._draw_bar(name, probability, as_percent(probability), CYAN if rank else GOLD)
        if gains:
            self._draw_heading(_("Information gain, in bits"))
        for rank, (cue, bits) in enumerate(gains):
            self._draw_bar(cue, bits / max(gains[0][1], 1e-9), f"{bits:.3f}", mix(CYAN, SLATE, 0.5) if rank else AMBER)

    def _draw_heading(self, words: str) -> None:
        self._row.y += self._row.height * _HEADING
        self.canvas.text(words, 24, CYAN, width=self._row.width, bold=True, bottomleft=self._row.topleft)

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


def steer(transport: Transport, key: int) -> None:
    """The arrows step a frame while paused, and seek while playing."""
    if key == pygame.K_SPACE:
        transport.paused = not transport.paused
    elif key in {pygame.K_LEFT, pygame.K_RIGHT}:
        direction = 1 if key == pygame.K_RIGHT else -1
        if transport.paused:
            transport.step(direction)
        else:
            transport.seek(min(max(transport.position_s + direction * SEEK_S, 0), transport.duration_s))
    elif key == pygame.K_UP:
        transport.speed = min((speed for speed in SPEEDS if speed > transport.speed), default=transport.speed)
    elif key == pygame.K_DOWN:
        transport.speed = max((speed for speed in SPEEDS if speed < transport.speed), default=transport.speed)
    elif key in {pygame.K_HOME, pygame.K_END}:
        transport.seek(0.0 if key == pygame.K_HOME else transport.duration_s)


class Timeline:
    """The strip under a replay: ticks are hits and crosses are misses."""

    def __init__(self, surface: Surface, transport: Transport) -> None:
        self.canvas = Canvas(surface, TIMELINE_SIZE)
        self.transport = transport
        self.bar = FRect(110, 50, self.canvas.rect.width - 390, 0)

    def click(self, pixel: Vector2, is_drag: bool) -> None:
        at = self.canvas.locate(pixel)
        if not self.canvas.rect.collidepoint(at):
            return
        if at.x >= self.bar.left - 24:
            self.transport.seek(min(max((at.x - self.bar.x) / self.bar.width, 0), 1) * self.transport.duration_s)
        elif not is_drag:
            self.transport.paused = not self.transport.paused

    def draw(self) -> None:
        canvas, transport = self.canvas, self.transport
        canvas.surface.fill(mix(NIGHT, NAVY, 0.4))
        canvas.bar(canvas.rect.move_to(height=3), SLATE)
        self._draw_play_button(Vector2(50, self.bar.y))
        head = self._place(transport.position_s)
        canvas.line([self.bar.topleft, self.bar.topright], SLATE, 8)
        canvas.line([self.bar.topleft, head], CYAN, 8)
        for time_s, was_hit in transport.marks:
            mark, colour = (canvas.tick, GOLD) if was_hit else (canvas.cross, ROSE)
            mark(self._place(time_s) - (0, 26), 10, colour)
        canvas.disc(head, 13, WHITE)
        clock = f"{_clock(transport.position_s)} / {_clock(transport.duration_s)}"
        canvas.text(clock, 24, width=180, midleft=(self.bar.right + 24, self.bar.y))
        canvas.text(f"{transport.speed:g}×", 26, GOLD, bold=True, midright=(canvas.rect.right - 14, self.bar.y))
        if transport.paused:
            keys = _("Space: play · Left, Right: step · Up, Down: speed · Home, End or click: seek · Esc: back")
        else:
            keys = _("Space: pause · Left, Right: seek · Up, Down: speed · Home, End or click: seek · Esc: back")
        canvas.text(keys, 22, MIST, width=canvas.rect.width - self.bar.x - 10, midleft=(self.bar.x - 4, 96))

    def _place(self, time_s: float) -> Vector2:
        return Vector2(self.bar.x + self.bar.width * min(time_s / max(self.transport.duration_s, 1e-9), 1), self.bar.y)

    def _draw_play_button(self, centre: Vector2) -> None:
        if self.transport.paused:
            self.canvas.polygon([centre + Vector2(20, 0).rotate(angle) for angle in (0, 120, 240)], WHITE)
        else:
            for x in (-9, 9):
                self.canvas.line([centre + Vector2(x, -13), centre + Vector2(x, 13)], WHITE, 9)


def _clock(time_s: float) -> str:
    minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
