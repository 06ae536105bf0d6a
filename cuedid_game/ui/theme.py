"""The colours, and the pace at which things move."""

import math

Colour = tuple[int, int, int]

WHITE = (244, 248, 255)
MIST = (176, 194, 226)
SLATE = (74, 92, 138)
NAVY = (17, 26, 58)
NIGHT = (8, 11, 28)
CYAN = (92, 226, 255)
BLUE = (30, 110, 235)
VIOLET = (190, 150, 255)
MINT = (120, 245, 190)
GOLD = (255, 214, 102)
AMBER = (255, 160, 58)
EMBER = (235, 84, 20)
ROSE = (255, 128, 150)
RED = (255, 50, 70)


def mix(start: Colour, end: Colour, amount: float) -> Colour:
    (red, green, blue), (to_red, to_green, to_blue), rest = start, end, 1 - amount
    return (
        round(red * rest + to_red * amount),
        round(green * rest + to_green * amount),
        round(blue * rest + to_blue * amount),
    )


def dim(colour: Colour, brightness: float) -> Colour:
    return mix((0, 0, 0), colour, brightness)


def ramp(progress: float) -> float:
    """Rise from 0 to 1 as ``progress`` does, quickly at first and then gently."""
    return 1 - (1 - min(max(progress, 0.0), 1.0)) ** 3


def easing(elapsed_s: float, lag_s: float) -> float:
    """The share of the way to its target that something moves in ``elapsed_s``, at any frame rate."""
    return 1 - math.exp(-elapsed_s / lag_s)


def pop(progress: float) -> float:
    """Rise from 0 as ``progress`` goes from 0 to 1, overshoot a little, and settle at 1."""
    left = min(max(progress, 0.0), 1.0) - 1
    return 1 + 2.7 * left**3 + 1.7 * left**2
