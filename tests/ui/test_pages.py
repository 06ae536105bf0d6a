from itertools import combinations

import numpy as np
import pygame
from pygame import FRect

from cuedid_game.app.view import Icon, Page, View
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.hud import keep_apart
from cuedid_game.ui.pictures import draw_icon
from cuedid_game.ui.screen import Screen
from cuedid_game.ui.theme import WHITE


def drawn(page):
    surface = pygame.Surface((640, 360), 0, 32)
    screen = Screen(surface)
    screen.follow(surface, View(page=page), elapsed_s=1.0)
    screen.draw(now_s=0.0)
    return screen


def test_each_icon_has_its_own_picture():
    pictures = set()
    for icon in Icon:
        canvas = Canvas(pygame.Surface((48, 48)), (48, 48))
        draw_icon(canvas, icon, (24, 24), 48, WHITE)
        assert pygame.surfarray.array_red(canvas.surface).mean() > 5, icon
        pictures.add(canvas.surface.get_buffer().raw)
    assert len(pictures) == len(Icon)


def test_the_cameras_picture_keeps_its_sides_and_its_colours():
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:, :32, 2] = picture[:, 32:, 0] = 255
    screen = drawn(Page("Can you see yourself?", picture=picture[:, ::-1]))
    x, y = (round(length * screen.canvas.scale) for length in screen.menu.layout.exhibit.center)
    assert [screen.canvas.surface.get_at((x + dx, y)).rgb for dx in (-40, 40)] == [(255, 0, 0), (0, 0, 255)]


def test_a_pin_does_not_show():
    def typed(digits):
        screen = drawn(Page("PIN", on_name=print, secret=True))
        screen.menu.write(digits)
        screen.draw(now_s=0.0)
        return screen.canvas.surface.get_buffer().raw

    assert typed("1234") == typed("9876") != typed("123")


def test_labels_of_a_crowd_stay_apart_and_on_the_screen():
    area, rng = FRect(0, 170, 1920, 910), np.random.default_rng(0)
    for _ in range(50):
        wishes = [FRect(x, y, 400, 76) for x, y in rng.normal((900, 250), 150, (6, 2)).tolist()]
        tags = keep_apart(wishes, area)
        assert all(area.contains(tag) for tag in tags)
        assert not any(a.colliderect(b) for a, b in combinations(tags, 2))
    alone = [FRect(100, 300, 400, 76), FRect(900, 300, 400, 76)]
    assert keep_apart(alone, area) == alone
