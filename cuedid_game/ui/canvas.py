"""Drawing in units that suit any window."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from threading import Thread

import numpy as np
import pygame
from pygame import FRect, Surface, Vector2
from pygame.typing import Point

from cuedid_game.paths import ASSETS
from cuedid_game.ui import text as typesetting
from cuedid_game.ui.theme import NIGHT, WHITE, Colour, dim

BADGES = ("heart", "no-heart", "star", "no-star", "hand", "rock")
_UNBOUNDED = 10_000
_ROUNDING = Vector2(0.5)  # pygame cuts fractions off
_ADD = pygame.BLEND_RGB_ADD


class Canvas:
    """A surface, measured in units of which at least ``least`` fit across and down. At 1080p a unit is a pixel."""

    def __init__(self, surface: Surface, least: tuple[float, float] = (1080, 1080)) -> None:
        self.surface = surface
        self.scale = min(surface.width / least[0], surface.height / least[1])
        self.rect = FRect(0, 0, surface.width / self.scale, surface.height / self.scale)

    def locate(self, pixel: Point) -> Vector2:
        """Where a pixel of the window lies on this canvas."""
        return (Vector2(pixel) - self.surface.get_abs_offset()) / self.scale

    def pixels(self, length: float) -> int:
        return max(1, round(length * self.scale))

    def place(self, picture: Surface, opacity: float = 1.0, **anchor: Point) -> FRect:
        """Draw a picture, pixel for pixel, at an ``anchor`` such as ``center=(x, y)``."""
        rect = FRect(0, 0, picture.width / self.scale, picture.height / self.scale).move_to(**anchor)
        picture.set_alpha(round(255 * opacity))
        self.surface.blit(picture, (round(rect.x * self.scale), round(rect.y * self.scale)))
        return rect

    def typeset(
        self, text: str, size: float, colour: Colour, box: Point, bold: bool = False, centred: bool = True
    ) -> Surface:
        """A picture of ``text``, wrapped and shrunk to fit ``box``."""
        box_px = (self.pixels(box[0]), self.pixels(box[1]))
        return typesetting.render(text, self.pixels(size), colour, bold, box_px, centred)

    def fitting_size(self, text: str, size: float, box: Point) -> float:
        """The size, at most ``size``, at which bold ``text`` fits ``box``."""
        return (
            typesetting.fit(text, self.pixels(size), True, (self.pixels(box[0]), self.pixels(box[1])))[1] / self.scale
        )

    def text(
        self,
        text: str,
        size: float,
        colour: Colour = WHITE,
        *,
        width: float = _UNBOUNDED,
        bold: bool = False,
        opacity: float = 1.0,
        **anchor: Point,
    ) -> FRect:
        """Draw one line's height of text, shrunk if it is wider than ``width``."""
        box = (width, size * typesetting.LINE_HEIGHT)
        return self.place(self.typeset(text, size, colour, box, bold, centred=False), opacity, **anchor)

    def digits(self, text: str, size: float, colour: Colour, topright: Point) -> FRect:
        """A number that changes with every frame, set sign by sign so that nothing new is typeset."""
        taken = FRect(topright, (0, 0))
        for sign in reversed(text):
            picture = self.typeset(sign, size, colour, (_UNBOUNDED, _UNBOUNDED), True)
            pitch = size * 0.6 if sign.isdigit() else size * 0.28
            height = self.place(picture, midtop=(taken.left - pitch / 2, taken.top)).height
            taken = FRect(taken.left - pitch, taken.top, taken.width + pitch, height)
        return taken

    def shout(
        self, text: str, size: float, colour: Colour, opacity: float, centre: Point, width: float = _UNBOUNDED
    ) -> FRect:
        """Bold text with a dark edge, which can be read over anything. It is kept on the canvas."""
        words = _edged(self.typeset(text, size, colour, (width, size * typesetting.LINE_HEIGHT), True), self.pixels(4))
        room = FRect(0, 0, words.width / self.scale, words.height / self.scale).move_to(center=centre)
        return self.place(words, opacity, center=room.clamp(self.rect).center)

    def badge(self, name: str, centre: Point, size: float, opacity: float = 1.0, share: float = 1.0) -> None:
        """One of `BADGES`, ``size`` across, or the left ``share`` of it."""
        picture = badge_picture(name, self.pixels(size))
        part = picture.subsurface(0, 0, round(picture.width * share), picture.height)
        self.place(part, opacity, midleft=(centre[0] - picture.width / self.scale / 2, centre[1]))

    def card(self, rect: FRect, fill: Colour, edge: Colour, radius: float = 26, opacity: float = 0.9) -> None:
        """A rounded rectangle."""
        size = (self.pixels(rect.width), self.pixels(rect.height))
        radius_px = max(1, min(self.pixels(radius), min(size) // 2 - 1))
        self.place(_card(size, fill, edge, radius_px, self.pixels(2.5)), opacity, topleft=rect.topleft)

    def glow(self, centre: Point, radius: float, colour: Colour, brightness: float = 1.0) -> None:
        """Add soft light. Sizes and brightnesses come in steps, so that few pictures need keeping."""
        if brightness >= 1 / 32:
            scale = self.scale
            light, radius_px = _stepped_glow(int(min(radius, 300) * scale), colour, int(16 * brightness + 0.5))
            self.surface.blit(light, (centre[0] * scale - radius_px, centre[1] * scale - radius_px), None, _ADD)

    def bar(self, rect: FRect, colour: Colour) -> None:
        pygame.draw.rect(self.surface, colour, [round(length * self.scale) for length in rect], 0, self.pixels(3))

    def column(self, rect: FRect, top: Colour, foot: Colour) -> None:
        """A rectangle that shades from one colour to another."""
        ends = Surface((1, 2), 0, 32)
        ends.set_at((0, 0), top)
        ends.set_at((0, 1), foot)
        strip = pygame.transform.smoothscale(ends, (1, self.pixels(rect.height)))
        self.place(pygame.transform.scale(strip, (self.pixels(rect.width), strip.height)), topleft=rect.topleft)

    def disc(self, centre: Point, radius: float, colour: Colour) -> None:
        pygame.draw.aacircle(self.surface, colour, Vector2(centre) * self.scale, max(1.0, radius * self.scale))

    def ring(self, centre: Point, radius: float, colour: Colour, width: float) -> None:
        at = Vector2(centre) * self.scale
        pygame.draw.aacircle(self.surface, colour, at, self.pixels(radius), self.pixels(width))

    def ripple(self, centre: Point, radius: float, colour: Colour, width: float) -> None:
        """A ring that is not smoothed, for one that spreads too fast for that to show."""
        pygame.draw.circle(self.surface, colour, Vector2(centre) * self.scale, radius * self.scale, self.pixels(width))

    def polygon(self, corners: Sequence[Point], colour: Colour, smooth: bool = True) -> None:
        points = [(corner[0] * self.scale, corner[1] * self.scale) for corner in corners]
        pygame.draw.polygon(self.surface, colour, [(x + 0.5, y + 0.5) for x, y in points])
        if smooth:
            pygame.draw.aalines(self.surface, colour, True, points)

    def capsule(self, start: Point, end: Point, radius: float, end_radius: float, colour: Colour) -> None:
        """A line with round ends, which may taper."""
        surface, scale = self.surface, self.scale
        a, b = Vector2(start) * scale, Vector2(end) * scale
        radius, end_radius = radius * scale - 0.5, end_radius * scale - 0.5
        if a != b:
            across = (b - a).normalize().rotate(90)
            is_wide = max(radius, end_radius) > 0.8
            # pygame fills to whole pixels only, so the fill stops short and two smooth lines make each edge.
            for inset in (0.0, 0.45) if is_wide else (0.0,):
                near, far = across * max(radius - inset, 0), across * max(end_radius - inset, 0)
                pygame.draw.aaline(surface, colour, a + near, b + far)
                pygame.draw.aaline(surface, colour, a - near, b - far)
            if is_wide:
                near, far = across * max(radius - 0.8, 0), across * max(end_radius - 0.8, 0)
                start, end = a + _ROUNDING, b + _ROUNDING
                pygame.draw.polygon(surface, colour, (start + near, end + far, end - far, start - near))
        for centre, cap in ((a, radius), (b, end_radius)):
            if cap >= 1.5:
                disc = _disc(round(cap - 0.1), colour)
                surface.blit(disc, (round(centre.x) - disc.width // 2, round(centre.y) - disc.height // 2))

    def line(self, points: Sequence[Point], colour: Colour, width: float) -> None:
        for start, end in pairwise(points):
            self.capsule(start, end, width / 2, width / 2, colour)

    def thread(self, points: Sequence[Point], colour: Colour, width: float) -> None:
        """A line that is not smoothed: many times quicker to draw, for what is thin and moves fast."""
        pixels = [(point[0] * self.scale, point[1] * self.scale) for point in points]
        pygame.draw.lines(self.surface, colour, False, pixels, self.pixels(width))

    def hairline(self, start: Point, end: Point, colour: Colour) -> None:
        pygame.draw.aaline(self.surface, colour, Vector2(start) * self.scale, Vector2(end) * self.scale)

    def arc(self, centre: Point, radius: float, share: float, colour: Colour, width: float) -> None:
        """``share`` of a circle, clockwise from the top."""
        spokes = [Vector2(0, -1).rotate(angle) for angle in np.linspace(0, 360 * share, 2 + int(48 * share)).tolist()]
        outer, inner = ([spoke * (radius + side * width / 2) + centre for spoke in spokes] for side in (1, -1))
        self.polygon([*outer, *reversed(inner)], colour)

    def chevron(self, tip: Point, heading: Vector2, size: float, colour: Colour) -> None:
        """An arrowhead. ``heading`` has unit length."""
        wings = [heading.rotate(135) * size + tip, Vector2(tip), heading.rotate(-135) * size + tip]
        half = heading * size * 0.24
        self.polygon([*(point + half for point in wings), *(point - half for point in reversed(wings))], colour)

    def tick(self, centre: Point, size: float, colour: Colour) -> None:
        corners = ((-0.8, 0.05), (-0.25, 0.6), (0.8, -0.55))
        self.line([Vector2(corner) * size + centre for corner in corners], colour, size * 0.4)

    def cross(self, centre: Point, size: float, colour: Colour) -> None:
        for arm in (Vector2(size, size), Vector2(size, -size)):
            self.line([centre - arm * 0.7, centre + arm * 0.7], colour, size * 0.4)


@cache
def artwork(name: str) -> Surface:
    """A picture from assets/art, in the pixel format that is quickest to draw."""
    picture = pygame.image.load(ASSETS / "art" / name)
    has_alpha = picture.get_flags() & pygame.SRCALPHA
    converted = Surface(picture.size, has_alpha, 32)
    converted.blit(picture)
    return converted


def load_in_background(*names: str) -> None:
    """Have `artwork` ready by the time that it is needed. Decoding it would hold up the first screen."""
    Thread(target=lambda: [artwork(name) for name in names]).start()


@lru_cache(maxsize=64)
def badge_picture(name: str, size_px: int) -> Surface:
    row = artwork("badges.webp")
    whole = row.subsurface(BADGES.index(name) * row.height, 0, row.height, row.height)
    return pygame.transform.smoothscale(whole, (size_px, size_px))


@lru_cache(maxsize=64)
def _edged(words: Surface, edge_px: int) -> Surface:
    words.set_alpha(255)
    shadow, edged = words.copy(), Surface(Vector2(words.size) + Vector2(2 * edge_px), pygame.SRCALPHA)
    shadow.fill(NIGHT, special_flags=pygame.BLEND_RGB_MIN)
    middle = Vector2(edge_px)
    edged.fblits([(shadow, round(middle + Vector2(edge_px, 0).rotate(angle))) for angle in range(0, 360, 60)])
    edged.blit(words, middle)
    return edged


@lru_cache(maxsize=64)
def _card(size: tuple[int, int], fill: Colour, edge: Colour, radius: int, edge_px: int) -> Surface:
    """Only the corners need smoothing, so a small card is drawn large, shrunk, and stretched between its corners."""
    side = 2 * radius + 1
    large = Surface((3 * side, 3 * side), pygame.SRCALPHA)
    large.fill((*edge, 0))
    pygame.draw.rect(large, fill, large.get_rect(), border_radius=3 * radius)
    pygame.draw.rect(large, edge, large.get_rect(), 3 * edge_px, border_radius=3 * radius)
    small = pygame.transform.smoothscale(large, (side, side))
    card = Surface((max(size[0], side), max(size[1], side)), pygame.SRCALPHA)

    def thirds(picture: Surface) -> list[Surface]:
        columns, rows = (pairwise((0, radius, length - radius, length)) for length in picture.size)
        return [picture.subsurface(x0, y0, x1 - x0, y1 - y0) for (x0, x1), (y0, y1) in product(columns, rows)]

    for source, target in zip(thirds(small), thirds(card), strict=True):
        target.blit(pygame.transform.scale(source, target.size), special_flags=pygame.BLEND_RGBA_MAX)
    return card


@lru_cache(maxsize=256)
def _disc(radius_px: int, colour: Colour) -> Surface:
    """A body has dozens of round ends, and copying one takes a fraction of the time of smoothing it."""
    disc = Surface((2 * radius_px + 3,) * 2, pygame.SRCALPHA)
    disc.fill((*colour, 0))
    pygame.draw.aacircle(disc, colour, (radius_px + 1,) * 2, radius_px)
    return disc


@lru_cache(maxsize=2048)
def _stepped_glow(radius_px: int, colour: Colour, sixteenths: int) -> tuple[Surface, int]:
    radius_px = round(1.1 ** round(math.log(max(radius_px, 1), 1.1)))
    return glow_picture(radius_px, colour, sixteenths / 16), radius_px


@lru_cache(maxsize=1024)
def glow_picture(radius_px: int, colour: Colour, brightness: float) -> Surface:
    light = pygame.transform.smoothscale(_white_glow(), (2 * radius_px, 2 * radius_px))
    light.fill(dim(colour, brightness), special_flags=pygame.BLEND_RGB_MULT)
    return light


@cache
def _white_glow() -> Surface:
    across = np.linspace(-1, 1, 96)
    falloff = np.clip(1 - np.hypot(across, across[:, None]), 0, 1) ** 2
    light = Surface(falloff.shape, 0, 32)
    pygame.surfarray.blit_array(light, np.repeat(255 * falloff[..., None], 3, axis=2).astype(np.uint8))
    return light
