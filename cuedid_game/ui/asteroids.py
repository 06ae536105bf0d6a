"""An asteroid's life: the warning, the flight, and its end in pieces or out of reach.

All of it is a function of the time, so a replay can pause and seek through it.
"""

import math
from functools import lru_cache

import numpy as np
import pygame
from pygame import Surface, Vector2

from cuedid_game.app.view import Hud
from cuedid_game.game.cues import Flight
from cuedid_game.game.records import Result, Trial
from cuedid_game.ui.canvas import Canvas, artwork
from cuedid_game.ui.stage import Viewport
from cuedid_game.ui.theme import AMBER, EMBER, GOLD, MIST, ROSE, WHITE, mix, ramp

N_ROCKS = 3
N_TURNS = 60
AFTERMATH_S = 1.1
_EARLY_S = 0.1  # The frame that decided a trial can be a little ahead of the clock of the drawing.
_TURNS_A_SECOND = 30
_OVERSIZE = 1.08  # The rock's average outline is a little inside its picture.
_TAIL_S = 0.5
_WARNING_S = 0.8
_N_SHARDS = 7
_SPARKS = np.random.default_rng(2).random((36, 3)).tolist()


def rock(kind: int, time_s: float, radius_px: int) -> Surface:
    sheet = artwork("asteroids.webp")
    side = sheet.height // N_ROCKS
    picture = sheet.subsurface(int(time_s * _TURNS_A_SECOND) % N_TURNS * side, kind % N_ROCKS * side, side, side)
    return pygame.transform.smoothscale(picture, (round(2 * radius_px * _OVERSIZE),) * 2)


def draw_rock(canvas: Canvas, centre: Vector2, radius: float, kind: int, time_s: float) -> None:
    canvas.glow(centre, radius * 2.8, EMBER, 0.9)
    canvas.place(rock(kind, time_s, canvas.pixels(radius)), center=centre)


def draw_flight(canvas: Canvas, viewport: Viewport, flight: Flight, time_s: float) -> None:
    if time_s < flight.start_s:
        _draw_warning(canvas, viewport, flight, flight.start_s - time_s)
    elif time_s <= flight.end_s:
        for age in np.linspace(1, 0, 22).tolist():
            if (then_s := time_s - age * _TAIL_S) >= flight.start_s:
                centre, radius = viewport.asteroid(flight, then_s)
                canvas.glow(centre, radius * (1.7 - 1.2 * age), mix(AMBER, EMBER, age), 0.5 - 0.35 * age)
        draw_rock(canvas, *viewport.asteroid(flight, time_s), _kind(flight), time_s)


def draw_fate(canvas: Canvas, viewport: Viewport, trial: Trial, hud: Hud | None, time_s: float) -> None:
    """Show what came of a trial, for `AFTERMATH_S` after its end; in words too, while the game has its ``hud``."""
    if trial.flight is None or trial.result == Result.VOID or not -_EARLY_S < time_s - trial.end_s < AFTERMATH_S:
        return
    age = max(time_s - trial.end_s, 0) / AFTERMATH_S
    centre, radius = viewport.asteroid(trial.flight, trial.end_s)
    if trial.result == Result.HIT:
        _draw_burst(canvas, centre, radius, age)
        _draw_shards(canvas, centre, radius, _kind(trial.flight), age)
    if hud is None:
        return
    if trial.result == Result.MISS:
        words, size, colour = "Missed", 60, ROSE
    elif trial.flaw:
        words, size, colour = "No score", 60, MIST
    else:
        words, size, colour = f"+{hud.gained}" if hud.gained else "Hit!", 80, GOLD
    above = centre - (0, radius + 70 + 70 * ramp(age))
    at = pygame.FRect(0, 0, 320, 130).move_to(center=above).clamp(canvas.rect).center
    canvas.shout(words, size, colour, min(1.0, 3 * (1 - age)), at)


def _kind(flight: Flight) -> int:
    return int(flight.start_s * 97)


def _draw_warning(canvas: Canvas, viewport: Viewport, flight: Flight, wait_s: float) -> None:
    """A ring that closes on the place where the asteroid will appear, and arrows the way that it will go."""
    centre, radius = viewport.asteroid(flight, flight.start_s)
    nearness, radius = 1 - min(wait_s / _WARNING_S, 1.0), radius * 1.25
    canvas.glow(centre, radius * 3, EMBER, 0.4 + 0.5 * nearness)
    canvas.ring(centre, radius, AMBER, radius * 0.13)
    for quarter in range(4):
        inwards = Vector2(1, 0).rotate(45 + 90 * quarter + 90 * nearness)
        outer = radius * (2.4 - 1.1 * nearness)
        canvas.line([centre - inwards * outer, centre - inwards * (outer + radius * 0.3)], AMBER, radius * 0.13)
    canvas.capsule(centre - (0, radius * 0.45), centre + Vector2(0, radius * 0.1), radius * 0.14, radius * 0.09, GOLD)
    canvas.disc(centre + Vector2(0, radius * 0.48), radius * 0.12, GOLD)
    course = viewport.asteroid(flight, flight.start_s + 0.3)[0] - centre
    if course:
        heading = course.normalize()
        for step in range(3):
            tip = centre + heading * radius * (2.1 + 0.7 * step + 0.4 * nearness)
            canvas.chevron(tip, heading, radius * 0.55, mix(GOLD, EMBER, step / 2))


def _draw_burst(canvas: Canvas, centre: Vector2, radius: float, age: float) -> None:
    canvas.glow(centre, radius * 4.5, AMBER, 1 - 2.2 * age)
    if age < 0.3:
        canvas.ring(centre, radius * (1 + 3 * ramp(age / 0.3)), mix(WHITE, EMBER, age / 0.3), 9 * (1 - age / 0.3))
    for direction, speed, life in _SPARKS:
        spent = age / (0.4 + 0.6 * life)
        if spent < 1:
            path = Vector2(radius * (2 + 5 * speed), 0).rotate(360 * direction)
            head, tail = (centre + path * ramp(t) + (0, radius * t * t) for t in (spent, max(0.0, spent - 0.07)))
            canvas.capsule(tail, head, 0.5, 4 * (1 - spent), mix(GOLD, EMBER, spent))
            canvas.glow(head, 16, EMBER, 1 - spent)


def _draw_shards(canvas: Canvas, centre: Vector2, radius: float, kind: int, age: float) -> None:
    for index, shard in enumerate(_shards(kind % N_ROCKS, canvas.pixels(radius))):
        _, speed, spin = _SPARKS[index]
        outwards = Vector2(radius, 0).rotate(360 * (index + 0.5) / _N_SHARDS)
        at = centre + outwards * (0.55 + (1.6 + 2.4 * speed) * ramp(age)) + (0, 3 * radius * age**2)
        tumbled = pygame.transform.rotozoom(shard, 900 * (spin - 0.5) * age, 1 - 0.5 * age)
        canvas.place(tumbled, min(1.0, 2.5 * (1 - age)), center=at)


@lru_cache(maxsize=4)
def _shards(kind: int, radius_px: int) -> list[Surface]:
    """The rock, cut into jagged wedges."""
    whole = rock(kind, 0, radius_px)
    middle = Vector2(whole.size) / 2
    cuts = [[middle + point * radius_px for point in _crack(index)] for index in range(_N_SHARDS)]
    shards = []
    for cut, next_cut in zip(cuts, [*cuts[1:], cuts[0]], strict=True):
        shard = Surface(whole.size, pygame.SRCALPHA)
        pygame.draw.polygon(shard, "white", [*cut, *reversed(next_cut)])
        shard.blit(whole, special_flags=pygame.BLEND_RGBA_MULT)
        shards.append(shard.subsurface(shard.get_bounding_rect().inflate(2, 2).clip(shard.get_rect())))
    return shards


def _crack(index: int) -> list[Vector2]:
    """A zigzag outwards from the middle of a rock of radius 1."""
    heading = 360 * index / _N_SHARDS
    return [Vector2(r, 0).rotate(heading + 22 * math.sin(5 * index + 9 * r)) for r in (0.15, 0.45, 0.75, 1.5)]
