"""An asteroid's life: the warning, the flight, and its end in pieces or out of reach.

All of it is a function of the time, so a replay can pause and seek through it.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pygame
from pygame import Surface, Vector2

from cuedid_game.app.view import Hud
from cuedid_game.game.arcade.round import Ending, Fate
from cuedid_game.game.arcade.waves import Asteroid, AsteroidKind
from cuedid_game.game.cues import Flight
from cuedid_game.game.records import Result, Trial
from cuedid_game.skeleton import project
from cuedid_game.texts import _, number
from cuedid_game.ui.canvas import Canvas, artwork
from cuedid_game.ui.stage import Viewport
from cuedid_game.ui.theme import BLUE, CYAN, EMBER, GOLD, MINT, MIST, RED, ROSE, VIOLET, WHITE, Colour, mix, ramp

N_ROCKS = 3
N_TURNS = 60
AFTERMATH_S = 1.1
_EARLY_S = 0.1  # The frame that decided a trial can be a little ahead of the clock of the drawing.
_TURNS_A_SECOND = 30
_OVERSIZE = 1.08  # The rock's average outline is a little inside its picture.
_SPIKES = 1.4  # A mine's reach beyond the ball that hurts.
_TAIL_S = 0.5
_TAIL = np.linspace(1, 0, 14)
_WARNING_S = 0.8
_N_PIECES = 7
_SPARK_STEPS = 66  # one for each frame of the aftermath
_PIECE_RADIUS_PX = 48
_SPARKS = np.random.default_rng(2).random((24, 3)).tolist()


class Look(NamedTuple):
    """A kind's first row in the sheet of pictures, and its light, which cools from ``bright`` to ``deep``."""

    row: int
    bright: Colour
    deep: Colour


LOOKS = {
    AsteroidKind.ROCK: Look(0, GOLD, EMBER),
    AsteroidKind.TWIN: Look(N_ROCKS, VIOLET, (120, 50, 235)),
    AsteroidKind.ICE: Look(N_ROCKS + 1, CYAN, BLUE),
    AsteroidKind.SHARD: Look(N_ROCKS + 1, CYAN, BLUE),
    AsteroidKind.MINE: Look(N_ROCKS + 2, ROSE, RED),
    AsteroidKind.HEART: Look(0, ROSE, (220, 50, 140)),
}


def rock(row: int, time_s: float, radius_px: int) -> Surface:
    sheet = artwork("asteroids.webp")
    side = sheet.width // N_TURNS
    picture = sheet.subsurface(int(time_s * _TURNS_A_SECOND) % N_TURNS * side, row * side, side, side)
    return pygame.transform.smoothscale(picture, (round(2 * radius_px * _OVERSIZE),) * 2)


def draw_kind(
    canvas: Canvas, centre: Vector2, radius: float, kind: AsteroidKind, time_s: float, variant: int = 0
) -> None:
    """One asteroid. The kinds differ in shape, and not in colour alone."""
    is_mine = kind == AsteroidKind.MINE
    canvas.glow(centre, radius * 2.8, LOOKS[kind].deep, 0.75 + 0.25 * math.sin(12 * time_s) if is_mine else 0.9)
    if kind == AsteroidKind.HEART:
        canvas.badge("heart", centre, radius * (2.3 + round(2 * math.sin(9 * time_s)) / 16))
        return
    canvas.place(rock(_row(kind, variant), time_s, canvas.pixels(radius * (_SPIKES if is_mine else 1))), center=centre)
    if kind == AsteroidKind.TWIN:
        canvas.badge("hand", centre, radius * 1.4)


def draw_flight(
    canvas: Canvas, viewport: Viewport, flight: Flight, time_s: float, kind: AsteroidKind = AsteroidKind.ROCK
) -> None:
    if time_s < flight.start_s:
        _draw_warning(canvas, viewport, flight, flight.start_s - time_s, LOOKS[kind])
    elif time_s <= flight.end_s + _EARLY_S:
        centre, radius = viewport.asteroid(flight, time_s)
        ages = _TAIL[time_s - _TAIL * _TAIL_S >= flight.start_s]
        tail = viewport.to_canvas(project(flight.position(time_s - ages * _TAIL_S))).tolist()
        for age, place in zip(ages.tolist(), tail, strict=True):
            canvas.glow(place, radius * (1.7 - 1.2 * age), _cooled(LOOKS[kind], 0.4 + 0.6 * age), 0.6 - 0.4 * age)
        draw_kind(canvas, centre, radius, kind, time_s, _variant(flight))


def draw_asteroids(canvas: Canvas, viewport: Viewport, asteroids: Sequence[Asteroid], time_s: float) -> None:
    """A round's asteroids, with lightning between twins and a mine's path marked."""
    by_id = {asteroid.id: asteroid for asteroid in asteroids}
    for asteroid in asteroids:
        flight = asteroid.flight
        if asteroid.twin is not None and asteroid.twin < asteroid.id and time_s >= flight.start_s:
            ends = [viewport.asteroid(twin.flight, time_s)[0] for twin in (asteroid, by_id[asteroid.twin])]
            _draw_lightning(canvas, ends[0], ends[1], time_s)
        elif asteroid.kind == AsteroidKind.MINE and time_s < asteroid.meet_s:
            _draw_danger(canvas, viewport, asteroid, time_s)
    for asteroid in asteroids:
        draw_flight(canvas, viewport, asteroid.flight, time_s, asteroid.kind)


def draw_trial(canvas: Canvas, viewport: Viewport, trial: Trial, hud: Hud | None, time_s: float) -> None:
    """Show what came of a trial, for `AFTERMATH_S` after its end; in words too, while the game has its ``hud``."""
    age = _age(trial.end_s, time_s)
    if trial.flight is None or trial.result == Result.VOID or age is None:
        return
    centre, radius = viewport.asteroid(trial.flight, trial.end_s)
    if trial.result == Result.HIT:
        _draw_breaking(canvas, centre, radius, AsteroidKind.ROCK, _variant(trial.flight), age)
    if hud and trial.result == Result.MISS:
        _draw_words(canvas, _("Missed"), ROSE, centre, radius, age)
    elif hud and trial.flaw:
        _draw_words(canvas, _("No score"), MIST, centre, radius, age)
    elif hud:
        _draw_words(canvas, f"+{hud.gained}" if hud.gained else _("Hit!"), GOLD, centre, radius, age)


def draw_fate(canvas: Canvas, viewport: Viewport, fate: Fate, time_s: float) -> None:
    """Show what came of a round's asteroid. Only a hit sparkles."""
    if (age := _age(fate.time_s, time_s)) is None:
        return
    asteroid, kind = fate.asteroid, fate.asteroid.kind
    centre, radius = viewport.asteroid(asteroid.flight, fate.time_s)
    if fate.ending in (Ending.HIT, Ending.STRUCK):
        _draw_breaking(canvas, centre, radius, kind, _variant(asteroid.flight), age)
    elif age < 0.25:
        away = viewport.asteroid(asteroid.flight, time_s)[0]
        draw_kind(canvas, away, radius * (1 - age / 0.27), kind, time_s, _variant(asteroid.flight))
    if fate.ending == Ending.MISSED and 0.1 < age < 0.8:
        canvas.cross(centre, radius * 0.9 * ramp((age - 0.1) / 0.15) * ramp((0.8 - age) / 0.2), RED)
    if fate.ending == Ending.STRUCK:
        _draw_words(canvas, _("Ouch!"), ROSE, centre, radius, age)
    elif fate.ending == Ending.MISSED and (asteroid.twin is None or asteroid.twin > asteroid.id):
        _draw_words(canvas, _("Missed"), ROSE, centre, radius, age)
    elif fate.ending == Ending.DODGED:
        _draw_words(canvas, _("Dodged! +{points}").format(points=number(fate.points)), MINT, centre, radius, age)
    elif fate.points:
        _draw_words(canvas, f"+{number(fate.points)}", mix(LOOKS[kind].bright, WHITE, 0.2), centre, radius, age)


def draw_fireworks(canvas: Canvas, age_s: float) -> None:
    """Bursts to the left and right of the player, one after another."""
    kinds = cycle((AsteroidKind.ROCK, AsteroidKind.ICE, AsteroidKind.TWIN))
    for index, (kind, (across, down, size)) in enumerate(zip(kinds, _SPARKS[:7], strict=False)):
        if 0 < (age := (age_s - 0.17 * index) / AFTERMATH_S) < 1:
            x = 0.5 + (0.15 + 0.22 * across) * (-1) ** index
            centre = Vector2(x * canvas.rect.width, (0.3 + 0.4 * down) * canvas.rect.height)
            _draw_sparks(canvas, centre, 45 + 20 * size, LOOKS[kind], index, age)


def _age(end_s: float, time_s: float) -> float | None:
    """How much of the aftermath has passed, from 0 to 1, or None outside it."""
    return max(time_s - end_s, 0) / AFTERMATH_S if -_EARLY_S < time_s - end_s < AFTERMATH_S else None


def _variant(flight: Flight) -> int:
    return int(flight.start_s * 97)


def _row(kind: AsteroidKind, variant: int) -> int:
    return variant % N_ROCKS if kind == AsteroidKind.ROCK else LOOKS[kind].row


@lru_cache(maxsize=256)
def _cooled(look: Look, amount: float) -> Colour:
    return mix(look.bright, look.deep, amount)


def _draw_words(canvas: Canvas, words: str, colour: Colour, centre: Vector2, radius: float, age: float) -> None:
    canvas.shout(words, 64, colour, min(1.0, 3 * (1 - age)), centre - (0, radius + 50 + 70 * ramp(age)))


def _draw_warning(canvas: Canvas, viewport: Viewport, flight: Flight, wait_s: float, look: Look) -> None:
    """A ring that closes on the place where the asteroid will appear, and arrows the way that it will go."""
    centre, radius = viewport.asteroid(flight, flight.start_s)
    nearness, radius, colour = 1 - min(wait_s / _WARNING_S, 1.0), radius * 1.25, _cooled(look, 0.4)
    canvas.glow(centre, radius * 3, look.deep, 0.4 + 0.5 * nearness)
    canvas.place(_warning_sign(canvas.pixels(radius), colour, look.bright), center=centre)
    for quarter in range(4):
        inwards = Vector2(1, 0).rotate(45 + 90 * quarter + 90 * nearness)
        outer = radius * (2.4 - 1.1 * nearness)
        canvas.line([centre - inwards * outer, centre - inwards * (outer + radius * 0.3)], colour, radius * 0.13)
    course = viewport.asteroid(flight, flight.start_s + 0.3)[0] - centre
    if course:
        heading = course.normalize()
        for step in range(3):
            tip = centre + heading * radius * (2.1 + 0.7 * step + 0.4 * nearness)
            canvas.chevron(tip, heading, radius * 0.55, _cooled(look, step / 2))


@lru_cache(maxsize=32)
def _warning_sign(radius: int, rim: Colour, mark: Colour) -> Surface:
    """Drawn at twice its size and shrunk, which smooths it."""
    radius *= 2
    sign = Surface((2 * radius + 4,) * 2, pygame.SRCALPHA)
    sign.fill((*rim, 0))
    canvas, centre = Canvas(sign, sign.size), Vector2(radius + 2)
    canvas.ring(centre, radius, rim, radius * 0.13)
    canvas.capsule(centre - (0, radius * 0.45), centre + Vector2(0, radius * 0.1), radius * 0.14, radius * 0.09, mark)
    canvas.disc(centre + Vector2(0, radius * 0.48), radius * 0.12, mark)
    return pygame.transform.smoothscale_by(sign, 0.5)


def _draw_lightning(canvas: Canvas, start: Vector2, end: Vector2, time_s: float) -> None:
    """An arch, so that it clears the player's head."""
    shares = np.linspace(0, 1, 3 + int(start.distance_to(end) / 40)).tolist()
    across = (end - start).rotate(90) / max(start.distance_to(end), 1)
    rise = Vector2(0, -min(abs(end.x - start.x) * 0.22, 150))
    for colour, rate in ((LOOKS[AsteroidKind.TWIN].deep, -11), (VIOLET, 14)):
        sways = (rise + across * 14 * math.sin(2.1 * n + rate * time_s) for n in range(len(shares)))
        points = [start.lerp(end, at) + sway * math.sin(math.pi * at) for at, sway in zip(shares, sways, strict=True)]
        canvas.thread(points, colour, 4)


def _draw_danger(canvas: Canvas, viewport: Viewport, mine: Asteroid, time_s: float) -> None:
    """Dots along what is left of a mine's way in, and a ring where it will turn."""
    times = np.linspace(mine.flight.start_s, mine.meet_s, 16)[:-4]
    for dot in viewport.to_canvas(project(mine.flight.position(times[times > time_s]))).tolist():
        canvas.glow(dot, 22, RED)
    centre, radius = viewport.asteroid(mine.flight, mine.meet_s)
    canvas.glow(centre, radius * 2.4, RED, 0.6)
    canvas.ring(centre, radius * _SPIKES, RED, 5)


def _draw_sparks(canvas: Canvas, centre: Vector2, radius: float, look: Look, variant: int, age: float) -> None:
    """A flash, a ring, and sparks that fall as they cool."""
    canvas.glow(centre, radius * 4.5, _cooled(look, 0.6), 1 - 2.2 * age)
    if age < 0.3:
        ring = mix(WHITE, look.deep, age / 0.3)
        canvas.ripple(centre, radius * (1 + 3 * ramp(age / 0.3)), ring, 9 * (1 - age / 0.3))
    for tail, head, spent in _sparks_at(round(age * _SPARK_STEPS), variant % N_ROCKS):
        at = centre + head * radius
        canvas.thread([centre + tail * radius, at], _cooled(look, spent), 5 * (1 - spent))
        if spent < 0.7:
            canvas.glow(at, 18, look.deep, 1 - spent)


@lru_cache(maxsize=N_ROCKS * (_SPARK_STEPS + 1))
def _sparks_at(step: int, variant: int) -> list[tuple[Vector2, Vector2, float]]:
    """Each live spark's tail and head, in radii from the middle, and the share of its life that is spent."""
    sparks = []
    for direction, speed, life in _SPARKS:
        if (spent := step / _SPARK_STEPS / (0.4 + 0.6 * life)) < 1:
            path = Vector2(2 + 5 * speed, 0).rotate(360 * direction + 120 * variant)
            tail, head = (path * ramp(t) + (0, t * t) for t in (max(0.0, spent - 0.09), spent))
            sparks.append((tail, head, round(spent, 1)))
    return sparks


def _draw_breaking(
    canvas: Canvas, centre: Vector2, radius: float, kind: AsteroidKind, variant: int, age: float
) -> None:
    _draw_sparks(canvas, centre, radius, LOOKS[kind], variant, age)
    if kind == AsteroidKind.HEART:
        canvas.badge("heart", centre - (0, 40 * age), radius * (2.3 + round(8 * ramp(age)) / 4), max(0.0, 1 - 2 * age))
        return
    for index, piece in enumerate(_pieces(_row(kind, variant))):
        speed, spin = _SPARKS[index][1:]
        outwards = Vector2(radius, 0).rotate(360 * (index + 0.5) / _N_PIECES)
        at = centre + outwards * (0.55 + (1.6 + 2.4 * speed) * ramp(age)) + (0, 3 * radius * age**2)
        zoom = (1 - 0.5 * age) * radius * canvas.scale / _PIECE_RADIUS_PX
        canvas.place(
            pygame.transform.rotozoom(piece, 900 * (spin - 0.5) * age, zoom), min(1, 2.5 - 2.5 * age), center=at
        )


@lru_cache(maxsize=8)
def _pieces(row: int) -> list[Surface]:
    """An asteroid, cut into jagged wedges."""
    whole = rock(row, 0, _PIECE_RADIUS_PX)
    middle = Vector2(whole.size) / 2
    cuts = [[middle + point * _PIECE_RADIUS_PX for point in _crack(index)] for index in range(_N_PIECES)]
    pieces = []
    for cut, next_cut in zip(cuts, [*cuts[1:], cuts[0]], strict=True):
        piece = Surface(whole.size, pygame.SRCALPHA)
        pygame.draw.polygon(piece, "white", [*cut, *reversed(next_cut)])
        piece.blit(whole, special_flags=pygame.BLEND_RGBA_MULT)
        pieces.append(piece.subsurface(piece.get_bounding_rect().inflate(2, 2).clip(piece.get_rect())))
    return pieces


def _crack(index: int) -> list[Vector2]:
    """A zigzag outwards from the middle of a rock of radius 1."""
    heading = 360 * index / _N_PIECES
    return [Vector2(r, 0).rotate(heading + 22 * math.sin(5 * index + 9 * r)) for r in (0.15, 0.45, 0.75, 1.5)]
