"""The player's screen: everything of a `View` but the operator's panel and the timeline."""

import math

import numpy as np
from pygame import Surface

from cuedid_game.app.view import Mood, Notice, View
from cuedid_game.ui import asteroids, hud, pages
from cuedid_game.ui.body import Trails, apparent_height, draw_body, shoulder_centre
from cuedid_game.ui.canvas import Canvas, load_in_background
from cuedid_game.ui.controls import Button, HandCursor
from cuedid_game.ui.menu import Menu, identity
from cuedid_game.ui.stage import Viewport, draw_alarm, draw_rush, draw_sky
from cuedid_game.ui.theme import CYAN, GOLD, VIOLET, Colour, easing

_VIEWPORT_LAG_S = 0.22
_HEIGHT_LAG_S = 0.8
_NOTICE_LAG_S = 0.07
_BEHIND_WORDS = 0.62  # The sky's brightness behind a page.
_ALARM_S = 0.6
_RUSH_LAG_S = 0.6


class Screen:
    """What must be remembered between frames: the page's state, the viewport and the trails."""

    def __init__(self, surface: Surface) -> None:
        self.canvas = Canvas(surface)
        self.viewport = Viewport.of_camera(self.canvas.rect)
        self.menu: Menu | None = None
        self._view = View()
        self._cursor = HandCursor()
        self._trails = Trails()
        self._height = 0.0
        self._brightness = 1.0
        self._notice: Notice | None = None
        self._notice_shown = 0.0
        self._rush = self._flown = 0.0
        load_in_background("asteroids.webp")

    def follow(self, surface: Surface, view: View, elapsed_s: float) -> Button | None:
        """Take up a new view. Gives the button that a hand has pressed, if any."""
        self.canvas = Canvas(surface)
        pressed = None
        if view.page is None:
            self.menu = None
        else:
            if self.menu is None or identity(self.menu.page) != identity(view.page):
                self.menu = Menu(self.canvas, view.page, self._cursor, with_player=bool(view.figures))
            pressed = self.menu.follow(self.canvas, view.page, view, elapsed_s)
        share = easing(elapsed_s, _VIEWPORT_LAG_S) if self._view.figures else 1.0
        self.viewport = self.viewport.towards(self._framing(view, elapsed_s), share)
        self._trails.follow(view.figures[0] if view.figures else None, view.time_s)
        is_reading = view.page is not None and view.page.mood != Mood.ATTRACT
        self._brightness += ((_BEHIND_WORDS if is_reading else 1) - self._brightness) * easing(elapsed_s, 0.2)
        self._notice = view.notice or self._notice
        self._notice_shown += (bool(view.notice) - self._notice_shown) * easing(elapsed_s, _NOTICE_LAG_S)
        rush = 1 + 0.6 * view.arcade.wave if view.arcade and view.arcade.is_running else 0
        self._rush += (rush - self._rush) * easing(elapsed_s, _RUSH_LAG_S)
        self._flown += self._rush * elapsed_s
        self._view = view
        return pressed

    def draw(self, now_s: float) -> None:
        canvas, viewport, view = self.canvas, self.viewport, self._view
        draw_sky(canvas, now_s, self._brightness)
        if self._rush > 0.1:
            draw_rush(canvas, self._flown, self._rush)
        if self.menu:
            pages.draw_backdrop(canvas, self.menu)
        self._draw_figures()
        if self.menu:
            self._draw_page(self.menu)
        elif view.arcade:
            draw_alarm(canvas, _alarm(view))
            hud.draw_round_hud(canvas, view.arcade, view.time_s)
        elif view.hud:
            hud.draw_hud(canvas, view.hud, view.time_s - view.last_trial.end_s if view.last_trial else math.inf)
        if self._notice and self._notice_shown > 0.01:
            hud.draw_notice(canvas, self._notice, bool(view.hud or view.arcade), self._notice_shown, now_s)
        hud.draw_banner(canvas, view.banner, at_top=self.menu is not None and canvas.rect.width < 1400)
        if view.flight:
            asteroids.draw_flight(canvas, viewport, view.flight, view.time_s)
        if view.last_trial:
            asteroids.draw_trial(canvas, viewport, view.last_trial, view.hud, view.time_s)
        if not self.menu:
            self._draw_round()

    def _draw_page(self, menu: Menu) -> None:
        if menu.page.mood == Mood.ATTRACT:
            self._draw_round()
        if menu.page.card:
            hud.draw_card(self.canvas, menu.layout.exhibit, menu.page.card, menu.age_s)
        pages.draw_page(self.canvas, self.viewport, menu, self._view)

    def _draw_round(self) -> None:
        if arcade := self._view.arcade:
            for fate in arcade.fates:
                asteroids.draw_fate(self.canvas, self.viewport, fate, self._view.time_s)
            asteroids.draw_asteroids(self.canvas, self.viewport, arcade.asteroids, self._view.time_s)

    def _draw_figures(self) -> None:
        view = self._view
        self._trails.draw(self.canvas, self.viewport, view.time_s, _player_colour(view))
        for index, figure in reversed(list(enumerate(view.figures))):
            colour = VIOLET if index and not figure.label else _player_colour(view)
            draw_body(self.canvas, self.viewport, figure, colour)
        hud.draw_labels(self.canvas, self.viewport, view.figures)

    def _framing(self, view: View, elapsed_s: float) -> Viewport:
        """Where the viewport is heading: the player beside a page, the stage, or all that the sensor sees."""
        if self.menu and self.menu.page.mood == Mood.ATTRACT and view.arcade and view.stance:
            return Viewport.of_stage(self.menu.layout.stand, view.stance, view.upper_body)
        if self.menu and view.figures:
            points = view.figures[0].points
            shoulders, height = shoulder_centre(points), apparent_height(points)
            if not (height and np.isfinite(shoulders).all()):
                return self.viewport
            is_new = not (self._view.page and self._view.figures and self._height)
            self._height += (height - self._height) * (1 if is_new else easing(elapsed_s, _HEIGHT_LAG_S))
            return Viewport.of_body(self.menu.layout.stand, shoulders, self._height)
        area = self.canvas.rect
        return Viewport.of_stage(area, view.stance, view.upper_body) if view.stance else Viewport.of_camera(area)


def _player_colour(view: View) -> Colour:
    if view.page and view.page.mood == Mood.GREETING:
        return GOLD
    return hud.COMBO_COLOURS[view.arcade.score.multiplier - 1] if view.arcade else CYAN


def _alarm(view: View) -> float:
    """1 as the shield is damaged, fading to 0."""
    fates = view.arcade.fates if view.arcade else ()
    ages_s = [view.time_s - fate.time_s for fate in fates if fate.damage]
    return min(max(1 - min(ages_s, default=_ALARM_S) / _ALARM_S, 0.0), 1.0)
