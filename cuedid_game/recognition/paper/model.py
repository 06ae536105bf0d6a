"""The paper's generative model: Login (Eq. 1), Smart home (Eq. 2) and Interactive (Eq. 3)."""

from collections.abc import Sequence

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.gallery import UNLABELLED, Gallery, Labels
from cuedid_game.recognition.information import TINY
from cuedid_game.recognition.paper.actions import ActionClassifiers
from cuedid_game.recognition.paper.density import Density, log_mean
from cuedid_game.recognition.paper.poses import joint_positions, responding_limb
from cuedid_game.recognition.paper.settings import Metric, ResponseTypes, Settings, Timing
from cuedid_game.recognition.paper.temporal import fourier_pyramid
from cuedid_game.skeleton import Clip

NO_CUE = -1
NEGLIGIBLE = 1e-9
"""Responses this much less probable than the likeliest are left out of a cue's expected gain."""


class PaperModel(Settings):
    """The published method, as in ``Recognizer(PaperModel(metric="l2"))``. `Settings` lists its variants.

    The recogniser's ``evidence`` switches bone normalisation: on for "motion" and off for "both".
    """

    open_set = False

    def __str__(self) -> str:
        """Once fitted, this tells where L2 had to stand in for PCA-LDA."""
        densities = vars(self).get("_densities", [])
        n_plain, metric = sum(density.projection is None for density in densities), self.metric
        if metric == Metric.PCA_LDA and n_plain:
            metric = f"l2 in {n_plain} of {len(densities)} response types (too few people or responses for more)"
        return f"paper: {self.timing}, {self.n_poses} poses, {self.response_types} response types, {metric}"

    def fit(self, gallery: Gallery, evidence: str) -> None:
        self._evidence, self._n_people, self._cue_codes = evidence, len(gallery.people), gallery.cues.index
        curves = self._describe(gallery.clips)
        by_person = np.argsort(gallery.people.codes, kind="stable")
        kept = by_person[_is_seen(curves)[by_person]]
        if not len(kept):
            raise CuedIdError("None of the clips shows a bone. Enrol with the player in the sensor's view.")
        self._curves, self._owners, self._cues = curves[kept], gallery.people.codes[kept], gallery.cues.codes[kept]
        if self.response_types == ResponseTypes.LIMB:
            self._types = Labels.of([responding_limb(gallery.clips[row]) for row in kept]).codes
        else:
            self._types = Labels.of(self._cues.tolist()).codes
        rows_by_type = [np.flatnonzero(self._types == kind) for kind in range(self._types.max() + 1)]
        self._densities = [
            Density(self._curves[rows], self._owners[rows], rows, self._n_people, self) for rows in rows_by_type
        ]
        self._habits = {cue: self._count_habits(cue) for cue in set(self._cues.tolist())}
        self._rehearsals = {cue: self._rehearse(cue) for cue in self._habits}
        self._actions: ActionClassifiers | None = None

    def log_likelihoods(self, clips: Sequence[Clip], cues: Sequence[str] | None) -> np.ndarray:
        """(clips, people). The row of a clip that shows nothing, or of a cue that nobody enrolled, is zero."""
        curves = self._describe(clips)
        seen = _is_seen(curves)
        scores = np.zeros((len(clips), self._n_people))
        cues = [UNLABELLED] * len(clips) if cues is None else cues
        is_cued = np.array([cue != UNLABELLED for cue in cues], bool)
        if (rows := seen & ~is_cued).any():
            scores[rows] = self._without_cue(curves[rows])
        codes = np.array([self._code(cue) for cue in cues])
        for cue in set(codes[seen & is_cued].tolist()) - {NO_CUE}:
            rows = seen & is_cued & (codes == cue)
            scores[rows] = self._given_cue(curves[rows], cue)
        return scores

    def begin(self) -> "PaperTally":
        return PaperTally(self, self._n_people)

    def can_read(self, cue: str | None, clip: Clip) -> bool:
        return bool(_is_seen(self._describe([clip]))[0]) and (cue is None or self._code(cue) != NO_CUE)

    def gain(self, cue: str, posterior: np.ndarray) -> float:
        """I(u; x | c) in bits. The integral of Eq. 15 is a mean over the enrolled responses to the cue.

        `information_gain` would suit true densities. With these rough ones it also rewards a response that points
        firmly at the wrong person, where Eq. 15 counts it against the cue.
        """
        if self._code(cue) == NO_CUE:
            return 0.0
        owners, shares, log_likelihoods = self._rehearsals[self._code(cue)]
        weights = posterior[owners] * shares
        likely = weights >= NEGLIGIBLE * weights.max()
        anyone = log_mean(log_likelihoods[likely] + np.log(len(posterior) * posterior + TINY))[:, 0]
        return max(float(weights[likely] @ (log_likelihoods[likely, owners[likely]] - anyone) / np.log(2)), 0.0)

    def _describe(self, clips: Sequence[Clip]) -> np.ndarray:
        return joint_positions(clips, self.n_poses, self._evidence, self.faces_forward)

    def _code(self, cue: str) -> int:
        """Clips enrolled without a cue answer for any cue that has none of its own."""
        code = self._cue_codes.get(cue, self._cue_codes.get(UNLABELLED, NO_CUE))
        return code if code in self._habits else NO_CUE

    def _count_habits(self, cue: int) -> np.ndarray:
        """(types, people) p(a | c, u) of Eq. 7. Someone who never met the cue is taken to do as the others do."""
        counts = np.zeros((len(self._densities), self._n_people))
        np.add.at(counts, (self._types[self._cues == cue], self._owners[self._cues == cue]), 1)
        counts[:, ~counts.any(axis=0)] = counts.sum(axis=1, keepdims=True)
        return counts / counts.sum(axis=0)

    def _rehearse(self, cue: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The enrolled responses to a cue: whose each is, its share of theirs, and its scores as if it were new."""
        rows = np.flatnonzero(self._cues == cue)
        owners = self._owners[rows]
        return owners, 1 / np.bincount(owners)[owners], self._given_cue(self._curves[rows], cue, rows)

    def _given_cue(self, curves: np.ndarray, cue: int, rows: np.ndarray | None = None) -> np.ndarray:
        """Eq. 6, the factor of Eq. 3. With one response type a cue, it is the factor of Eq. 1."""
        with np.errstate(divide="ignore"):
            terms = [
                density.log_density(curves, rows) + np.log(habit)
                for density, habit in zip(self._densities, self._habits[cue], strict=True)
                if habit.any()
            ]
        return np.logaddexp.reduce(terms)

    def _without_cue(self, curves: np.ndarray) -> np.ndarray:
        """The factor of Eq. 2. Each person's column takes the action from SVMs that never saw that person."""
        if self._actions is None:
            vectors = self._action_vectors(self._curves)
            self._actions = ActionClassifiers(vectors, self._types, self._owners, self._n_people)
        actions = self._actions.classify(self._action_vectors(curves))
        scores = np.empty(actions.shape)
        for action in np.unique(actions):
            chosen = actions == action
            rows = chosen.any(axis=1)
            densities = self._densities[action].log_density(curves[rows])
            scores[chosen] = (densities - log_mean(densities))[chosen[rows]]
        return scores

    def _action_vectors(self, curves: np.ndarray) -> np.ndarray:
        """Not warped: which nominal curve to warp to is the very question."""
        has_pyramid = self.timing == Timing.DTW_PYRAMID and curves.shape[1] > 1
        return fourier_pyramid(curves) if has_pyramid else curves.reshape(len(curves), -1)


class PaperTally:
    """The product over responses in Eqs. 1 to 3. A response to the cue None is of an unknown action."""

    def __init__(self, model: PaperModel, n_people: int) -> None:
        self._model = model
        self.log_likelihood = np.zeros(n_people)

    def observe(self, cue: str | None, clip: Clip) -> bool:
        if not self._model.can_read(cue, clip):
            return False
        self.log_likelihood += self._model.log_likelihoods([clip], None if cue is None else [cue])[0]
        return True

    def observe_body(self, clip: Clip) -> None:
        """The paper reads bone lengths from responses alone."""

    def gains(self, cues: Sequence[str], posterior: np.ndarray) -> np.ndarray:
        return np.array([self._model.gain(cue, posterior) for cue in cues])


def _is_seen(curves: np.ndarray) -> np.ndarray:
    return ~np.isnan(curves[:, 0, 0])
