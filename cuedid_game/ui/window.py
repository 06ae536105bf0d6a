"""The window: runs a `Show`, draws its views, and passes on what the player and the operator do."""

import gc
import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace

import pygame
from pygame import Event, FRect, Surface, Vector2
from threadpoolctl import threadpool_limits

from cuedid_game.app.view import TITLE, Icon, Panel, Show, View
from cuedid_game.errors import CuedIdError
from cuedid_game.texts import _
from cuedid_game.ui.canvas import artwork, badge_picture
from cuedid_game.ui.controls import Button
from cuedid_game.ui.panel import PANEL_KEYS, PANEL_SIZE, TIMELINE_SIZE, PanelPane, Timeline, steer
from cuedid_game.ui.pictures import draw_icon
from cuedid_game.ui.screen import Screen
from cuedid_game.ui.sound import Sounds
from cuedid_game.ui.text import list_fonts_in_background
from cuedid_game.ui.theme import NAVY, SLATE, WHITE

FRAME_RATE = 60
_LONGEST_STEP_S = 0.1  # A stall must not count as time spent on a button.
# Drawing lets go of the interpreter's lock a dozen times a frame. While another thread refits the model, each of
# those can cost the switch interval, which is 5 ms unless set.
_SWITCH_S = 0.0003
_MOUSE_IDLE_S = 3.0
_BRIDGE_S = 0.35
_REPEATING = {pygame.K_LEFT, pygame.K_RIGHT, pygame.K_BACKSPACE}
_REPEAT_AFTER_S, _REPEAT_EVERY_S = 0.4, 0.06
_STIRRING = {pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.KEYDOWN}
# With no screen to be had, SDL falls back on these without complaint, and the game would run unseen.
_INVISIBLE_DRIVERS = {"offscreen", "dummy", "evdev"}
_HINTS = {"SDL_WINDOWS_DPI_AWARENESS": "permonitorv2", "SDL_IME_SHOW_UI": "1", "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1"}
_SMALLEST = (320, 240)
_GAP_PX = 16
_CURE = "Run this on a desktop (over SSH, set DISPLAY), or add --headless."


def run(show: Show, *, fullscreen: bool = False, operator: bool = False, muted: bool = False) -> None:
    """Run ``show`` until it is done or the window is closed. With ``operator``, the panel has a window of its own."""
    clock = pygame.Clock()
    with Window(show, fullscreen=fullscreen, operator=operator, muted=muted) as window:
        while window.is_open and not show.done:
            window.advance(time.perf_counter())
            clock.tick(FRAME_RATE)


class Window:
    """The game's window and, if asked for, the operator's."""

    def __init__(
        self,
        show: Show,
        *,
        size: tuple[int, int] = (1600, 900),
        fullscreen: bool = False,
        operator: bool = False,
        muted: bool = False,
    ) -> None:
        self.main = open_window(TITLE, size)
        self.main.set_icon(badge_picture("rock", 64))
        self.second = open_window(f"{TITLE} operator", (500, 960)) if operator else None
        if self.second:
            _set_apart(self.main, self.second)
        self.is_open = True
        self.screen = Screen(self.main.get_surface())
        self.panel: PanelPane | None = None
        self.timeline: Timeline | None = None
        self._show = show
        self._view = View()
        self._sounds = Sounds(muted)
        self._is_fullscreen = False
        self._is_panel_toggled = False
        self._mice: dict[pygame.Window, Vector2] = {}
        self._mouse_idle_s = _MOUSE_IDLE_S
        self._drawn_s: float | None = None
        self._has_answered = False
        self._held_key, self._held_s = 0, 0.0
        self._bare_s = 0.0
        self._field: pygame.Rect | None = None
        if fullscreen:
            self._toggle_fullscreen()
        pygame.key.stop_text_input()
        list_fonts_in_background()
        artwork("logo.webp")

    def __enter__(self) -> "Window":
        gc.freeze()  # A full collection over everything imported so far would take a whole frame.
        self._usual_switch_s = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_S)
        self._thread_limit = threadpool_limits(1)  # A refit on every core would leave none for drawing.
        return self

    def __exit__(self, *_exception: object) -> None:
        for window in (self.main, self.second):
            if window:
                window.destroy()
        gc.unfreeze()
        self._thread_limit.restore_original_limits()
        sys.setswitchinterval(self._usual_switch_s)
        pygame.mixer.quit()
        pygame.display.quit()

    def advance(self, now_s: float) -> None:
        """One frame. The show is asked last, so that the newest skeleton is the one drawn."""
        elapsed_s = 0.0 if self._drawn_s is None else min(now_s - self._drawn_s, _LONGEST_STEP_S)
        self._drawn_s, self._has_answered = now_s, False
        for event in pygame.event.get():
            self._handle(event)
        self._repeat_key(elapsed_s)
        if self._show.done or not self.is_open:
            return
        self._view = self._bridged(self._show.update(now_s, self._pointer()), elapsed_s)
        if self._sounds.muted:
            self._view = replace(self._view, banner=" · ".join(filter(None, (self._view.banner, _("sound off")))))
        pressed = self.screen.follow(self._share_out(), self._view, elapsed_s)
        self._follow_field()
        self._sounds.volume = self._view.volume
        self._sounds.follow(self._view)
        self._draw(now_s)
        self._has_answered = False
        self._press(pressed)
        self._mouse_idle_s += elapsed_s
        pygame.mouse.set_visible(self._view.by_pointer or self._mouse_idle_s < _MOUSE_IDLE_S)

    def toggle_panel(self) -> None:
        self._is_panel_toggled = not self._is_panel_toggled

    def _bridged(self, view: View, elapsed_s: float) -> View:
        """Between two pages the show may wait a frame or two for the store. The first stays up, so nothing flickers."""
        is_bare = not (view.page or view.hud or view.arcade or view.notice or view.transport)
        self._bare_s = self._bare_s + elapsed_s if is_bare else 0.0
        if is_bare and self._bare_s < _BRIDGE_S and self._view.page and not self._view.arcade:
            return replace(view, page=self._view.page)
        return view

    def _follow_field(self) -> None:
        """An input method is on only while there is a field, and opens its list of candidates there."""
        menu, field = self.screen.menu, None
        if menu and menu.page.on_name:
            field = pygame.Rect(
                [length * self.screen.canvas.scale / density(self.main) for length in menu.layout.field]
            )
        if field and field != self._field:
            pygame.key.set_text_input_rect(field)
            pygame.key.start_text_input()
        elif self._field and not field:
            pygame.key.stop_text_input()
        self._field = field

    def _corner_button(self) -> FRect | None:
        """Where the mouse can do what Esc does, while no page offers a way back."""
        if self._view.back and not self._view.page and self._mouse_idle_s < _MOUSE_IDLE_S:
            return FRect(0, 0, 84, 84).move_to(bottomright=self.screen.canvas.rect.move(-24, -24).bottomright)
        return None

    def _share_out(self) -> Surface:
        """Give the panel and the timeline their places, and return what is left for the game."""
        view, surface = self._view, self.main.get_surface()
        width, height = surface.size
        self.panel = self.timeline = None
        if self.second:
            self.panel = PanelPane(self.second.get_surface(), view.panel or Panel())
        elif self._may_operate() and self._is_panel_toggled != bool(view.transport and view.panel):
            side = round(min(0.4 * width, height * PANEL_SIZE[0] / PANEL_SIZE[1]))
            width -= side
            self.panel = PanelPane(surface.subsurface(width, 0, side, height), view.panel or Panel())
        if view.transport:
            strip = round(TIMELINE_SIZE[1] * min(width, height) / TIMELINE_SIZE[0])
            height -= strip
            self.timeline = Timeline(surface.subsurface(0, height, width, strip), view.transport)
        return surface.subsurface(0, 0, width, height)

    def _may_operate(self) -> bool:
        return bool(self.second) or not (self._view.panel and self._view.panel.locked)

    def _draw(self, now_s: float) -> None:
        self.screen.draw(now_s)
        if corner := self._corner_button():
            self.screen.canvas.card(corner, NAVY, SLATE)
            draw_icon(
                self.screen.canvas,
                Icon.PAUSE if _is_in_play(self._view) else Icon.BACK,
                corner.center,
                48,
                WHITE,
            )
        if self.panel:
            self.panel.draw(self._mice.get(self.second or self.main))
        if self.timeline:
            self.timeline.draw()
        for window in (self.main, self.second):
            if window:
                window.flip()

    def _pointer(self) -> tuple[float, float] | None:
        """The mouse in the mirror view, unless it is busy with a page."""
        mouse = self._mice.get(self.main)
        if mouse is None or self.screen.menu:
            return None
        return self.screen.viewport.to_mirror(self.screen.canvas.locate(mouse))

    def _handle(self, event: Event) -> None:
        window, menu = getattr(event, "window", None) or self.main, self.screen.menu
        if event.type in _STIRRING and self._view.stir:
            self._view.stir()
        if event.type == pygame.WINDOWCLOSE and self.second and window is self.second:
            self._mice.pop(window, None)
            self.second.destroy()
            self.second = self.panel = None
        elif event.type in {pygame.QUIT, pygame.WINDOWCLOSE}:
            self.is_open = False
        elif event.type == pygame.MOUSEMOTION:
            self._move_mouse(window, Vector2(event.pos) * density(window), is_drag=bool(event.buttons[0]))
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(window, Vector2(event.pos) * density(window))
        elif event.type == pygame.KEYDOWN:
            self._held_key, self._held_s = event.key, 0.0
            self._key(event.key)
        elif event.type == pygame.TEXTINPUT and menu and menu.page.on_name:
            menu.write(event.text)
        elif event.type == pygame.TEXTEDITING and menu and menu.page.on_name:
            menu.entry.composing = event.text

    def _move_mouse(self, window: pygame.Window, pixel: Vector2, is_drag: bool) -> None:
        self._mice[window], self._mouse_idle_s = pixel, 0.0
        if window is self.main and self.screen.menu:
            self.screen.menu.point(self.screen.canvas.locate(pixel))
        if window is self.main and self.timeline and is_drag:
            self.timeline.click(pixel, is_drag)

    def _click(self, window: pygame.Window, pixel: Vector2) -> None:
        if self.panel and window is (self.second or self.main):
            self._press(self.panel.button_at(pixel))
        if window is self.main and self.screen.menu:
            self._press(self.screen.menu.click(self.screen.canvas.locate(pixel)))
        if window is self.main and self.timeline:
            self.timeline.click(pixel, is_drag=False)
        corner = self._corner_button()
        if window is self.main and corner and corner.collidepoint(self.screen.canvas.locate(pixel)):
            self._go_back()

    def _key(self, key: int) -> None:
        view, menu = self._view, self.screen.menu
        if key == pygame.K_F11:
            self._toggle_fullscreen()
        elif key == pygame.K_TAB and self._may_operate():
            self.toggle_panel()
        elif key == pygame.K_m and not (menu and menu.page.on_name):
            self._sounds.muted = not self._sounds.muted
        elif key == pygame.K_ESCAPE or (key == pygame.K_p and _is_in_play(view)):
            self._go_back()
        elif key in PANEL_KEYS and self._may_operate():
            if choices := view.panel and view.panel.choices[PANEL_KEYS.index(key) :]:
                self._act(choices[0].act)
        elif view.transport:
            steer(view.transport, key)
        elif menu:
            self._press(menu.key(key))

    def _repeat_key(self, elapsed_s: float) -> None:
        """Only harmless keys repeat. A held Enter or Esc would run through page after page."""
        self._held_s += elapsed_s
        if self._held_key in _REPEATING and self._held_s > _REPEAT_AFTER_S and pygame.key.get_pressed()[self._held_key]:
            self._held_s -= _REPEAT_EVERY_S
            self._key(self._held_key)

    def _go_back(self) -> None:
        if self._view.back:
            self._act(self._view.back)
        else:
            self.is_open = False

    def _press(self, button: Button | None) -> None:
        if button:
            self._act(button.choice.act)

    def _act(self, act: Callable[[], None]) -> None:
        """The view is out of date after an answer, so nothing more is taken until the next."""
        if not self._has_answered:
            self._has_answered = True
            self._sounds.play("press")
            act()

    def _toggle_fullscreen(self) -> None:
        self._is_fullscreen = not self._is_fullscreen
        if self._is_fullscreen:
            self.main.set_fullscreen(desktop=True)
        else:
            self.main.set_windowed()


def _is_in_play(view: View) -> bool:
    """Whether going back pauses a game."""
    return bool(view.back and (view.hud or view.arcade) and not (view.page or view.transport))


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
        fitted = round(size[0] * shrink), round(size[1] * shrink)
        window = pygame.Window(title, fitted, resizable=True, allow_high_dpi=True)
        window.minimum_size = _SMALLEST
        window.get_surface()
    except pygame.error as error:
        raise CuedIdError(f"No window could be opened: {error}. {_CURE}") from error
    return window


def density(window: pygame.Window) -> float:
    """Pixels to a point: 2 on a Retina screen, where the mouse and input methods count in points."""
    return window.get_surface().width / window.size[0]


def _set_apart(game: pygame.Window, operator: pygame.Window) -> None:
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
