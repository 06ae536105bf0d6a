"""The estimator that recognises people from their responses to cues."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Self

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.belief import Belief, Stopping
from cuedid_game.recognition.classifier import ClassifierModel
from cuedid_game.recognition.estimator import Estimator
from cuedid_game.recognition.gallery import Gallery, listed_clips, one_a_clip
from cuedid_game.recognition.identification import Identification, Strategy
from cuedid_game.recognition.information import softmax
from cuedid_game.recognition.response_model import ResponseModel
from cuedid_game.recognition.style_model import StyleModel
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.skeleton import Clip

EVIDENCE = ("motion", "body", "both")
MAX_CUES = 7
FEW_RESPONSES = 10
"""An enrolment with fewer is too short."""
MANY_RESPONSES = 45
"""Look-alikes need this many, and so does everyone under a method that shares nothing between cues."""


class Recognizer(Estimator):
    """Who responds to cues like this?

    Parameters
    ----------
    method : "cuedid", "paper" or a `ResponseModel`
        "paper" is the published method. It is closed set, so it always names someone.
    evidence : "motion", "body" or "both"
        Motion has bone lengths removed; body is bone lengths alone.
    false_accept_rate : float
        The largest share of strangers that may be given a name.
    threshold : float, optional
        The posterior at which someone is named. By default it follows from ``false_accept_rate``, or is 0.99 for a
        closed-set method.
    random_state : int, optional
        Seeds the random strategy where `start` is given no seed. Fitting is deterministic.

    Attributes
    ----------
    classes_ : (people,)
        The enrolled people, sorted, in the order of `predict_proba`'s columns.
    gallery_ : Gallery
    model_ : ResponseModel
    """

    def __init__(
        self,
        method: str | ResponseModel = "cuedid",
        evidence: str = "motion",
        false_accept_rate: float = 0.01,
        threshold: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.method = method
        self.evidence = evidence
        self.false_accept_rate = false_accept_rate
        self.threshold = threshold
        self.random_state = random_state

    def fit(
        self, clips: Iterable[Clip], people: Iterable, cues: Iterable | None = None, visits: Iterable | None = None
    ) -> Self:
        """Enrol ``people`` afresh, with one label a clip. Visits that are ISO dates count for less as they age."""
        return self._fit(Gallery.of(clips, people, cues, visits))

    def partial_fit(
        self, clips: Iterable[Clip], people: Iterable, cues: Iterable | None = None, visits: Iterable | None = None
    ) -> Self:
        """Add people or visits. The result is that of one `fit` on everything; identifications under way go on."""
        added = Gallery.of(clips, people, cues, visits)
        return self._fit(self.gallery_ + added if hasattr(self, "gallery_") else added)

    def predict_proba(self, clips: Iterable[Clip], cues: Iterable | None = None) -> np.ndarray:
        """(clips, people): who made each clip, given that it is someone enrolled. Without cues, actions are unknown."""
        self._require_fit()
        clips = listed_clips(clips)
        if not clips:
            return np.empty((0, len(self.classes_)))
        labels = None if cues is None else one_a_clip(cues, len(clips), "cues")
        return softmax(self.model_.log_likelihoods(clips, labels).astype(float))

    def predict(self, clips: Iterable[Clip], cues: Iterable | None = None) -> np.ndarray:
        """The most probable enrolled person for each clip. Only `start` can tell a stranger."""
        best = self.predict_proba(clips, cues).argmax(axis=1)
        return self.classes_[best]

    def score(self, clips: Iterable[Clip], people: Iterable, cues: Iterable | None = None) -> float:
        """The share of clips that `predict` gets right."""
        return float(np.mean(self.predict(clips, cues) == np.asarray(list(people))))

    def start(
        self,
        cues: Iterable[str] | None = None,
        max_cues: int = MAX_CUES,
        strategy: str = Strategy.INFORMATION_GAIN,
        random_state: int | np.random.Generator | None = None,
        claim: str | None = None,
        prior: Mapping[str, float] | None = None,
    ) -> Identification:
        """Begin to identify a player who can do ``cues``: by default those enrolled, though any may be named."""
        self._require_fit()
        return Identification(
            self.model_.begin(),
            self._people(),
            self._stopping(),
            self.gallery_.cues.names.tolist() if cues is None else cues,
            max_cues,
            strategy,
            self.random_state if random_state is None else random_state,
            claim,
            prior,
        )

    def lookalike(self, clips: Iterable[Clip], cues: Iterable | None = None) -> str | None:
        """The enrolled person whom one player's ``clips``, taken together, would name; always None in a closed set."""
        verdict = self.judge(clips, cues)
        return verdict.person if self.model_.open_set else None

    def judge(self, clips: Iterable[Clip], cues: Iterable | None = None, claim: str | None = None) -> Verdict:
        """The verdict on all of one player's ``clips``, whatever their order."""
        belief, clips = Belief(self._people(), self._stopping(), claim), listed_clips(clips)
        tally, labels = (
            self.model_.begin(),
            [None] * len(clips) if cues is None else one_a_clip(cues, len(clips), "cues"),
        )
        for cue, clip in zip(labels, clips, strict=True):
            tally.observe(cue, clip)
        belief.update(tally.log_likelihood)
        return belief.decide(True, getattr(tally, "is_thorough", True)) or belief.undecided()

    def needs_more(self, person: str) -> bool:
        """Would another enrolment game help? It would after a short one, or if they could pass for someone else."""
        if person not in self._people():
            return True
        code = self.gallery_.people.index[person]
        theirs = (self.gallery_.clips[row] for row in np.flatnonzero(self.gallery_.people.codes == code))
        n_responses = sum(bool(clip.states.any()) for clip in theirs)
        is_distinct = isinstance(self.model_, StyleModel) and not self.model_.has_double(code)
        return n_responses < (FEW_RESPONSES if is_distinct else MANY_RESPONSES)

    def _people(self) -> list[str]:
        self._require_fit()
        return self.classes_.tolist()

    def _stopping(self) -> Stopping:
        return Stopping.of(self.model_.open_set, self.false_accept_rate, self.threshold)

    def _fit(self, gallery: Gallery) -> Self:
        if self.evidence not in EVIDENCE:
            raise CuedIdError(f"Unknown evidence {self.evidence!r}. Use {', '.join(EVIDENCE)}.")
        model = self._new_model()
        Stopping.of(model.open_set, self.false_accept_rate, self.threshold)
        model.fit(gallery, self.evidence)
        self.gallery_, self.model_, self.classes_ = gallery, model, gallery.people.names
        return self

    def _new_model(self) -> ResponseModel:
        if hasattr(self.method, "predict_proba"):
            return ClassifierModel(self.method)
        if not isinstance(self.method, str):
            return deepcopy(self.method)
        if self.method == "cuedid":
            return StyleModel()
        if self.method == "paper":
            from cuedid_game.recognition.paper.model import PaperModel

            return PaperModel()
        raise CuedIdError(f"Unknown method {self.method!r}. Use cuedid, paper or a model object.")
