"""Ribbons of light behind the player's hands and feet."""

import math
from collections import deque

import numpy as np

from cuedid_game.app.view import Figure
from cuedid_game.skeleton import Tracking
from cuedid_game.ui.body import EXTREMITIES, apparent_height
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.theme import BLUE, CYAN, WHITE
from cuedid_game.ui.viewport import Viewport

LENGTH_S = 0.28
_JOINTS = list(EXTREMITIES)
# In body heights. A shorter trail is jitter; a longer step between frames is a tracking spike or another body.
_SHORTEST, _LONGEST_STEP = 0.06, 0.35


class Trails:
    """The recent places of the player's hands and feet. A seek starts them afresh, and a pause holds them."""

    def __init__(self) -> None:
        self.places: deque[tuple[float, np.ndarray]] = deque(maxlen=32)
        self._height = 0.0
        self._is_tracked = np.zeros(len(_JOINTS), bool)

    def follow(self, figure: Figure | None, time_s: float) -> None:
        if figure is None or (self.places and time_s < self.places[-1][0]):
            self.places.clear()
        while self.places and time_s - self.places[0][0] > LENGTH_S:
            self.places.popleft()
        if figure is not None:
            points = figure.points[_JOINTS]
            if not self.places or not np.array_equal(points, self.places[-1][1], equal_nan=True):
                self.places.append((time_s, points))
                self._height = apparent_height(figure.points)
                self._is_tracked = figure.states[_JOINTS] == Tracking.TRACKED

    def draw(self, canvas: Canvas, viewport: Viewport, time_s: float) -> None:
        if len(self.places) < 3 or not self._height:
            return
        height = self._height * viewport.zoom
        freshness = np.array([1 - (time_s - then_s) / LENGTH_S for then_s, _ in self.places])
        for path in viewport.to_canvas(np.stack([points for _, points in self.places], axis=1)[self._is_tracked]):
            steps = np.linalg.norm(np.diff(path, axis=0), axis=1) / height
            if steps.max() < _LONGEST_STEP and math.dist(path[0], path[-1]) > _SHORTEST * height:
                _draw_ribbon(canvas, _rounded(np.column_stack([path, freshness])), height)


def _rounded(path: np.ndarray) -> np.ndarray:
    """Cut the corners off a path (points, columns), keeping its ends."""
    cut = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]], axis=1)
    return np.vstack([path[:1], cut.reshape(-1, path.shape[1]), path[-1:]])


def _draw_ribbon(canvas: Canvas, path: np.ndarray, height: float) -> None:
    """A blade that widens towards the newest of ``path``, whose rows are x, y and freshness."""
    along = np.gradient(path[:, :2], axis=0)
    across = along[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-6)
    for x, y, freshness in path.tolist():
        canvas.glow((x, y), 0.07 * height, BLUE, 0.4 * freshness)
    for width, colour in ((0.021, BLUE), (0.014, CYAN), (0.006, WHITE)):
        offset = across * path[:, 2:] ** 1.3 * width * height
        canvas.polygon([*(path[:, :2] + offset).tolist(), *(path[:, :2] - offset)[::-1].tolist()], colour)
