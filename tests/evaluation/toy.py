"""A world small enough to work out on paper: a clip is one number, and a person is the mean of their numbers."""

import numpy as np

from cuedid_game import Clip
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance

STRANGER_LOG_LIKELIHOOD = -6.0


def toy_clip(value):
    """Half a second long. Zeros would be a lost body, so every value is moved by the same amount."""
    return Clip(np.full((2, 20, 3), value + 100), [0, 0.5], "kinect-v1")


def toy_dataset(people="abcd", visits=2, cues="xyz", repeats=2, days=None):
    """Person number k always answers 10 k."""
    return Dataset.of(
        "Toy",
        [
            Instance(toy_clip(10 * k), person, cue, str(visit), day=days[visit] if days else np.nan)
            for k, person in enumerate(people)
            for visit in range(visits)
            for cue in cues
            for _ in range(repeats)
        ],
    )


class ToyModel:
    """Each response multiplies its owner's odds against a stranger by e^6. The last cue in the alphabet tells most."""

    open_set = True

    def fit(self, gallery, evidence):
        values = np.array([clip.joints[0, 0, 0] for clip in gallery.clips])
        self.means = np.bincount(gallery.people.codes, values) / np.bincount(gallery.people.codes)

    def log_likelihoods(self, clips, cues):
        return -((np.array([[clip.joints[0, 0, 0]] for clip in clips]) - self.means) ** 2)

    def begin(self):
        return ToyTally(self)

    def __repr__(self):
        return "toy"


class ToyTally:
    def __init__(self, model):
        self.model = model
        self.log_likelihood = np.zeros(len(model.means) + 1)

    def observe(self, cue, clip):
        self.log_likelihood += np.append(self.model.log_likelihoods([clip], None), STRANGER_LOG_LIKELIHOOD)
        return True

    def gains(self, cues, posterior):
        return np.array([ord(cue) for cue in cues], float)
