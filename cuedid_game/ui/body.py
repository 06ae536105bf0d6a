"""A figure as a body of light, with its skeleton inside like a constellation."""

from typing import NamedTuple

import numpy as np
import pygame
from pygame import Surface, Vector2

from cuedid_game.app.view import Figure
from cuedid_game.game.stance import SHOULDERS
from cuedid_game.skeleton import KINECT_V1, Joint, Tracking
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.theme import BLUE, CYAN, NAVY, WHITE, Colour, dim, mix
from cuedid_game.ui.viewport import Viewport

HANDS = (Joint.HAND_LEFT, Joint.HAND_RIGHT)
EXTREMITIES = (*HANDS, Joint.FOOT_LEFT, Joint.FOOT_RIGHT)

# Spans between joints, and the flesh around bones (its radius at either end), in body heights.
_SPANS = np.array([(0, 3), (4, 8), (4, 5), (8, 9), (12, 13), (16, 17)])
_SPAN_LENGTHS = np.array([0.40, 0.22, 0.19, 0.19, 0.26, 0.26])
_ARM = ((0.034, 0.026), (0.027, 0.018), (0.018, 0.026))
_LEG = ((0.050, 0.035), (0.035, 0.022), (0.022, 0.026))
_FLESH = {
    (first + index, first + index + 1): radii
    for first, limb in ((4, _ARM), (8, _ARM), (12, _LEG), (16, _LEG))
    for index, radii in enumerate(limb)
} | {(7, 21): (0.024, 0.015), (11, 23): (0.024, 0.015), (6, 22): (0.014, 0.010), (10, 24): (0.014, 0.010)}
_RIM = 0.011
_GLOW_REACH = 0.17
_GLOW_CELLS = 130  # Light is blurred on a grid with this many cells to a body's height.


class _Capsule(NamedTuple):
    start: Vector2
    end: Vector2
    radius: float
    end_radius: float


def apparent_height(points: np.ndarray) -> float:
    """How tall a figure would stand, in the units of its ``points``; 0 if too little of it is seen.

    Turning and bending only shorten spans and a tracking spike lengthens one, so the second longest is trusted.
    """
    lengths = np.linalg.norm(points[_SPANS[:, 0]] - points[_SPANS[:, 1]], axis=1) / _SPAN_LENGTHS
    seen = np.sort(lengths[np.isfinite(lengths)])
    return float(seen[-2:][0]) if len(seen) else 0.0


def shoulder_centre(points: np.ndarray) -> np.ndarray:
    return points[SHOULDERS].mean(axis=0)


def draw_body(canvas: Canvas, viewport: Viewport, figure: Figure, colour: Colour = CYAN) -> None:
    """Draw what is seen of a figure, exactly where the sensor put it. Inferred joints are hollow."""
    far = 2 * max(canvas.rect.size)
    points = viewport.to_canvas(figure.points).clip(-far, far)
    height = min(apparent_height(points), far)
    joints = {index: Vector2(point) for index, point in enumerate(points.tolist()) if np.isfinite(point).all()}
    if height < 10:
        return
    _draw_flesh(canvas, _flesh(joints, height), height, colour)
    _draw_constellation(canvas, joints, figure.states, height, colour)
    if figure.label:
        crown = joints.get(Joint.HEAD) or min(joints.values(), key=lambda joint: joint.y)
        _draw_label(canvas, figure.label, crown - (0, 0.1 * height), colour)


def _flesh(joints: dict[int, Vector2], height: float) -> list[_Capsule]:
    parts = [(joints[a], joints[b], *radii) for (a, b), radii in _FLESH.items() if a in joints and b in joints]
    if Joint.SHOULDER_LEFT in joints and Joint.SHOULDER_RIGHT in joints:
        parts += _trunk(joints, height)
    elif Joint.NECK in joints and Joint.SPINE_BASE in joints:
        parts.append((joints[Joint.NECK], joints[Joint.SPINE_BASE], 0.06, 0.06))
    if Joint.HEAD in joints:
        head = joints[Joint.HEAD]
        chin = head.move_towards(joints.get(Joint.NECK, head), 0.02 * height)
        parts.append((head + (head - chin) * 0.4, chin, 0.056, 0.046))
    return [_Capsule(start, end, radius * height, end_radius * height) for start, end, radius, end_radius in parts]


def _trunk(joints: dict[int, Vector2], height: float) -> list[tuple[Vector2, Vector2, float, float]]:
    """A chest that narrows to the waist and widens to the hips, or just the chest where the hips are out of view."""
    shoulders = [joints[index] for index in SHOULDERS]
    collar = shoulders[0].lerp(shoulders[1], 0.5)
    base = joints.get(Joint.SPINE_BASE, collar + Vector2(0, 0.28 * height))
    waist = collar.lerp(base, 0.64).lerp(joints.get(Joint.SPINE_MID, collar.lerp(base, 0.64)), 0.3)
    nape = collar.move_towards(joints.get(Joint.HEAD, collar), 0.02 * height)
    parts = [(joints.get(Joint.HEAD, collar), collar, 0.024, 0.03), (collar.lerp(base, 0.15), base, 0.06, 0.05)]
    for shoulder, hip in zip(shoulders, (Joint.HIP_LEFT, Joint.HIP_RIGHT), strict=True):
        chest = shoulder.lerp(collar, 0.55) + (base - collar) * 0.14
        flank = waist + (shoulder - collar) * 0.24
        parts += [(nape, shoulder, 0.03, 0.034), (chest, flank, 0.052, 0.042)]
        parts.append((flank, joints.get(hip, base), 0.042, 0.05))
    return parts


def _draw_flesh(canvas: Canvas, parts: list[_Capsule], height: float, colour: Colour) -> None:
    """A halo, a bright silhouette on it, and a soft dark core that leaves only the rim shining."""
    ends = np.array([end for part in parts for end in part[:2]]).reshape(-1, 2) * canvas.scale
    if not len(ends):
        return
    reach = _GLOW_REACH * height * canvas.scale
    corner, far_corner = ends.min(axis=0) - reach, ends.max(axis=0) + reach
    box = pygame.Rect(corner.tolist(), (far_corner - corner).tolist()).clip(canvas.surface.get_rect())
    if min(box.size) < 8:
        return

    def add_blurred(shade: Colour, growth: float, n_cells: int, blur: int, mode: int) -> None:
        shrink = min(1.0, n_cells / (height * canvas.scale))
        grid = Canvas(Surface((box.width * shrink + 2, box.height * shrink + 2), 0, 32))
        stretch = Vector2(grid.surface.size).elementwise() / Vector2(box.size)
        grid.scale = 1.0
        for start, end, *radii in parts:
            a, b = ((point * canvas.scale - box.topleft).elementwise() * stretch for point in (start, end))
            radius, end_radius = (max(0.0, r + growth * height) * canvas.scale * shrink for r in radii)
            grid.capsule(a, b, radius, end_radius, shade)
        soft = pygame.transform.box_blur(pygame.transform.box_blur(grid.surface, blur), blur)
        canvas.surface.blit(pygame.transform.smoothscale(soft, box.size), box, special_flags=mode)

    add_blurred(dim(mix(colour, BLUE, 0.65), 0.8), 0.008, _GLOW_CELLS // 2, 2, pygame.BLEND_RGB_ADD)
    rim = mix(colour, WHITE, 0.25)
    for part in parts:
        canvas.capsule(*part, rim)
    core = mix(NAVY, mix(colour, BLUE, 0.6), 0.42)
    shadow = (max(0, rim[0] - core[0]), max(0, rim[1] - core[1]), max(0, rim[2] - core[2]))
    add_blurred(shadow, -_RIM, 2 * _GLOW_CELLS, 1, pygame.BLEND_RGB_SUB)


def _draw_constellation(
    canvas: Canvas, joints: dict[int, Vector2], states: np.ndarray, height: float, colour: Colour
) -> None:
    tracked = (states == Tracking.TRACKED).tolist()
    for a, b in KINECT_V1.bones:
        if a in joints and b in joints and tracked[a] and tracked[b]:
            canvas.line([joints[a], joints[b]], mix(colour, BLUE, 0.35), 0.004 * height)
    for index, joint in joints.items():
        if index >= KINECT_V1.n_joints:
            break
        if not tracked[index]:
            canvas.ring(joint, 0.011 * height, colour, 0.003 * height)
        elif index in EXTREMITIES:
            canvas.glow(joint, 0.09 * height, colour, 0.9)
            canvas.disc(joint, 0.013 * height, WHITE)
        else:
            canvas.glow(joint, 0.028 * height, colour, 0.7)
            canvas.disc(joint, 0.005 * height, WHITE)


def _draw_label(canvas: Canvas, label: str, above: Vector2, colour: Colour) -> None:
    words = canvas.typeset(label, 46, WHITE, (480, 64), bold=True)
    tag = pygame.FRect(0, 0, words.width / canvas.scale + 48, 76).move_to(midbottom=above).clamp(canvas.rect)
    canvas.card(tag, NAVY, colour, 38)
    canvas.place(words, center=tag.center)
