"""Ribbons of light behind the player's hands and feet."""

from collections import deque
from itertools import pairwise

import numpy as np

from cuedid_game.app.view import Figure
from cuedid_game.skeleton import Tracking
from cuedid_game.ui.body import EXTREMITIES, apparent_height
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.theme import BLUE, CYAN, WHITE, mix
from cuedid_game.ui.viewport import Viewport

LENGTH_S = 0.28
_JOINTS = list(EXTREMITIES)
# In body heights between two sensor frames: less is jitter, and more is a tracking spike or another body.
_STEPS = (0.012, 0.35)


class Trails:
    """The recent places of the player's hands and feet. A seek starts them afresh, and a pause holds them."""

    def __init__(self) -> None:
        self.places: deque[tuple[float, np.ndarray]] = deque(maxlen=32)
        self._height = 0.0

    def follow(self, figure: Figure | None, time_s: float) -> None:
        if figure is None or (self.places and time_s < self.places[-1][0]):
            self.places.clear()
        while self.places and time_s - self.places[0][0] > LENGTH_S:
            self.places.popleft()
        if figure is not None:
            points = np.where(figure.states[_JOINTS, None] == Tracking.TRACKED, figure.points[_JOINTS], np.nan)
            if not self.places or not np.array_equal(points, self.places[-1][1], equal_nan=True):
                self.places.append((time_s, points))
                self._height = apparent_height(figure.points)

    def draw(self, canvas: Canvas, viewport: Viewport, time_s: float) -> None:
        height = self._height * viewport.zoom
        places = [(1 - (time_s - then_s) / LENGTH_S, viewport.to_canvas(points)) for then_s, points in self.places]
        for (older, starts), (newer, ends) in pairwise(places):
            steps = np.linalg.norm(ends - starts, axis=1).tolist()
            for start, end, step in zip(starts.tolist(), ends.tolist(), steps, strict=True):
                if _STEPS[0] * height < step < _STEPS[1] * height:
                    canvas.capsule(start, end, 0.02 * height * older, 0.02 * height * newer, mix(BLUE, CYAN, newer**2))
                    canvas.capsule(start, end, 0.007 * height * older, 0.007 * height * newer, mix(CYAN, WHITE, newer))
                    canvas.glow(end, 0.07 * height, BLUE, 0.6 * newer)
