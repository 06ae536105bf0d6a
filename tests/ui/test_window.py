import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pygame
import pytest

from cuedid_game.app.view import Hud, Icon, Page, Panel, View
from cuedid_game.game.body import AVERAGE_ADULT
from cuedid_game.skeleton import Joint
from cuedid_game.ui.window import Window, has_display, run
from tests.ui.stagehand import StillShow, page_of, reaching


class Desk:
    """A window, with a mouse and a keyboard."""

    def __init__(self, window, show):
        self.window, self.show, self.now_s = window, show, 0.0

    def wait(self, n_frames=1):
        for _ in range(n_frames):
            self.now_s += 0.1
            self.window.advance(self.now_s)

    def put_up(self, n_frames=5, **view):
        self.show.view = View(**view)
        self.wait(n_frames)

    def send(self, kind, **details):
        pygame.event.post(pygame.Event(kind, **details))
        self.wait()

    def press(self, *keys):
        for key in keys:
            self.send(pygame.KEYDOWN, key=key)

    def click(self, canvas, point, window=None):
        pixel = pygame.Vector2(point) * canvas.scale + canvas.surface.get_abs_offset()
        self.send(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT, pos=pixel, window=window)

    def click_page(self, index):
        self.click(self.window.screen.canvas, self.window.screen.menu.layout.buttons[index].rect.center)


class Tape:
    paused, speed, position_s, duration_s, marks = False, 1.0, 10.0, 40.0, ((5.0, True), (20.0, False))

    def step(self, n_frames):
        self.position_s += n_frames / 25

    def seek(self, position_s):
        self.position_s = position_s


@pytest.fixture
def desk(request):
    show = StillShow()
    with Window(show, size=(640, 360), operator=getattr(request, "param", False)) as window:
        yield Desk(window, show)


def test_a_click_chooses_but_the_rest_of_a_double_click_does_not_answer_the_next_page(desk):
    pressed = []
    desk.put_up(page=page_of("Menu", ["Enrol", "Guest"], pressed))
    desk.click_page(0)
    desk.put_up(1, page=page_of("Consent", ["Yes", "No"], pressed))
    desk.click_page(0)
    assert pressed == ["Enrol"]


def test_enter_alone_never_makes_a_choice(desk):
    pressed = []
    desk.put_up(page=page_of("Consent", ["Yes", "No"], pressed))
    desk.press(pygame.K_RETURN, pygame.K_RETURN)
    assert pressed == []
    desk.press(pygame.K_DOWN, pygame.K_DOWN, pygame.K_RETURN)
    assert pressed == ["No"]


def test_enter_plays_and_the_arrows_start_from_that_button(desk):
    pressed = []
    go_on, stop = page_of("", ["Go on", "Stop"], pressed).choices
    desk.put_up(page=Page("Paused", choices=(replace(go_on, icon=Icon.PLAY), stop)))
    desk.press(pygame.K_RETURN, pygame.K_DOWN, pygame.K_RETURN)
    assert pressed == ["Go on", "Stop"]


def test_a_page_stays_up_through_a_short_wait_for_the_next(desk):
    desk.put_up(page=page_of("Volume", ["Off", "Back"], []))
    menu = desk.window.screen.menu
    desk.put_up(2)
    assert desk.window.screen.menu is menu
    desk.wait(3)
    assert desk.window.screen.menu is None


def test_a_name_is_typed_in_any_script(desk):
    names = []
    desk.put_up(page=page_of("Name", ["Back"], [], on_name=names.append))
    desk.press(pygame.K_RETURN)
    desk.send(pygame.TEXTINPUT, text=" 山田 محمدx")
    desk.press(pygame.K_BACKSPACE, pygame.K_RETURN)
    assert names == ["山田 محمد"]


def test_an_input_method_is_on_only_at_a_field_and_keeps_its_own_keys(desk, monkeypatch):
    names, places, switches = [], [], []
    monkeypatch.setattr(pygame.key, "set_text_input_rect", places.append)
    monkeypatch.setattr(pygame.key, "stop_text_input", lambda: switches.append("off"))
    desk.put_up(page=page_of("Name", ["Back"], [], on_name=names.append))
    screen = desk.window.screen
    assert len(places) == 1
    assert screen.menu.layout.field.collidepoint(screen.canvas.locate(places[0].center))
    desk.send(pygame.TEXTINPUT, text="山")
    desk.send(pygame.TEXTEDITING, text="た")
    desk.press(pygame.K_BACKSPACE, pygame.K_RETURN)
    desk.send(pygame.TEXTINPUT, text="田")
    desk.press(pygame.K_RETURN)
    desk.put_up()
    assert (names, switches) == (["山田"], ["off"])


def test_on_a_retina_screen_the_mouse_counts_in_points(desk, monkeypatch):
    pressed, screen = [], desk.window.screen
    monkeypatch.setattr("cuedid_game.ui.window.density", lambda window: 2.0)
    desk.put_up(page=page_of("Menu", ["Enrol", "Guest"], pressed))
    desk.click(screen.canvas, pygame.Vector2(screen.menu.layout.buttons[1].rect.center) / 2)
    assert pressed == ["Guest"]


def test_a_game_is_paused_by_its_key_or_by_the_mouse(desk):
    paused, stirs, canvas = [], [], desk.window.screen.canvas
    desk.put_up(hud=Hud("Game", 0, 7, 0, 0), back=lambda: paused.append(True), stir=lambda: stirs.append(True))
    desk.press(pygame.K_p)
    desk.send(pygame.MOUSEMOTION, pos=(9, 9), buttons=(0, 0, 0))
    desk.click(canvas, canvas.rect.move(-60, -60).bottomright)
    assert (len(paused), len(stirs)) == (2, 3)


@pytest.mark.parametrize("desk", [False, True], indirect=True)
def test_a_locked_panel_answers_only_in_the_operators_window(desk):
    pressed = []
    desk.put_up(panel=Panel(choices=page_of("", ["Skip"], pressed).choices, locked=True))
    desk.press(pygame.K_TAB, pygame.K_F1)
    assert bool(pressed) == bool(desk.window.panel) == bool(desk.window.second)


def test_escape_goes_back_or_else_closes(desk):
    left = []
    desk.put_up(back=lambda: left.append(True))
    desk.press(pygame.K_ESCAPE)
    assert (left, desk.window.is_open) == ([True], True)
    desk.put_up()
    desk.press(pygame.K_ESCAPE)
    assert not desk.window.is_open


def test_the_panel_is_hidden_until_tab_and_its_keys_always_work(desk):
    pressed = []
    desk.put_up(panel=Panel(choices=page_of("", ["Pause", "Skip"], pressed).choices))
    assert desk.window.panel is None
    desk.press(pygame.K_F2, pygame.K_F3, pygame.K_TAB)
    desk.click(desk.window.panel.canvas, desk.window.panel.buttons[0].rect.center)
    assert pressed == ["Skip", "Pause"]


@pytest.mark.parametrize("desk", [True], indirect=True)
def test_the_operators_window_leaves_the_game_its_whole_screen_and_can_be_closed(desk):
    pressed, window = [], desk.window
    desk.put_up(panel=Panel(choices=page_of("", ["Pause"], pressed).choices))
    desk.click(window.panel.canvas, window.panel.buttons[0].rect.center, window.second)
    assert (pressed, window.screen.canvas.surface.size) == (["Pause"], window.main.size)
    desk.send(pygame.WINDOWCLOSE, window=window.second)
    assert (window.is_open, window.panel) == (True, None)


def test_a_replay_shows_the_panel_and_is_steered_by_keys_and_clicks(desk):
    tape = Tape()
    desk.put_up(transport=tape, panel=Panel({"Signal": "good"}))
    assert desk.window.panel is not None
    desk.press(pygame.K_RIGHT, pygame.K_SPACE, pygame.K_LEFT, pygame.K_UP)
    assert (tape.position_s, tape.paused, tape.speed) == (pytest.approx(12.96), True, 2.0)
    desk.click(desk.window.timeline.canvas, desk.window.timeline.bar.center)
    assert tape.position_s == pytest.approx(20)


def test_the_mouse_on_a_drawn_hand_is_that_hands_place_in_the_mirror_view(desk):
    figure, screen = reaching(0.3, 0.1), desk.window.screen
    desk.put_up(figures=(figure,), stance=AVERAGE_ADULT)
    pixel = screen.viewport.to_canvas(figure.points[Joint.HAND_RIGHT]) * screen.canvas.scale
    desk.send(pygame.MOUSEMOTION, pos=pixel.tolist(), buttons=(0, 0, 0))
    assert desk.show.pointer == pytest.approx(figure.points[Joint.HAND_RIGHT])


def test_a_new_skeleton_shows_in_the_very_next_frame(desk):
    raised, screen = reaching(0.3, 0.1), desk.window.screen
    desk.put_up(figures=(reaching(0.06, -0.35),), stance=AVERAGE_ADULT)
    pixel = np.round(screen.viewport.to_canvas(raised.points[Joint.HAND_RIGHT]) * screen.canvas.scale).tolist()
    assert max(screen.canvas.surface.get_at(pixel).rgb) < 128
    desk.show.view = replace(desk.show.view, figures=(raised,))
    desk.wait()
    assert min(screen.canvas.surface.get_at(pixel).rgb) > 230


def test_run_returns_when_the_show_is_done_even_without_an_audio_device(monkeypatch):
    class Brief(StillShow):
        def update(self, now_s, pointer=None):
            self.done = True
            return self.view

    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    run(show := Brief())
    assert show.done and not pygame.display.get_init()


def test_the_dummy_driver_is_no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert not has_display()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a desktop")
def test_without_a_display_the_error_gives_the_cure_and_nothing_is_printed():
    hidden = {"SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY", "PYGAME_HIDE_SUPPORT_PROMPT"}
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    code = "from cuedid_game.ui.window import run; run(None)"
    result = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert result.stdout == ""
    assert "CuedIdError: There is no display" in result.stderr
    assert "--headless" in result.stderr
