"""Simulated games, played once for all the tests that need them."""

from functools import cache

import numpy as np

from cuedid_game import Clip, Recognizer
from cuedid_game.app.simulation import simulated_responses

game_of = cache(simulated_responses)


def gallery(seeds, day=0):
    rows = [(clip, f"sim {seed}", cue) for seed in seeds for clip, cue in zip(*game_of(seed, day), strict=True)]
    return [list(column) for column in zip(*rows, strict=True)]


@cache
def enrolled(n_people, evidence="motion"):
    """People "sim 1" to "sim n", after one game each."""
    return Recognizer(evidence=evidence).fit(*gallery(range(1, n_people + 1)))


def identify(model, clips, cues, **options):
    responses = dict(zip(cues, clips, strict=True))
    game = model.start(cues, **options)
    while game.verdict is None:
        cue = game.next_cue()
        game.observe(cue, responses[cue])
    return game


def altered(clip, joints=None, **changes):
    parts = {"times": clip.times, "layout": clip.layout, "floor": clip.floor, "hit": clip.hit, "mode": clip.mode}
    return Clip(clip.joints if joints is None else joints, **parts | changes)


def hiding(clip, hidden):
    joints = clip.joints.copy()
    joints[:, hidden] = np.nan
    return altered(clip, joints)
