from dataclasses import replace
from itertools import combinations

import numpy as np
import pygame
import pytest

from cuedid_game.app.study import read_study
from cuedid_game.app.view import Choice, Figure, Guide, Hud, Mood, Notice, Page, View
from cuedid_game.errors import CuedIdError
from cuedid_game.game.body import AVERAGE_ADULT
from cuedid_game.game.protocol import CONSENT
from cuedid_game.game.records import Result
from cuedid_game.skeleton import Joint
from cuedid_game.ui.asteroids import AFTERMATH_S, N_ROCKS, rock
from cuedid_game.ui.preview import resting_figure, save_preview
from cuedid_game.ui.screen import Screen
from cuedid_game.ui.sound import Sounds, has_speakers, heard
from tests.ui.stagehand import FLIGHT, page_of, trial_of

STAGE = View(figures=(resting_figure(),), stance=AVERAGE_ADULT)
PAGES = [
    page_of("CuedId", ["Start"], [], mood=Mood.ATTRACT, text="Step up to play."),
    page_of("May I record you?", ["I agree", "I agree, as their guardian", "No"], [], text=CONSENT * 4),
    page_of(f"Hello, {'Wolfeschlegelstein ' * 4}!", ["That's me", "Not me"], [], mood=Mood.GREETING, text="Welcome"),
    page_of("No sensor", "ABCD", [], mood=Mood.TROUBLE, text="Plug it in. " * 12),
    page_of("Your name?", ["Back"], [], on_name=print, text="That name is too long."),
    Page("Modes", choices=tuple(Choice(f"Mode {n}", print, n % 3 == 0, f"row {n // 3}") for n in range(10))),
]


def screen_after(*views, size=(640, 360)):
    surface = pygame.Surface(size, 0, 32)
    screen = Screen(surface)
    for view in views:
        screen.follow(surface, view, elapsed_s=1.0)
        screen.draw(now_s=0.0)
    return screen


def picture(*views):
    return pygame.surfarray.array3d(screen_after(*views).canvas.surface).astype(int)


@pytest.mark.parametrize("size", [(960, 540), (400, 300), (320, 320), (270, 480), (1000, 250)])
def test_pages_fit_any_window_and_leave_the_player_visible(size):
    for page in PAGES:
        screen = screen_after(replace(STAGE, page=page), size=size)
        layout, canvas = screen.menu.layout, screen.canvas
        body = screen.viewport.to_canvas(STAGE.figures[0].points)
        parts = [pygame.FRect(body.min(axis=0), np.ptp(body, axis=0))]
        parts += [button.rect for button in layout.buttons] + [place.inflate(0, -1) for _, place in layout.words]
        assert all(canvas.rect.contains(part) for part in parts), page.title
        assert not any(a.colliderect(b) for a, b in combinations(parts, 2)), page.title
        assert min(button.rect.height for button in layout.buttons) > 80, page.title


@pytest.mark.parametrize("kind", range(N_ROCKS))
def test_an_asteroid_fills_its_collision_disc(kind):
    for time_s in (0.0, 0.7, 1.3):
        area = (pygame.surfarray.array_alpha(rock(kind, time_s, radius_px=50)) / 255).sum()
        assert np.sqrt(area / np.pi) == pytest.approx(50, rel=0.06)


def test_an_asteroid_is_warned_of_where_it_will_appear():
    warned = replace(STAGE, flight=FLIGHT, time_s=0.7)
    screen = screen_after(warned)
    change = np.abs(picture(warned) - picture(STAGE)).sum(axis=2)
    centre, radius = screen.viewport.asteroid(FLIGHT, FLIGHT.start_s)
    assert centre.distance_to(np.argwhere(change > 100).mean(axis=0) / screen.canvas.scale) < radius


def test_a_moment_looks_the_same_however_a_replay_came_to_it():
    def at(time_s):
        return replace(STAGE, time_s=time_s, last_trial=trial_of())

    burst = picture(at(1.7))
    assert np.array_equal(burst, picture(at(9.0), at(1.7), at(1.7)))
    assert np.array_equal(picture(at(1.5 + AFTERMATH_S)), picture(STAGE))
    assert not np.array_equal(burst, picture(STAGE))


def test_each_guide_has_its_own_picture():
    pictures = {picture(replace(STAGE, notice=Notice("Wait", guide))).tobytes() for guide in Guide}
    assert len(pictures) == len(Guide)


def test_a_hit_does_not_flash_the_screen():
    calm = picture(STAGE)
    change = np.abs(picture(replace(STAGE, time_s=1.5, last_trial=trial_of())) - calm).mean(axis=2)
    assert (change > 25).mean() < 0.03


def test_whatever_is_seen_of_a_body_is_drawn():
    rng, rest, empty = np.random.default_rng(0), resting_figure(), picture(View(stance=AVERAGE_ADULT))
    for share_unseen in (0.0, 0.2, 0.5, 0.8, 1.0):
        points = np.where(rng.random((20, 1)) < share_unseen, np.nan, rest.points)
        points[Joint.HAND_LEFT] *= 1e6
        figure = Figure(points, np.where(np.isnan(points[:, 0]), 0, rng.integers(1, 3, 20)), "Ada")
        drawn = picture(replace(STAGE, figures=(figure,)))
        assert share_unseen > 0.5 or (drawn != empty).mean() > 0.01
    assert np.array_equal(drawn, empty)


def test_sounds_follow_the_game_and_seeks_are_silent():
    hud = Hud("Game", 1, 7, 300, streak=3)
    warned, flying = View(0.9, flight=FLIGHT), View(1.0, flight=FLIGHT)
    hit = View(1.2, last_trial=trial_of(end_s=1.2), hud=hud)
    assert list(heard(View(0.8), warned)) == ["warning"]
    assert list(heard(warned, flying)) == ["launch"]
    assert list(heard(flying, hit)) == ["hit", "chime-2"]
    assert list(heard(flying, replace(hit, last_trial=trial_of(Result.MISS, 1.2)))) == ["miss"]
    assert list(heard(hit, hit)) == list(heard(View(30.0), hit)) == list(heard(View(0.1), hit)) == []


@pytest.mark.parametrize("muted", [False, True])
def test_a_sound_plays_unless_muted(muted, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    assert has_speakers()
    Sounds(muted).play("greeting")
    assert pygame.mixer.get_busy() != muted
    pygame.mixer.quit()


def test_a_preview_is_a_png_or_a_clear_refusal(tmp_path):
    cue_set = read_study().cue_set
    save_preview(cue_set, tmp_path / "cues.png")
    assert pygame.image.load(tmp_path / "cues.png").size == (1920, 1080)
    with pytest.raises(CuedIdError, match="Cannot write"):
        save_preview(cue_set, tmp_path / "missing" / "cues.png")
