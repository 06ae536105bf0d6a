"""Whether there is a screen, and opening windows on it."""

import os
import sys

import pygame

from cuedid_game.errors import CuedIdError

# With no screen to be had, SDL falls back on these without complaint, and the game would run unseen.
_INVISIBLE_DRIVERS = {"offscreen", "dummy", "evdev"}
_HINTS = {"SDL_WINDOWS_DPI_AWARENESS": "permonitorv2", "SDL_IME_SHOW_UI": "1", "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1"}
_SMALLEST = (320, 240)
_GAP_PX = 16
_CURE = "Run this on a desktop (over SSH, set DISPLAY), or add --headless."


def has_display() -> bool:
    """Would somebody be able to see a window?"""
    try:
        return _probe()[0] not in _INVISIBLE_DRIVERS
    except CuedIdError:
        return False


def describe_display() -> str:
    """The desktop's size and driver, such as "1920 x 1080 (x11)". Raises `CuedIdError` if there is none."""
    driver, (width, height) = _probe()
    return f"{width} x {height} ({driver})"


def open_window(title: str, size: tuple[int, int]) -> pygame.Window:
    """A resizable window of ``size`` pixels, or smaller if the desktop is."""
    _start_video()
    desktop = pygame.display.get_desktop_sizes()[0]
    shrink = min(1.0, 0.9 * desktop[0] / size[0], 0.9 * desktop[1] / size[1])
    try:
        window = pygame.Window(title, (round(size[0] * shrink), round(size[1] * shrink)), resizable=True)
        window.minimum_size = _SMALLEST
        window.get_surface()
    except pygame.error as error:
        raise CuedIdError(f"No window could be opened: {error}. {_CURE}") from error
    return window


def set_apart(game: pygame.Window, operator: pygame.Window) -> None:
    """Put the operator's window on the first screen, and the game on the second or, failing that, beside it."""
    (width, height), *others = pygame.display.get_desktop_sizes()
    if others:
        game.position = (pygame.WINDOWPOS_CENTERED | 1,) * 2  # The low bits are SDL's number of the screen.
        return
    room = width - operator.size[0] - 3 * _GAP_PX
    if _SMALLEST[0] < room < game.size[0]:
        game.size = (room, game.size[1] * room // game.size[0])
    game.position = (_GAP_PX, (height - game.size[1]) // 2)
    operator.position = (width - operator.size[0] - _GAP_PX, (height - operator.size[1]) // 2)


def _probe() -> tuple[str, tuple[int, int]]:
    """The connection stays open: a bare X server resets when its last client leaves, and refuses the next."""
    _start_video()
    return pygame.display.get_driver(), pygame.display.get_desktop_sizes()[0]


def _start_video() -> None:
    asked_for = os.environ.get("SDL_VIDEODRIVER")
    no_display = CuedIdError(f"There is no display to open a window on. {_CURE}")
    if sys.platform == "linux" and not (asked_for or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise no_display
    for hint, value in _HINTS.items():
        os.environ.setdefault(hint, value)
    try:
        pygame.display.init()
    except pygame.error as error:
        raise no_display from error
    if pygame.display.get_driver() in _INVISIBLE_DRIVERS and not asked_for:
        pygame.display.quit()
        raise no_display
    if pygame.display.get_driver() == "x11":
        # Shared memory is always quick, while OpenGL may be a software renderer that takes a whole frame to copy.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
