"""A picture of a cue set around a body of average build."""

from itertools import cycle
from pathlib import Path

import numpy as np
import pygame
from pygame import FRect, Surface, Vector2

from cuedid_game.app.view import Figure
from cuedid_game.errors import CuedIdError
from cuedid_game.game.body import AVERAGE_ADULT, HALF_WIDTH, SHOULDER_HEIGHT
from cuedid_game.game.cues import STAGE_HALF_WIDTH, STAGE_TOP, Cue, CueSet, Region, throw
from cuedid_game.game.rules import ARM_REACH, HIP, LEG_REACH, SHOULDER_OFFSET
from cuedid_game.skeleton import Tracking, project
from cuedid_game.ui.body import draw_body
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.stage import Viewport
from cuedid_game.ui.theme import AMBER, BLUE, GOLD, MINT, MIST, NAVY, NIGHT, ROSE, SLATE, VIOLET, WHITE, Colour, mix
from cuedid_game.ui.window import open_window

DOT_S = 0.25
_SIZE = (1920, 1080)
_LABEL_WIDTH = 300
_COLOURS = (GOLD, MINT, ROSE, VIOLET, AMBER, WHITE)
# A body at rest, in body heights from the point between the shoulders.
_SPINE = ((0, -0.28), (0, -0.14), (0, 0.04), (0, 0.12))
_RIGHT_ARM = ((0.10, 0), (0.135, -0.17), (0.155, -0.31), (0.16, -0.355))
_RIGHT_LEG = ((0.05, -0.29), (0.06, -0.53), (0.065, -0.76), (0.08, -0.80))


def save_preview(cue_set: CueSet, path: Path) -> None:
    """Write the picture as a PNG file. This needs no display."""
    surface = Surface(_SIZE, 0, 32)
    draw_preview(surface, cue_set)
    try:
        with path.open("wb") as file:
            pygame.image.save(surface, file, "png")
    except OSError as error:
        raise CuedIdError(f"Cannot write {path}: {error.strerror}. Choose a file in a folder of yours.") from error


def show_preview(cue_set: CueSet) -> None:
    """Show the picture until its window is closed or Esc is pressed."""
    window = open_window("CuedId cues", (1600, 900))
    try:
        while True:
            draw_preview(window.get_surface(), cue_set)
            window.flip()
            events = [pygame.event.wait(500), *pygame.event.get()]
            if any(event.type == pygame.QUIT or event.dict.get("key") == pygame.K_ESCAPE for event in events):
                return
    finally:
        window.destroy()
        pygame.display.quit()


def draw_preview(surface: Surface, cue_set: CueSet) -> None:
    canvas = Canvas(surface, _SIZE)
    stage = FRect(0, 0, _SIZE[0] - 2 * _LABEL_WIDTH - 60, 930).move_to(center=canvas.rect.move(0, 30).center)
    viewport = Viewport.of_stage(stage, AVERAGE_ADULT)
    surface.fill(NIGHT)
    _draw_regions(canvas, viewport)
    draw_body(canvas, viewport, resting_figure())
    for side in (-1, 1):
        cues = [cue for cue in cue_set.cue if cue.region.side == side]
        cues.sort(key=lambda cue: -throw(cue, AVERAGE_ADULT, 0).origin_m[1])
        pitch = stage.height / max(len(cues), 1)
        for row, (cue, colour) in enumerate(zip(cues, cycle(_COLOURS[::side]))):
            label = Vector2(stage.centerx + side * (stage.width / 2 + 16), stage.top + (row + 0.5) * pitch)
            _draw_cue(canvas, viewport, cue, colour, label, min(34.0, pitch * 0.75))
    title = f"{cue_set.name}: {len(cue_set.cue)} cues, version {cue_set.version}"
    canvas.text(title, 44, width=1800, bold=True, midtop=(stage.centerx, stage.top - 92))
    legend = f"Numbers are regions. A path starts at its ring and has a dot every {DOT_S} s. Blue is within reach."
    canvas.text(legend, 28, MIST, midbottom=(stage.centerx, stage.bottom + 38))


def resting_figure() -> Figure:
    arm, leg, mirror = np.array(_RIGHT_ARM), np.array(_RIGHT_LEG), (-1, 1)
    points = _in_mirror(np.vstack([_SPINE, arm * mirror, arm, leg * mirror, leg]))
    return Figure(points, np.full(len(points), Tracking.TRACKED))


def _in_mirror(places: np.ndarray) -> np.ndarray:
    """The mirror view of ``places`` (n, 2), given in body heights from between the average adult's shoulders."""
    body = AVERAGE_ADULT
    return project(np.insert(places * body.height_m + (body.x_m, body.y_m), 2, body.z_m, axis=1))


def _draw_regions(canvas: Canvas, viewport: Viewport) -> None:
    def place(x: float, y: float) -> Vector2:
        return Vector2(viewport.to_canvas(_in_mirror(np.array([(x, y)])))[0].tolist())

    unit = place(1, 0).x - place(0, 0).x
    above_floor = FRect(0, 0, canvas.rect.width, place(0, -SHOULDER_HEIGHT).y)
    canvas.surface.set_clip([length * canvas.scale for length in above_floor])
    for side in (-1, 1):
        for x, y, reach in ((SHOULDER_OFFSET, 0.0, ARM_REACH), (*HIP, LEG_REACH)):
            canvas.disc(place(side * x, y), reach * unit, mix(NAVY, BLUE, 0.08))
    canvas.surface.set_clip(None)
    for region in Region:
        near, far = region.side * HALF_WIDTH, region.side * STAGE_HALF_WIDTH
        base, top = (0.0, STAGE_TOP) if region.is_upper else (-SHOULDER_HEIGHT, 0.0)
        corners = [place(near, base), place(far, base), place(far, top), place(near, top)]
        canvas.line([*corners, corners[0]], mix(NAVY, SLATE, 0.6), 2)
        at = place(0.85 * far, 0.58 if region.is_upper else -0.45)
        canvas.text(str(region.value), 130, mix(NAVY, SLATE, 0.5), bold=True, center=at)


def _draw_cue(canvas: Canvas, viewport: Viewport, cue: Cue, colour: Colour, label: Vector2, size: float) -> None:
    flight = throw(cue, AVERAGE_ADULT, start_s=0)
    far = 2 * max(_SIZE)
    path = viewport.to_canvas(project(flight.position(np.arange(0, flight.end_s, DOT_S / 5)))).clip(-far, far).tolist()
    start, radius = Vector2(path[0]), viewport.asteroid(flight, 0)[1]
    canvas.line([label, start], mix(NIGHT, colour, 0.35), 1.5)
    canvas.line(path, mix(NIGHT, colour, 0.8), 3)
    for dot in path[::5]:
        canvas.disc(dot, 5, colour)
    canvas.glow(start, radius * 1.5, colour, 0.6)
    canvas.ring(start, radius, colour, 4)
    words = canvas.typeset(f"{cue.id} ({cue.region.value})", size, colour, (_LABEL_WIDTH - 10, size * 1.3), bold=True)
    canvas.place(words, center=label + Vector2(cue.region.side * (words.width / canvas.scale / 2 + 8), 0))
