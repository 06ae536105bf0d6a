"""The stage: which part of the sensor's mirror view the screen shows, and the sky behind it."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pygame
from pygame import FRect, Vector2

from cuedid_game.game.body import Stance
from cuedid_game.game.cues import STAGE_BOTTOM, STAGE_HALF_WIDTH, STAGE_TOP, Flight
from cuedid_game.game.records import Camera
from cuedid_game.skeleton import project
from cuedid_game.ui.canvas import Canvas, artwork, glow_picture
from cuedid_game.ui.theme import BLUE, RED, WHITE, dim, mix

_BELOW_HANDS = -0.5
_FLIP = np.array([1.0, -1.0])
# The room that a player needs to raise an arm, in body heights from the point between the shoulders.
_PORTRAIT = (0.46, 0.48, -0.94)
_HORIZON = 0.84  # How far down the picture the planet begins.
_NARROWEST = 16 / 9  # A narrower screen crops the picture, so opening the panel costs no rescaling.
_STRIP = 32  # pixels
_RUSH_COLOURS = [dim(mix(BLUE, WHITE, 0.6), 0.3 + step / 10) for step in range(8)]
_STARS = np.random.default_rng(1).random((70, 3))


@dataclass(frozen=True)
class Viewport:
    """The sensor's axis lands on (``x``, ``y``) of the canvas, and the mirror view is magnified by ``zoom``."""

    x: float
    y: float
    zoom: float

    @classmethod
    def of_camera(cls, area: FRect) -> "Viewport":
        camera = Camera()
        return cls._framing(area, np.zeros(2), 1.0, camera.half_width, camera.half_height, -camera.half_height)

    @classmethod
    def of_stage(cls, area: FRect, stance: Stance, upper_body: bool = False) -> "Viewport":
        """The stage, without the legs if they take no part. On a tall screen it stands near the bottom."""
        bottom = _BELOW_HANDS if upper_body else STAGE_BOTTOM
        spare = max(0.0, area.height - area.width * (STAGE_TOP - bottom) / (2 * STAGE_HALF_WIDTH))
        area = area.move(0, 0.3 * spare)
        shoulders = project(np.array([stance.x_m, stance.y_m, stance.z_m]))
        return cls._framing(area, shoulders, stance.height_m / stance.z_m, STAGE_HALF_WIDTH, STAGE_TOP, bottom)

    @classmethod
    def of_body(cls, area: FRect, shoulders: np.ndarray, height: float) -> "Viewport":
        return cls._framing(area, shoulders, height, *_PORTRAIT)

    @classmethod
    def _framing(
        cls, area: FRect, origin: np.ndarray, unit: float, half_width: float, top: float, bottom: float
    ) -> "Viewport":
        zoom = min(area.width / (2 * half_width), area.height / (top - bottom)) / unit
        middle = origin[1] + unit * (top + bottom) / 2
        return cls(float(area.centerx - origin[0] * zoom), float(area.centery + middle * zoom), zoom)

    def towards(self, other: "Viewport", share: float) -> "Viewport":
        return Viewport(
            self.x + (other.x - self.x) * share,
            self.y + (other.y - self.y) * share,
            self.zoom + (other.zoom - self.zoom) * share,
        )

    def to_canvas(self, points: np.ndarray) -> np.ndarray:
        """Where ``points`` (..., 2) of the mirror view are drawn."""
        return points * _FLIP * self.zoom + (self.x, self.y)

    def to_mirror(self, at: Vector2) -> tuple[float, float]:
        return (at.x - self.x) / self.zoom, (self.y - at.y) / self.zoom

    def asteroid(self, flight: Flight, time_s: float) -> tuple[Vector2, float]:
        """The centre and radius of an asteroid's collision disc."""
        position = flight.position(time_s)
        return Vector2(self.to_canvas(project(position)).tolist()), float(flight.radius_m / position[2] * self.zoom)


def draw_sky(canvas: Canvas, now_s: float, brightness: float = 1.0) -> None:
    width, height = canvas.surface.size
    nebula = _nebula(max(width, round(height * _NARROWEST)), height)
    canvas.surface.blit(nebula, ((width - nebula.width) // 2, 0))
    across, down, nearness = _STARS.T
    xs = (across * width - now_s * canvas.scale * (2 + 9 * nearness**2)) % width
    places = np.column_stack([xs, down * height * _HORIZON]).tolist()
    canvas.surface.fblits(zip(_star_pictures(canvas.scale), places, strict=True), pygame.BLEND_RGB_ADD)
    if brightness < 0.99:
        canvas.surface.fill(dim(WHITE, brightness), special_flags=pygame.BLEND_RGB_MULT)


def draw_rush(canvas: Canvas, flown: float, speed: float) -> None:
    """Stars that stream out from the middle, the longer the greater the ``speed``. ``flown`` is its sum over time."""
    directions, phases, nearness = _STARS[:32].T
    outs = (phases + flown * (0.1 + 0.12 * nearness)) % 1
    ways = 0.56 * canvas.rect.width * np.column_stack([np.cos(math.tau * directions), np.sin(math.tau * directions)])
    middle = (canvas.rect.centerx, canvas.rect.height * 0.42)
    tails, heads = ((middle + ways * (0.3 + 0.7 * at[:, None] ** 2)).tolist() for at in (outs, outs + 0.03 * speed))
    for tail, head, out in zip(tails, heads, outs.tolist(), strict=True):
        if head[1] < canvas.rect.height * _HORIZON:
            canvas.hairline(tail, head, _RUSH_COLOURS[int(out * len(_RUSH_COLOURS))])


def draw_alarm(canvas: Canvas, strength: float) -> None:
    """Red light from the screen's sides. The middle stays as it is, so nothing flashes."""
    if step := round(8 * strength):
        width, height = canvas.surface.size
        left, right = _side_lights(canvas.pixels(170), step / 8)
        lights = [
            (light, (x, y)) for light, x in ((left, 0), (right, width - right.width)) for y in range(0, height, _STRIP)
        ]
        canvas.surface.fblits(lights, pygame.BLEND_RGB_ADD)


@lru_cache(maxsize=2)
def _star_pictures(scale: float) -> list[pygame.Surface]:
    return [glow_picture(2 + round(5 * scale * nearness**3), WHITE, 1.0) for nearness in _STARS[:, 2].tolist()]


@lru_cache(maxsize=9)
def _side_lights(width: int, strength: float) -> tuple[pygame.Surface, pygame.Surface]:
    light = glow_picture(width, RED, 0.7 * strength)
    halves = (light.subsurface(x, width, width, 1) for x in (width, 0))
    left, right = (pygame.transform.scale(half, (width, _STRIP)) for half in halves)
    return left, right


@lru_cache(maxsize=2)
def _nebula(width: int, height: int) -> pygame.Surface:
    return pygame.transform.smoothscale(artwork("nebula.jpg"), (width, height))
