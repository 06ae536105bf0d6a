"""The window: runs a `Show`, draws its views, and passes on what the player and the operator do."""

import gc
import sys
import time
from dataclasses import replace

import pygame
from pygame import Event, Surface
from threadpoolctl import threadpool_limits

from cuedid_game.app.view import Panel, Show, View
from cuedid_game.ui import fonts, panel, timeline
from cuedid_game.ui.asteroids import rock
from cuedid_game.ui.buttons import Button
from cuedid_game.ui.canvas import artwork
from cuedid_game.ui.display import open_window, set_apart
from cuedid_game.ui.layout import TITLE
from cuedid_game.ui.panel import PanelPane
from cuedid_game.ui.screen import Screen
from cuedid_game.ui.sound import Sounds
from cuedid_game.ui.timeline import Timeline

FRAME_RATE = 60
_LONGEST_STEP_S = 0.1  # A stall must not count as time spent on a button.
# Drawing lets go of the interpreter's lock a dozen times a frame. While another thread refits the model, each of
# those can cost the switch interval, which is 5 ms unless set.
_SWITCH_S = 0.0003
_MOUSE_IDLE_S = 3.0
_REPEATING = {pygame.K_LEFT, pygame.K_RIGHT, pygame.K_BACKSPACE}
_REPEAT_AFTER_S, _REPEAT_EVERY_S = 0.4, 0.06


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
        self.main.set_icon(rock(0, 0, 30))
        self.second = open_window(f"{TITLE} operator", (500, 960)) if operator else None
        if self.second:
            set_apart(self.main, self.second)
        self.is_open = True
        self.screen = Screen(self.main.get_surface())
        self.panel: PanelPane | None = None
        self.timeline: Timeline | None = None
        self._show = show
        self._view = View()
        self._sounds = Sounds(muted)
        self._is_fullscreen = False
        self._is_panel_toggled = False
        self._mice: dict[pygame.Window, tuple[int, int]] = {}
        self._mouse_idle_s = 0.0
        self._drawn_s: float | None = None
        self._has_answered = False
        self._held_key, self._held_s = 0, 0.0
        if fullscreen:
            self._toggle_fullscreen()
        pygame.key.start_text_input()
        fonts.list_in_background()
        artwork("logo.webp")

    def __enter__(self) -> "Window":
        gc.freeze()  # A full collection over everything imported so far would take a whole frame.
        self._usual_switch_s = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_S)
        self._thread_limit = threadpool_limits(1)  # A refit on every core would leave none for drawing.
        return self

    def __exit__(self, *_: object) -> None:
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
        self._view = self._show.update(now_s, self._pointer())
        if self._sounds.muted:
            self._view = replace(self._view, banner=" · ".join(filter(None, (self._view.banner, "sound off"))))
        pressed = self.screen.follow(self._share_out(), self._view, elapsed_s)
        self._sounds.follow(self._view)
        self._draw(now_s)
        self._has_answered = False
        self._press(pressed)
        self._mouse_idle_s += elapsed_s
        pygame.mouse.set_visible(self._view.by_pointer or self._mouse_idle_s < _MOUSE_IDLE_S)

    def toggle_panel(self) -> None:
        self._is_panel_toggled = not self._is_panel_toggled

    def _share_out(self) -> Surface:
        """Give the panel and the timeline their places, and return what is left for the game."""
        view, surface = self._view, self.main.get_surface()
        width, height = surface.size
        self.panel = self.timeline = None
        if self.second:
            self.panel = PanelPane(self.second.get_surface(), view.panel or Panel())
        elif self._is_panel_toggled != bool(view.transport and view.panel):
            side = round(min(0.4 * width, height * panel.SIZE[0] / panel.SIZE[1]))
            width -= side
            self.panel = PanelPane(surface.subsurface(width, 0, side, height), view.panel or Panel())
        if view.transport:
            strip = round(timeline.SIZE[1] * min(width, height) / timeline.SIZE[0])
            height -= strip
            self.timeline = Timeline(surface.subsurface(0, height, width, strip), view.transport)
        return surface.subsurface(0, 0, width, height)

    def _draw(self, now_s: float) -> None:
        self.screen.draw(now_s)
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
        if event.type == pygame.WINDOWCLOSE and self.second and window is self.second:
            self._mice.pop(window, None)
            self.second.destroy()
            self.second = self.panel = None
        elif event.type in {pygame.QUIT, pygame.WINDOWCLOSE}:
            self.is_open = False
        elif event.type == pygame.MOUSEMOTION:
            self._move_mouse(window, event.pos, is_drag=bool(event.buttons[0]))
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(window, event.pos)
        elif event.type == pygame.KEYDOWN:
            self._held_key, self._held_s = event.key, 0.0
            self._key(event.key)
        elif event.type == pygame.TEXTINPUT and menu and menu.page.on_name:
            menu.write(event.text)
        elif event.type == pygame.TEXTEDITING and menu and menu.page.on_name:
            menu.entry.composing = event.text

    def _move_mouse(self, window: pygame.Window, pixel: tuple[int, int], is_drag: bool) -> None:
        self._mice[window], self._mouse_idle_s = pixel, 0.0
        if window is self.main and self.screen.menu:
            self.screen.menu.point(self.screen.canvas.locate(pixel))
        if window is self.main and self.timeline and is_drag:
            self.timeline.click(pixel, is_drag)

    def _click(self, window: pygame.Window, pixel: tuple[int, int]) -> None:
        if self.panel and window is (self.second or self.main):
            self._press(self.panel.button_at(pixel))
        if window is self.main and self.screen.menu:
            self._press(self.screen.menu.click(self.screen.canvas.locate(pixel)))
        if window is self.main and self.timeline:
            self.timeline.click(pixel, is_drag=False)

    def _key(self, key: int) -> None:
        view, menu = self._view, self.screen.menu
        if key == pygame.K_F11:
            self._toggle_fullscreen()
        elif key == pygame.K_TAB:
            self.toggle_panel()
        elif key == pygame.K_m and not (menu and menu.page.on_name):
            self._sounds.muted = not self._sounds.muted
        elif key == pygame.K_ESCAPE:
            self._go_back()
        elif key in panel.KEYS:
            choices = view.panel.choices[panel.KEYS.index(key) :] if view.panel else ()
            self._press(Button(0, choices[0], pygame.FRect()) if choices else None)
        elif view.transport:
            timeline.steer(view.transport, key)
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
            self._view.back()
        else:
            self.is_open = False

    def _press(self, button: Button | None) -> None:
        """Act on a button. The view is out of date after that, so nothing more is pressed until the next."""
        if button and not self._has_answered:
            self._has_answered = True
            self._sounds.play("press")
            button.choice.act()

    def _toggle_fullscreen(self) -> None:
        self._is_fullscreen = not self._is_fullscreen
        if self._is_fullscreen:
            self.main.set_fullscreen(desktop=True)
        else:
            self.main.set_windowed()
