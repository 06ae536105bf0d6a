"""Views made by hand, and a show that holds them."""

from functools import partial

import numpy as np

from cuedid_game.app.study import read_study
from cuedid_game.app.view import Choice, Figure, Page, View
from cuedid_game.game.body import AVERAGE_ADULT
from cuedid_game.game.cues import throw
from cuedid_game.game.records import Result, Trial
from cuedid_game.skeleton import Joint, Tracking
from cuedid_game.ui.body import apparent_height
from cuedid_game.ui.preview import resting_figure

FLIGHT = throw(read_study().cue_set.cue[0], AVERAGE_ADULT, start_s=1.0)


class StillShow:
    done = False

    def __init__(self):
        self.view, self.pointer = View(), None

    def update(self, now_s, pointer=None):
        self.pointer = pointer
        return self.view


def page_of(title, labels, pressed, **options):
    """A page whose choices add their labels to ``pressed``."""
    return Page(title, choices=tuple(Choice(label, partial(pressed.append, label)) for label in labels), **options)


def reaching(outwards, up, side=1, size=1.0, state=Tracking.TRACKED):
    """A figure with one hand this far from its shoulder, in body heights."""
    rest = resting_figure()
    points, states = rest.points * size, rest.states.copy()
    hand, shoulder = (Joint.HAND_RIGHT, Joint.SHOULDER_RIGHT) if side > 0 else (Joint.HAND_LEFT, Joint.SHOULDER_LEFT)
    points[hand] = points[shoulder] + np.array([side * outwards, up]) * apparent_height(points)
    states[hand] = state
    return Figure(points, states)


def trial_of(result=Result.HIT, end_s=1.5):
    return Trial(index=0, cue="a", key="a@0", start_s=1.0, end_s=end_s, result=result, flight=FLIGHT)
