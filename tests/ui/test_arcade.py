from dataclasses import replace

import numpy as np
import pygame
import pytest

from cuedid_game.app.view import ArcadeView, Headline, Page, ResultsCard, ScoreboardCard, ScoreColumn, View
from cuedid_game.game.arcade.round import Ending, Fate, RoundScore
from cuedid_game.game.arcade.waves import ROUND_S, Asteroid, AsteroidKind
from cuedid_game.game.body import AVERAGE_ADULT
from cuedid_game.skeleton import Limb
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.hud import draw_card
from cuedid_game.ui.preview import resting_figure
from cuedid_game.ui.screen import Screen
from cuedid_game.ui.sound import MUSIC, Sounds, heard
from tests.ui.stagehand import FLIGHT

CALM = ArcadeView("Ada", (), (), RoundScore(), shield=10, wave=0, clock_s=10.0, is_running=True)


def asteroid(kind=AsteroidKind.ROCK):
    return Asteroid(0, kind, FLIGHT, 2.0, Limb.LEFT_ARM)


def in_round(time_s=1.8, **changes):
    return View(time_s, figures=(resting_figure(),), stance=AVERAGE_ADULT, arcade=replace(CALM, **changes))


def picture(view, size=(640, 360)):
    surface = pygame.Surface(size, 0, 32)
    screen = Screen(surface)
    screen.follow(surface, view, elapsed_s=1.0)
    screen.draw(now_s=0.0)
    return pygame.surfarray.array3d(surface).astype(int)


def card_picture(card):
    canvas = Canvas(pygame.Surface((640, 360), 0, 32))
    draw_card(canvas, pygame.FRect(300, 300, 1200, 450), card, age_s=5.0)
    return pygame.surfarray.array3d(canvas.surface).astype(int)


def test_the_kinds_can_be_told_apart_without_colour():
    kinds = set(AsteroidKind) - {AsteroidKind.SHARD}
    greys = [picture(in_round(asteroids=(asteroid(kind),))).mean(axis=2) for kind in kinds]
    assert all((np.abs(one - other) > 40).sum() > 100 for n, one in enumerate(greys) for other in greys[:n])


def test_a_miss_is_red_and_a_hit_is_not_and_neither_flashes_the_screen():
    def change(ending):
        return picture(in_round(fates=(Fate(asteroid(), ending, 1.7),))) - picture(in_round())

    hit, miss = change(Ending.HIT), change(Ending.MISSED)
    assert miss[:5, :, 0].min() > 50
    assert not hit[:5].any()
    assert all((np.abs(one).mean(axis=2) > 25).mean() < 0.08 for one in (hit, miss))


def test_every_half_heart_shows():
    assert len({picture(in_round(shield=shield)).tobytes() for shield in range(11)}) == 11


@pytest.mark.parametrize("size", [(320, 240), (270, 480), (1000, 250)])
def test_long_words_and_large_scores_are_drawn_in_any_window(size):
    headline = Headline("Wolfeschlegelstein " * 5, "Words " * 30, 1.0, 1.0, AsteroidKind.MINE, note="Note " * 20)
    busy = in_round(name="W" * 80, score=RoundScore(999_999, 150), best=5, headline=headline, clock_s=ROUND_S)
    assert (picture(busy, size) != picture(in_round(), size)).mean() > 0.01


def test_results_light_their_stars_and_cards_stay_in_their_place():
    def gold(pixels):
        return int(((pixels[..., 0] > 240) & (pixels[..., 2] < 190)).sum())

    none, one, three = (gold(card_picture(ResultsCard(RoundScore(), stars, None, 0.0))) for stars in (0, 1, 3))
    assert none == 0
    assert three == pytest.approx(3 * one, rel=0.1)
    crowded = card_picture(ScoreboardCard(tuple(ScoreColumn("W" * 60, 99_999 * n) for n in range(6))))
    assert crowded[100:500, 100:250].sum() == crowded.sum() > 0


def test_each_event_of_a_round_is_heard_once():
    def after(ending, kind=AsteroidKind.ROCK, streak=0):
        view = in_round(fates=(Fate(asteroid(kind), ending, 1.8),), score=RoundScore(streak=streak))
        assert list(heard(view, view)) == []
        return list(heard(in_round(score=RoundScore(streak=max(streak - 1, 0))), view))

    assert after(Ending.HIT, streak=2) == ["hit", "chime-2"]
    assert after(Ending.HIT, AsteroidKind.ICE, streak=5) == ["shatter", "combo"]
    assert after(Ending.HIT, streak=99) == ["hit", "chime-7"]
    assert after(Ending.MISSED) == ["miss"]
    assert after(Ending.STRUCK, AsteroidKind.MINE) == ["struck"]
    assert list(heard(in_round(), in_round(shield=0, headline=Headline("Lost", "", 0, 2)))) == ["lost"]


def test_the_music_lasts_a_round_and_plays_only_while_one_runs(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    sounds, playing = Sounds(muted=False), []
    for view in (in_round(), in_round(is_running=False), in_round(), replace(in_round(), page=Page("CuedId"))):
        sounds.follow(view)
        playing.append(pygame.mixer.music.get_busy())
    assert playing == [True, False, True, False]
    sounds.muted = True
    sounds.follow(in_round())
    assert pygame.mixer.music.get_volume() == 0
    assert pygame.Sound(MUSIC).get_length() == pytest.approx(ROUND_S, abs=4)
    pygame.mixer.quit()
