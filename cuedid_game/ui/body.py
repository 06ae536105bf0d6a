"""A figure as a body of light, with its skeleton inside like a constellation, and ribbons behind its limbs."""

import math
from collections import deque

import numpy as np
import pygame
from pygame import Surface, Vector2

from cuedid_game.app.view import Figure
from cuedid_game.game.body import SHOULDERS
from cuedid_game.skeleton import KINECT_V1, Joint, Tracking
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.stage import Viewport
from cuedid_game.ui.theme import BLUE, CYAN, WHITE, Colour, mix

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
_RIM = 0.009
_MOST_GLOWS = 6  # along one bone, which a tracking spike can make any length
_CORE = (16, 46, 104)

TRAIL_S = 0.28
_JOINTS = list(EXTREMITIES)
# In body heights. A shorter trail is jitter; a longer step between frames is a tracking spike or another body.
_SHORTEST, _LONGEST_STEP = 0.06, 0.35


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
    joints = {index: Vector2(point) for index, point in enumerate(points.tolist()) if math.isfinite(sum(point))}
    if height < 10:
        return
    if len(parts := _flesh(joints, height)):
        _draw_flesh(canvas, parts, height, colour)
    _draw_constellation(canvas, joints, figure.states, height, colour)


def _flesh(joints: dict[int, Vector2], height: float) -> np.ndarray:
    """The body as capsules (n, 6): x and y of one end and of the other, then the radii there."""
    parts = [(joints[a], joints[b], *radii) for (a, b), radii in _FLESH.items() if a in joints and b in joints]
    if Joint.SHOULDER_LEFT in joints and Joint.SHOULDER_RIGHT in joints:
        parts += _trunk(joints, height)
    elif Joint.NECK in joints and Joint.SPINE_BASE in joints:
        parts.append((joints[Joint.NECK], joints[Joint.SPINE_BASE], 0.06, 0.06))
    if Joint.HEAD in joints:
        head = joints[Joint.HEAD]
        chin = head.move_towards(joints.get(Joint.NECK, head), 0.02 * height)
        parts.append((head + (head - chin) * 0.4, chin, 0.056, 0.046))
    return np.array([(*start, *end, r * height, end_r * height) for start, end, r, end_r in parts])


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


def _draw_flesh(canvas: Canvas, parts: np.ndarray, height: float, colour: Colour) -> None:
    """A halo, a bright silhouette on it, and a soft dark core that leaves only the rim shining."""
    halo, rim = mix(colour, BLUE, 0.65) if colour == CYAN else colour, mix(colour, WHITE, 0.25)
    capsules = parts.tolist()
    for x, y, end_x, end_y, radius, end_radius in capsules:
        n_glows = int(math.hypot(end_x - x, end_y - y) / (0.1 * height) + 0.65)
        for share in ((index + 0.5) / n_glows for index in range(min(n_glows, _MOST_GLOWS))):
            reach = radius + (end_radius - radius) * share + 0.075 * height
            canvas.glow((x + (end_x - x) * share, y + (end_y - y) * share), reach, halo, 0.62)
    for x, y, end_x, end_y, radius, end_radius in capsules:
        canvas.capsule((x, y), (end_x, end_y), radius, end_radius, rim)
    red, green, blue = (pygame.Color(rim) - pygame.Color(mix(_CORE, halo, 0.15))).rgb
    _darken_core(canvas.surface, parts * canvas.scale, height * canvas.scale, (red, green, blue))


def _darken_core(surface: Surface, parts: np.ndarray, height_px: float, colour: Colour) -> None:
    """Take ``colour`` out of the capsules, all but their rims, through a coarse grid that is blurred.

    Blurring at the window's resolution would take most of a frame.
    """
    ends, cell = parts[:, :4].reshape(-1, 2), max(height_px / 135, 1.0)
    margins = parts[:, 4:].reshape(-1, 1) + 2 * cell
    corner, far_corner = (ends - margins).min(axis=0), (ends + margins).max(axis=0)
    box = pygame.Rect(corner.tolist(), (far_corner - corner).tolist()).clip(surface.get_rect())
    if min(box.size) < 2 * cell:
        return
    n_cells = (np.array(box.size) / cell).astype(int)
    # The grid is drawn twice too fine and shrunk. Enlarging then puts its outer cells' centres on the box's edges.
    fine = Surface((2 * n_cells + 2).tolist(), 0, 32)
    points = ((ends - box.topleft) * 2 * n_cells / box.size + 1).reshape(-1, 2, 2)
    radii = np.maximum(parts[:, 4:] - _RIM * height_px, 0) * 2 / cell
    along = points[:, 1] - points[:, 0]
    across = along[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-6)
    offsets = across[:, None] * np.maximum(radii[..., None] - 0.5, 0)
    for side, other_side in zip((points + offsets).tolist(), (points - offsets).tolist(), strict=True):
        pygame.draw.polygon(fine, colour, side + other_side[::-1])
    for centre, radius in zip((points + 0.5).reshape(-1, 2).tolist(), (radii + 0.4).ravel().tolist(), strict=True):
        pygame.draw.circle(fine, colour, centre, radius)
    grid = pygame.transform.box_blur(pygame.transform.smoothscale(fine, (n_cells + 1).tolist()), 1)
    surface.blit(pygame.transform.smoothscale(grid, box.size), box, special_flags=pygame.BLEND_RGB_SUB)


def _draw_constellation(
    canvas: Canvas, joints: dict[int, Vector2], states: np.ndarray, height: float, colour: Colour
) -> None:
    tracked, bright = (states == Tracking.TRACKED).tolist(), mix(colour, WHITE, 0.7)
    for a, b in KINECT_V1.bones:
        if a in joints and b in joints and tracked[a] and tracked[b]:
            canvas.hairline(joints[a], joints[b], colour)
    for index, joint in joints.items():
        if index >= KINECT_V1.n_joints:
            break
        if not tracked[index]:
            canvas.ring(joint, 0.011 * height, colour, 0.003 * height)
        elif index in EXTREMITIES:
            canvas.glow(joint, 0.09 * height, colour, 0.9)
            canvas.disc(joint, 0.013 * height, WHITE)
        else:
            canvas.glow(joint, 0.02 * height, bright)


class Trails:
    """The recent places of the player's hands and feet. A seek starts them afresh, and a pause holds them."""

    def __init__(self) -> None:
        self.places: deque[tuple[float, np.ndarray]] = deque(maxlen=32)
        self._height = 0.0
        self._is_tracked = np.zeros(len(_JOINTS), bool)

    def follow(self, figure: Figure | None, time_s: float) -> None:
        if figure is None or (self.places and time_s < self.places[-1][0]):
            self.places.clear()
        while self.places and time_s - self.places[0][0] > TRAIL_S:
            self.places.popleft()
        if figure is not None:
            points = figure.points[_JOINTS]
            if not self.places or not np.array_equal(points, self.places[-1][1], equal_nan=True):
                self.places.append((time_s, points))
                self._height = apparent_height(figure.points)
                self._is_tracked = figure.states[_JOINTS] == Tracking.TRACKED

    def draw(self, canvas: Canvas, viewport: Viewport, time_s: float, colour: Colour = CYAN) -> None:
        if len(self.places) < 3 or not self._height:
            return
        height = self._height * viewport.zoom
        freshness = np.array([1 - (time_s - then_s) / TRAIL_S for then_s, _ in self.places])
        for path in viewport.to_canvas(np.stack([points for _, points in self.places], axis=1)[self._is_tracked]):
            steps = np.linalg.norm(np.diff(path, axis=0), axis=1) / height
            if steps.max() < _LONGEST_STEP and math.dist(path[0], path[-1]) > _SHORTEST * height:
                _draw_ribbon(canvas, _rounded(np.column_stack([path, freshness])), height, colour)


def _rounded(path: np.ndarray) -> np.ndarray:
    """Cut the corners off a path (points, columns), keeping its ends."""
    cut = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]], axis=1)
    return np.vstack([path[:1], cut.reshape(-1, path.shape[1]), path[-1:]])


def _draw_ribbon(canvas: Canvas, path: np.ndarray, height: float, colour: Colour) -> None:
    """A blade that widens towards the newest of ``path``, whose rows are x, y and freshness."""
    along = np.gradient(path[:, :2], axis=0)
    across = along[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-6)
    for x, y, freshness in path[::-2].tolist():
        canvas.glow((x, y), 0.07 * height, BLUE, 0.7 * freshness)
    for width, layer in ((0.021, BLUE), (0.014, colour), (0.006, WHITE)):
        offset = across * path[:, 2:] ** 1.3 * width * height
        canvas.polygon([*(path[:, :2] + offset).tolist(), *(path[:, :2] - offset)[::-1].tolist()], layer, layer == BLUE)
