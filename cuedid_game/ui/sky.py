"""The nebula, and the stars that drift across it."""

from functools import lru_cache

import numpy as np
import pygame

from cuedid_game.ui.canvas import Canvas, artwork, glow_picture
from cuedid_game.ui.theme import WHITE, dim

_HORIZON = 0.84  # How far down the picture the planet begins.
_NARROWEST = 16 / 9  # A narrower screen crops the picture, so opening the panel costs no rescaling.
_STARS = np.random.default_rng(1).random((70, 3)).tolist()


def draw_sky(canvas: Canvas, now_s: float, brightness: float = 1.0) -> None:
    width, height = canvas.surface.size
    nebula = _nebula(max(width, round(height * _NARROWEST)), height)
    canvas.surface.blit(nebula, ((width - nebula.width) // 2, 0))
    stars = [
        (
            glow_picture(2 + round(5 * canvas.scale * nearness**3), WHITE, 1.0),
            ((x * width - now_s * canvas.scale * (2 + 9 * nearness**2)) % width, y * height * _HORIZON),
        )
        for x, y, nearness in _STARS
    ]
    canvas.surface.fblits(stars, pygame.BLEND_RGB_ADD)
    if brightness < 0.99:
        canvas.surface.fill(dim(WHITE, brightness), special_flags=pygame.BLEND_RGB_MULT)


@lru_cache(maxsize=2)
def _nebula(width: int, height: int) -> pygame.Surface:
    return pygame.transform.smoothscale(artwork("nebula.jpg"), (width, height))
