"""Other people's recognisers, as estimators for the runner. LightGBM and MiniRocket need the `peers` extra.

On gestures, all see what ``evidence="motion"`` sees: centred skeletons, with every bone scaled to one length.
"""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cuedid_game.recognition.gallery import cached
from cuedid_game.recognition.walk.features import windows_of
from cuedid_game.skeleton import KINECT_V1, LAYOUTS, Clip
from cuedid_game.skeleton.normalise import bone_lengths, bone_vectors, centre, fill_unseen, resample, scale_bones


def mean_body(clips: list[Clip]) -> np.ndarray:
    """The bone lengths that a data set's skeletons are scaled to."""
    return np.nanmedian([bone_lengths(clip.joints[0], LAYOUTS[clip.layout]) for clip in clips], axis=0)


class Peer:
    def __init__(self, lengths: np.ndarray) -> None:
        self.lengths = lengths

    def fit(self, clips, people, cues):
        self.classes_ = np.unique(people)
        self.learn(clips, np.asarray(people), np.asarray(cues))

    def predict_proba(self, clips, cues):
        """All on the answer, since not every peer has probabilities."""
        return (self.predict(clips, cues)[:, None] == self.classes_).astype(float)

    def coordinates(self, clip: Clip) -> np.ndarray:
        """(frames, coordinates)."""
        joints = scale_bones(centre(fill_unseen(clip.joints, clip.times)), LAYOUTS[clip.layout], self.lengths)
        return np.nan_to_num(joints[:, 1:].reshape(len(clip), -1))

    def series(self, clips: list[Clip], n_poses: int) -> np.ndarray:
        """(clips, poses, coordinates)."""

        def even(clip: Clip) -> np.ndarray:
            return resample(self.coordinates(clip), clip.times, np.linspace(*clip.times[[0, -1]], n_poses))

        return np.array(cached(("peer series", n_poses), lambda batch: map(even, batch), clips))


class ExtraTrees(Peer):
    """500 trees on the cue and each coordinate's minimum, quartiles, maximum and standard deviation."""

    def classifier(self):
        return ExtraTreesClassifier(500, random_state=0)

    def learn(self, clips, people, cues):
        self.cues = np.unique(cues)
        self.model = self.classifier().fit(self.table(clips, cues), people)

    def predict(self, clips, cues):
        return self.model.predict(self.table(clips, cues))

    def table(self, clips, cues):
        rows = np.array(cached("peer statistics", lambda batch: map(self.statistics, batch), clips))
        return np.column_stack([rows, np.searchsorted(self.cues, cues)])

    def statistics(self, clip):
        coordinates = self.coordinates(clip)
        return np.append(np.quantile(coordinates, [0, 0.25, 0.5, 0.75, 1], axis=0), coordinates.std(axis=0))


class LightGBM(ExtraTrees):
    """Boosted trees on the same table, with leaves small enough for a short enrolment."""

    def classifier(self):
        from lightgbm import LGBMClassifier

        return LGBMClassifier(
            n_estimators=200,
            min_child_samples=5,
            colsample_bytree=0.1,
            max_bin=63,
            n_jobs=1,
            verbose=-1,
            random_state=0,
        )


class MiniRocket(Peer):
    """aeon's 10,000 kernels on 32 poses and ridge regression, with the cues pooled."""

    def learn(self, clips, people, cues):
        from aeon.transformations.collection.convolution_based import MiniRocket as Transform

        self.transform = Transform(random_state=0)
        self.model = make_pipeline(StandardScaler(with_mean=False), RidgeClassifierCV(np.logspace(-3, 5, 9)))
        self.model.fit(self.transform.fit_transform(self.channels(clips)), people)

    def predict(self, clips, cues):
        return self.model.predict(self.transform.transform(self.channels(clips)))

    def channels(self, clips):
        return self.series(clips, 32).transpose(0, 2, 1).astype(np.float32)


class NearestDTW(Peer):
    """The nearest enrolled response to the same cue, by dynamic time warping over 20 poses."""

    def learn(self, clips, people, cues):
        self.enrolled, self.people, self.cues = self.series(clips, 20), people, cues

    def predict(self, clips, cues):
        from dtaidistance.dtw_ndim import distance_matrix_fast

        probes, cues, answers = self.series(clips, 20), np.asarray(cues), np.empty(len(clips), self.people.dtype)
        for cue in np.unique(cues):
            asked, known = probes[cues == cue], self.enrolled[self.cues == cue]
            block = ((0, len(asked)), (len(asked), len(asked) + len(known)))
            distances = distance_matrix_fast(np.concatenate([asked, known]), block=block, compact=True, parallel=False)
            answers[cues == cue] = self.people[self.cues == cue][np.reshape(distances, (len(asked), -1)).argmin(axis=1)]
        return answers


class WalkTrees:
    """The best peer on walks: 500 extra trees on the quantiles and spread of bone lengths and slopes over 2 s."""

    def fit(self, clips: list[Clip], people: np.ndarray) -> "WalkTrees":
        rows = [self._describe(clip)[::2] for clip in clips]
        self._rows, self._people = np.concatenate(rows), np.repeat(people, [len(some) for some in rows])
        self.classes_ = np.unique(people)
        return self

    def predict_proba(self, clips: list[Clip]) -> np.ndarray:
        """Grows the trees a hundred at a time, as all at once would take gigabytes."""
        rows = [self._describe(clip) for clip in clips]
        forests = (ExtraTreesClassifier(100, random_state=seed).fit(self._rows, self._people) for seed in range(5))
        votes = sum(forest.predict_proba(np.concatenate(rows)) for forest in forests) / 5
        return np.array([some.mean(axis=0) for some in np.split(votes, np.cumsum([len(r) for r in rows])[:-1])])

    def _describe(self, clip: Clip) -> np.ndarray:
        bones = bone_vectors(np.array(windows_of(clip)), KINECT_V1)
        lengths = np.linalg.norm(bones, axis=-1)
        signals = np.concatenate([lengths, bones[..., 1] / (lengths + 1e-6)], axis=-1)
        return np.hstack([*np.quantile(signals, [0.1, 0.25, 0.5, 0.75, 0.9], axis=1), signals.std(axis=1)])


PEERS = {"extra trees": ExtraTrees, "LightGBM": LightGBM, "MiniRocket": MiniRocket, "DTW": NearestDTW}
