import math
from dataclasses import replace

import numpy as np
import pygame
import pytest

from cuedid_game.app.view import View
from cuedid_game.game.body import ARM_LENGTH
from cuedid_game.skeleton import Tracking
from cuedid_game.ui.controls import ZONE
from cuedid_game.ui.screen import Screen
from tests.ui.stagehand import page_of, reaching

STEP_S = 1 / 30
REST = (0.06, -0.35)
RESTING = {
    "side": REST,
    "lap": (0.03, -0.25),
    "armrest": (0.1, -0.19),
    "drink": (0.08, -0.09),
    "chin": (-0.1, 0.03),
    "folded": (-0.2, -0.12),
}


class Player:
    """Moves a hand in front of a screen that is never drawn."""

    def __init__(self, page, **body):
        self.surface = pygame.Surface((640, 360))
        self.screen, self.page, self.body, self.hand = Screen(self.surface), page, body, np.array(REST)
        self.hold(0.1)

    def show(self, hand, **view):
        view = View(figures=(reaching(*hand, **self.body),), page=self.page, **view)
        if button := self.screen.follow(self.surface, view, STEP_S):
            button.choice.act()

    def hold(self, duration_s, jitter=0.0, **view):
        for noise in np.random.default_rng(0).normal(0, jitter, (round(duration_s / STEP_S), 2)):
            self.show(self.hand + noise, **view)

    def move(self, hand, duration_s=0.4, **view):
        for place in np.linspace(self.hand, hand, round(duration_s / STEP_S)):
            self.show(place, **view)
        self.hand = np.array(hand)

    def place_of(self, label):
        layout = self.screen.menu.layout
        rect = next(button.rect for button in layout.buttons if button.choice.label == label)
        across = (rect.centerx - layout.column.centerx) / layout.column.width * self.body.get("side", 1) + 0.5
        down = (rect.centery - layout.column.top) / layout.column.height
        return ZONE[0] + across * (ZONE[1] - ZONE[0]), ZONE[3] - down * (ZONE[3] - ZONE[2])

    def choose(self, label):
        if self.screen.menu.cursor.at is None:
            self.move((0.1, 0.05))
        self.move(self.place_of(label))
        self.hold(1.6)


@pytest.mark.parametrize("body", [{"side": 1}, {"side": -1, "size": 0.6}])
def test_one_arm_of_any_length_reaches_every_button_without_straightening(body):
    pressed, labels = [], list("ABCDEFGHIJ")
    player = Player(page_of("Ten", labels, pressed), **body)
    for label in labels:
        assert math.hypot(*player.place_of(label)) < 0.8 * ARM_LENGTH
        player.choose(label)
    assert pressed == labels


@pytest.mark.parametrize("hand", RESTING.values(), ids=RESTING)
def test_a_resting_hand_presses_nothing(hand):
    pressed = []
    player = Player(page_of("Consent", ["Yes", "Guardian", "No"], pressed))
    player.move(hand)
    player.hold(4, jitter=0.005)
    assert pressed == []


def test_a_hand_left_from_the_last_page_must_leave_the_button_and_come_back():
    pressed = []
    player = Player(page_of("Menu", ["Enrol", "Guest"], pressed))
    player.choose("Enrol")
    player.page = page_of("Consent", ["Yes", "No"], pressed)
    player.hold(6, jitter=0.006)
    player.move(player.hand + np.array([0.06, 0]))
    player.hold(2)
    assert pressed == ["Enrol"]

    player.move(player.place_of("No"))
    player.choose("Yes")
    assert pressed == ["Enrol", "Yes"]


def test_an_arm_that_sinks_while_its_owner_reads_presses_nothing():
    pressed = []
    player = Player(page_of("Menu", [], pressed))
    player.move((0.13, 0.1))
    player.page = page_of("Consent", ["Yes", "Guardian", "No"], pressed)
    player.move((0.13, -0.15), duration_s=14)
    assert pressed == []


def test_passing_over_a_button_or_a_guessed_hand_presses_nothing():
    pressed = []
    player = Player(page_of("Consent", ["Yes", "No"], pressed))
    player.move((0.1, 0.1))
    player.move(player.place_of("Yes"))
    player.hold(0.7)
    assert 0.3 < player.screen.menu.dwell.progress < 0.7
    player.body["state"] = Tracking.INFERRED
    player.hold(3)
    assert pressed == []


def test_hands_do_nothing_when_the_pointer_works_the_buttons():
    pressed = []
    player = Player(page_of("Menu", ["Enrol"], pressed))
    player.move((0.1, 0.1), by_pointer=True)
    player.move(player.place_of("Enrol"), by_pointer=True)
    player.hold(3, by_pointer=True)
    assert pressed == []


def test_a_hand_shows_that_someone_is_there_but_cannot_press_what_needs_a_mouse():
    pressed, stirs = [], []
    page = page_of("Quit?", ["No", "Yes"], pressed)
    player = Player(replace(page, choices=(page.choices[0], replace(page.choices[1], by_hand=False))))
    player.hold(1, jitter=0.005, stir=lambda: stirs.append("rest"))
    player.move((0.1, 0.05), stir=lambda: stirs.append("raised"))
    player.choose("Yes")
    player.choose("No")
    assert (pressed, set(stirs)) == (["No"], {"raised"})


def test_a_name_is_spelt_by_hand():
    names = []
    player = Player(page_of("Name", ["Back"], [], on_name=names.append))
    for label in ("J", "O", "X", "Delete", "-", "A", "Éñ 12", "Ñ", "Done"):
        player.choose(label)
    assert names == ["Jo-Añ"]
