"""A replay's timeline and keys."""

import pygame
from pygame import FRect, Surface, Vector2

from cuedid_game.app.view import Transport
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.theme import CYAN, GOLD, MIST, NAVY, NIGHT, ROSE, SLATE, WHITE, mix

SIZE = (1080, 124)
SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
SEEK_S = 3.0
_KEYS = "Space: {}      Left, Right: {}      Up, Down: speed      Home, End or click: seek"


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
        self.canvas = Canvas(surface, SIZE)
        self.transport = transport
        self.bar = FRect(110, 50, self.canvas.rect.width - 390, 0)

    def click(self, pixel: tuple[int, int], is_drag: bool) -> None:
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
        keys = _KEYS.format(*(("play", "step") if transport.paused else ("pause", "seek")))
        canvas.text(keys, 22, MIST, midleft=(self.bar.x - 4, 96))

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
