"""The estimator that recognises people as they walk by."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.belief import Belief, Stopping
from cuedid_game.recognition.estimator import Estimator
from cuedid_game.recognition.gallery import Gallery, listed_clips
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.recognition.walk.model import RunTally, WalkModel
from cuedid_game.skeleton import Clip

METHODS = ("cuedid", "mog", "sht")
PARTING_STRANGER = 0.9
"""The posterior at which a run that has ended is called a stranger's. No later frame could put a name to it."""


class WalkRecognizer(Estimator):
    """Who walks like this? Clips may be whole walks or parts of them, from either Kinect.

    Parameters
    ----------
    method : "cuedid", "mog" or "sht"
        "mog" and "sht" are the paper's mixture of Gaussians and sequential test. They are closed set: they decline
        to answer below ``threshold``, but cannot tell a stranger.
    false_accept_rate : float
        The largest share of strangers' runs that "cuedid" may give a name.
    threshold : float, optional
        The posterior at which someone is named. By default it follows from ``false_accept_rate``, or is 0.99 for a
        closed-set method.
    random_state : int, optional
        Taken so that `Recognizer`'s settings carry over. No method here draws random numbers.

    Attributes
    ----------
    classes_ : (people,)
        The enrolled people, sorted, in the order of `predict_proba`'s columns.
    gallery_ : Gallery
    model_ : WalkModel
    """

    def __init__(
        self,
        method: str = "cuedid",
        false_accept_rate: float = 0.01,
        threshold: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.method = method
        self.false_accept_rate = false_accept_rate
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, clips: Iterable[Clip], people: Iterable) -> Self:
        """Enrol ``people`` afresh, with one label a clip. Give each person's clips oldest first."""
        return self._fit(Gallery.of(clips, people))

    def partial_fit(self, clips: Iterable[Clip], people: Iterable) -> Self:
        """Add people or runs. The result is that of one `fit` on everything; identifications under way go on."""
        added = Gallery.of(clips, people)
        return self._fit(self.gallery_ + added if hasattr(self, "gallery_") else added)

    def predict_proba(self, clips: Iterable[Clip]) -> np.ndarray:
        """(clips, people): who walks in each clip, given that it is someone enrolled."""
        self._require_fit()
        clips = listed_clips(clips)
        return self.model_.probabilities(clips) if clips else np.empty((0, len(self.classes_)))

    def predict(self, clips: Iterable[Clip]) -> np.ndarray:
        """The most probable enrolled person for each clip. Only `start` can tell a stranger."""
        best = self.predict_proba(clips).argmax(axis=1)
        return self.classes_[best]

    def score(self, clips: Iterable[Clip], people: Iterable) -> float:
        """The share of clips that `predict` gets right."""
        return float(np.mean(self.predict(clips) == np.asarray(list(people))))

    def start(self, claim: str | None = None) -> "WalkIdentification":
        """Begin to identify one run."""
        self._require_fit()
        return WalkIdentification(
            self.model_.begin(), Belief(self.classes_.tolist(), self._stopping(self.model_), claim)
        )

    def judge(self, clips: Iterable[Clip], cues: Iterable | None = None, claim: str | None = None) -> Verdict:
        """The verdict on all of one walker's ``clips``."""
        identification = self.start(claim)
        for clip in listed_clips(clips):
            identification.observe(clip)
        return identification.finish()

    def _fit(self, gallery: Gallery) -> Self:
        model = self._new_model()
        self._stopping(model)
        names = gallery.people.names
        walks: dict[str, list[Clip]] = {person: [] for person in names.tolist()}
        for clip, person in zip(gallery.clips, gallery.people.tolist(), strict=True):
            walks[person].append(clip)
        model.fit(walks)
        self.gallery_, self.model_, self.classes_ = gallery, model, names
        return self

    def _stopping(self, model: WalkModel) -> Stopping:
        return Stopping.of(model.open_set, self.false_accept_rate, self.threshold)

    def _new_model(self) -> WalkModel:
        if self.method not in METHODS:
            raise CuedIdError(f"Unknown method {self.method!r}. Use {', '.join(METHODS)}.")
        if self.method == "cuedid":
            from cuedid_game.recognition.walk.gait import GaitModel

            return GaitModel()
        from cuedid_game.recognition.walk.limbs import LimbModel

        return LimbModel(sequential=self.method == "sht")


class WalkIdentification:
    """One run's identification: `observe` its frames, in pieces of any length, until `verdict` or `finish`.

    Attributes
    ----------
    verdict : Verdict or None
        None until the identification ends. Later frames change nothing.
    """

    def __init__(self, tally: RunTally, belief: Belief) -> None:
        self._tally, self._belief = tally, belief
        self.verdict: Verdict | None = None

    @property
    def posterior(self) -> dict[str, float]:
        """The probability of each person and of `STRANGER`, which a closed-set method holds at 0."""
        return self._belief.posterior

    def observe(self, clip: Clip) -> Verdict | None:
        """Take the run's next frames, and give the verdict if there is one by now."""
        if self.verdict is None:
            self._look(self._tally.observe(clip))
        return self.verdict

    def finish(self) -> Verdict:
        """End the run. If it has not settled the matter, the verdict is undecided, or stranger where that is likely."""
        if self.verdict is None:
            self._look(self._tally.finish())
        if self.verdict is None and (stranger := self.posterior[STRANGER]) >= PARTING_STRANGER:
            self.verdict = Verdict(Outcome.STRANGER, None, stranger)
        self.verdict = self.verdict or self._belief.undecided()
        return self.verdict

    def _look(self, log_likelihoods: Iterable[np.ndarray]) -> None:
        for log_likelihood in log_likelihoods:
            self._belief.update(log_likelihood)
            self.verdict = self._belief.decide(is_last=False)
            if self.verdict:
                return
