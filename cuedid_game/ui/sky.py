"""The nebula, and the stars that drift across it."""

from functools import lru_cache

import numpy as np
import pygame

from cuedid_game.ui.canvas import Canvas, artwork
from cuedid_game.ui.theme import MIST, WHITE

_HORIZON = 0.84  # How far down the picture the planet begins.
_STARS = np.random.default_rng(1).random((70, 3)).tolist()


def draw_sky(canvas: Canvas, now_s: float) -> None:
    canvas.surface.blit(_nebula(canvas.surface.size))
    width, height = canvas.rect.size
    for x, y, nearness in _STARS:
        at = ((x * width - now_s * (2 + 9 * nearness**2)) % width, y * height * _HORIZON)
        canvas.glow(at, 3 + 4 * nearness**3, WHITE)
        if nearness > 0.8:
            canvas.glow(at, 20, MIST, 0.25)


@lru_cache(maxsize=2)
def _nebula(size: tuple[int, int]) -> pygame.Surface:
    return pygame.transform.smoothscale(artwork("nebula.jpg"), size)
