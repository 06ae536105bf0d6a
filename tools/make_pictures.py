"""Film simulated players for the pictures in docs/images.

python -m tools.make_pictures
"""

import itertools
import os
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pygame
from PIL import Image

from cuedid_game.app.admission import consent_now
from cuedid_game.app.connecting import Connector
from cuedid_game.app.flows.demo import CAST
from cuedid_game.app.flows.kiosk import kiosk
from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.app.station import Orders, Station
from cuedid_game.app.study import Study, read_cues
from cuedid_game.app.view import Figure, View
from cuedid_game.game.arcade.waves import WAVE_S
from cuedid_game.game.protocol import CONSENT, Protocol
from cuedid_game.skeleton import Joint
from cuedid_game.storage.store import Store
from cuedid_game.ui.body import apparent_height
from cuedid_game.ui.preview import draw_preview, resting_figure
from cuedid_game.ui.screen import Screen
from cuedid_game.ui.window import Window

FOLDER = Path(__file__).parents[1] / "docs" / "images"
STILL_SIZE = (1280, 720)
GIF_SIZE = (640, 360)
GIF_COLOURS = 128
STEP_S = 0.06
CUT_S = 0.7  # passes at once when a page appears, since a fading sky would change every pixel
RESULTS_S = 1.4
LAST_FRAME_MS = 1800
PLAYER = "sim:1,day=1,skill=0.75"
NOTICEABLE = 20  # A pixel that changes by less than this is left as it was, which keeps the GIF small.


class Held:
    """A show of one view."""

    done = False
    view = View()

    def update(self, now_s, pointer=None):
        return self.view


def views_of(script, folder, orders=None):
    """What a script shows, without the waits for its other threads."""
    with Station(Store(folder), Study(Protocol(seed=0), read_cues()), script, orders) as station:
        clock = itertools.count(step=STEP_S)
        while not station.done:
            view = station.update(next(clock))
            station.loop.submit_slow(int).result()
            station.loop.submit(int).result()
            yield view


def turn_of(folder):
    """The views of a kiosk at which an enrolled player steps up, plays a round and sees the results."""
    with Store(folder) as store:
        for name, seed in CAST.items():
            person = store.people.add(name, consent_now(CONSENT))
            store.recordings.save(simulated_enrolment(seed), person.id)
            store.people.set_preferences(person.id, difficulty=6.0)
            store.people.record_score(person.id, 30_000 + 4150 * seed)
    views, n_on_results = [], 0
    with closing(views_of(partial(kiosk, connector=Connector(), spec=PLAYER), folder, Orders(attended=False))) as visit:
        while n_on_results * STEP_S < RESULTS_S:
            views.append(view := next(visit))
            n_on_results += bool(view.page and view.page.card)
    return views


def scene(views, begins, seconds):
    """The views from the first for which ``begins`` is true."""
    first = next(index for index, view in enumerate(views) if begins(view))
    return views[first : first + round(seconds / STEP_S)]


def at(clock_s):
    return lambda view: view.arcade and view.arcade.clock_s >= clock_s


def busyness(view):
    """How much there is to see: kinds of asteroid in flight, and bursts at their best."""
    flying = {asteroid.kind for asteroid in view.arcade.asteroids if asteroid.flight.start_s + 0.4 < view.time_s}
    return len(flying) + sum(fate.points > 0 and 0.12 < view.time_s - fate.time_s < 0.25 for fate in view.arcade.fates)


def pointing(outwards, up):
    """A figure with its right hand this far from the shoulder, in body heights."""
    rest = resting_figure()
    points, height = rest.points.copy(), apparent_height(rest.points)
    shoulder = points[Joint.SHOULDER_RIGHT]
    hand, elbow = shoulder + np.array([outwards, up]) * height, shoulder + np.array([0.1, -0.14]) * height
    points[[Joint.ELBOW_RIGHT, Joint.WRIST_RIGHT, Joint.HAND_RIGHT]] = elbow, 0.2 * elbow + 0.8 * hand, hand
    return Figure(points, rest.states)


def picture_of(surface):
    return Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB"))


def save_still(name, picture):
    dithered(picture, picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)).save(FOLDER / name, optimize=True)


def dithered(picture, palette):
    """In the palette's colours, with a grain that is the same in every frame."""
    grain = np.random.default_rng(0).integers(-3, 4, (picture.height, picture.width, 1))
    grainy = Image.fromarray((np.asarray(picture) + grain).clip(0, 255).astype(np.uint8))
    return grainy.quantize(palette=palette, dither=Image.Dither.NONE)


def photograph(name, views, with_panel=False):
    with Window(show := Held(), size=STILL_SIZE) as window:
        window.main.size = STILL_SIZE
        if with_panel:
            window.toggle_panel()
        for index, show.view in enumerate(views):
            window.advance(index * STEP_S)
        save_still(name, picture_of(window.main.get_surface()))


def film(name, views):
    surface = pygame.Surface(GIF_SIZE, 0, 32)
    screen, frames = Screen(surface), []
    shown = last = np.zeros((*GIF_SIZE[::-1], 3), int)
    for view in views:
        is_cut = bool(view.page) != bool(screen.menu)
        screen.follow(surface, view, CUT_S if is_cut else STEP_S)
        screen.draw(now_s=0.0)
        pixels = np.asarray(picture_of(surface)).astype(int)
        has_settled = (pixels == last).all(axis=2, keepdims=True)
        error = np.abs(pixels - shown).max(axis=2, keepdims=True)
        shown, last = np.where(error > np.where(has_settled, NOTICEABLE // 3, NOTICEABLE), pixels, shown), pixels
        frames.append(Image.fromarray(shown.astype(np.uint8)))
    samples = Image.fromarray(np.vstack(frames[:: len(frames) // 12]))
    palette = samples.quantize(GIF_COLOURS, Image.Quantize.MAXCOVERAGE, 2)
    first, *rest = (dithered(frame, palette) for frame in frames)
    durations_ms = [1000 * STEP_S] * len(rest) + [LAST_FRAME_MS]
    first.save(FOLDER / name, save_all=True, append_images=rest, duration=durations_ms, loop=0, optimize=True)


def main():
    os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
    with TemporaryDirectory() as name:
        views = turn_of(Path(name))

    menu = next(view for view in views if view.page and len(view.page.choices) > 1)
    opening = [view for view in views if view.hud and not view.notice]
    playing = [view for view in views if view.arcade and not view.page]
    results = [view for view in views if view.page and view.page.card]
    busiest = max(range(len(playing) * 3 // 4, len(playing)), key=lambda index: busyness(playing[index]))
    photograph("game.png", playing[busiest - 40 : busiest + 1])
    photograph("results.png", results * 2)
    photograph("operator.png", opening[:-1], with_panel=True)
    hand = enumerate([*np.linspace((0.1, 0.08), (0.235, -0.01), 8), *[(0.235, -0.01)] * 16])
    choosing = [replace(menu, time_s=n * STEP_S, figures=(pointing(*to),), by_pointer=False) for n, to in hand]
    photograph("menu.png", choosing)
    draw_preview(surface := pygame.Surface(STILL_SIZE, 0, 32), read_cues())
    save_still("cues.png", picture_of(surface))
    cuts = [(0, 1.8), (2 * WAVE_S + 2.5, 2.2), (3 * WAVE_S + 2.7, 1.7), (4 * WAVE_S + 10, 3.8)]
    highlights = [view for clock_s, seconds in cuts for view in scene(playing, at(clock_s), seconds)]
    film("game.gif", [*opening[-round(1.3 / STEP_S) :], *highlights, *results])


if __name__ == "__main__":
    main()
