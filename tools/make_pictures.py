"""Film simulated players for the pictures in docs/images.

python -m tools.make_pictures
"""

import itertools
import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pygame
from PIL import Image

from cuedid_game.app.connecting import Connector
from cuedid_game.app.flows.demo import CAST, demo
from cuedid_game.app.flows.kiosk import INVITATION, kiosk
from cuedid_game.app.station import Station
from cuedid_game.app.study import read_study
from cuedid_game.app.view import Figure, Mood, Page, View
from cuedid_game.skeleton import Joint
from cuedid_game.storage.store import Store
from cuedid_game.ui.body import apparent_height
from cuedid_game.ui.preview import draw_preview, resting_figure
from cuedid_game.ui.screen import Screen
from cuedid_game.ui.window import Window
from tools.benchmarks.inputs import fill_store

FOLDER = Path(__file__).parents[1] / "docs" / "images"
STILL_SIZE = (1280, 720)
GIF_SIZE = (704, 396)
STEP_S = 0.05
NOTICEABLE = 12  # A pixel that changes by less than this is left as it was, which keeps the GIF small.


class Held:
    """A show of one view."""

    done = False
    view = View()

    def update(self, now_s, pointer=None):
        return self.view


def views_of(script, folder):
    """What a script shows, without the waits for its other threads."""
    with Station(Store(folder), read_study(), script) as station:
        clock = itertools.count(step=STEP_S)
        while not station.done:
            view = station.update(next(clock))
            station.loop.submit_slow(int).result()
            station.loop.submit(int).result()
            yield view


def opening(views):
    """The demo until its first greeting ends, without the enrolments that it hurries through."""
    kept = []
    for view in views:
        if kept and kept[-1].page and not view.page:
            break
        if view.page.mood == Mood.GREETING if view.page else view.hud and not view.notice:
            kept.append(view)
    return kept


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
    screen, frames, shown = Screen(surface), [], None
    for view in views:
        screen.follow(surface, view, STEP_S)
        screen.draw(now_s=0.0)
        pixels = np.asarray(picture_of(surface)).astype(int)
        if shown is not None:
            pixels = np.where(np.abs(pixels - shown).max(axis=2, keepdims=True) > NOTICEABLE, pixels, shown)
        shown = pixels
        frames.append(Image.fromarray(pixels.astype(np.uint8)))
    palette = Image.fromarray(np.vstack(frames[:: len(frames) // 12])).quantize(255, Image.Quantize.MAXCOVERAGE, 2)
    first, *rest = (dithered(frame, palette) for frame in frames)
    first.save(FOLDER / name, save_all=True, append_images=rest, duration=1000 * STEP_S, loop=0, optimize=True)


def main():
    os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
    with TemporaryDirectory() as name:
        views = list(views_of(demo, Path(name)))
        fill_store(Path(name), len(CAST))
        visit = views_of(lambda station: kiosk(station, Connector(), "sim:1"), Path(name))
        menu = next(view for view in visit if view.page and len(view.page.choices) > 1)
        visit.close()

    game = opening(views)
    hit = next(index for index, view in enumerate(game) if view.hud.done)
    photograph("game.png", game[: hit + 5])
    last = max(index for index, view in enumerate(views) if view.flight and view.panel.posterior)
    photograph("operator.png", views[last - 40 : last - 1], with_panel=True)
    hand = enumerate([*np.linspace((0.1, 0.08), (0.235, -0.01), 8), *[(0.235, -0.01)] * 16])
    choosing = [replace(menu, time_s=n * STEP_S, figures=(pointing(*at),), by_pointer=False) for n, at in hand]
    photograph("menu.png", choosing)
    draw_preview(surface := pygame.Surface(STILL_SIZE, 0, 32), read_study().cue_set)
    save_still("cues.png", picture_of(surface))
    film("game.gif", [View(page=Page("CuedId", INVITATION, mood=Mood.ATTRACT))] * 30 + game)


if __name__ == "__main__":
    main()
