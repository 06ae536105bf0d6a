"""The estimator that recognises people from their responses to cues."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.classifier import ClassifierModel
from cuedid_game.recognition.estimator import Estimator
from cuedid_game.recognition.features import GROUPS_OF
from cuedid_game.recognition.identification import Identification, Strategy
from cuedid_game.recognition.response_model import ResponseModel
from cuedid_game.recognition.style.model import StyleModel
from cuedid_game.skeleton import Clip

EVIDENCE = tuple(GROUPS_OF)
MAX_CUES = 7
FEW_RESPONSES = 10
"""An enrolment with fewer is too short."""
MANY_RESPONSES = 45
"""Look-alikes need this many, and so does everyone under a method that shares nothing between cues."""


class Recognizer(Estimator):
    """Who responds to cues like this?

    Parameters
    ----------
    method : "cuedid", "paper", a scikit-learn classifier with ``predict_proba``, or a `ResponseModel`
        "paper" is the published method. It and the classifiers are closed set, so they always name someone.
    evidence : "motion", "body" or "both"
        Motion has bone lengths removed; body is bone lengths alone.
    false_accept_rate : float
        The largest share of strangers that may be given a name.
    threshold : float, optional
        The posterior at which someone is named. By default it follows from ``false_accept_rate``, or is 0.99 for a
        closed-set method.
    random_state : int, optional
        Seeds the random strategy where `start` is given no seed. Fitting is deterministic.
    """

    def __init__(
        self,
        method: Any = "cuedid",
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

    def start(
        self,
        cues: Iterable[str] | None = None,
        max_cues: int = MAX_CUES,
        strategy: str = Strategy.INFORMATION_GAIN,
        random_state: int | np.random.Generator | None = None,
        claim: str | None = None,
        prior: Mapping[str, float] | None = None,
    ) -> Identification:
        """Begin to identify a player who can do ``cues``: by default those enrolled, though any may be named.

        With a ``claim``, the verdict is "known" only if it is that person. ``prior`` weighs people; the default is 1.
        """
        self._require_fit()
        return Identification(
            self.model_.begin(),
            self.classes_.tolist(),
            self._stopping(self.model_),
            self.gallery_.cues.names.tolist() if cues is None else cues,
            max_cues,
            strategy,
            self.random_state if random_state is None else random_state,
            claim,
            prior,
        )

    def needs_more(self, person: str) -> bool:
        """Would another enrolment game help? It would after a short one, or if they could pass for someone else."""
        self._require_fit()
        if person not in self.classes_.tolist():
            return True
        code = self.gallery_.people.index[person]
        if not isinstance(self.model_, StyleModel):
            return bool(np.sum(self.gallery_.people.codes == code) < MANY_RESPONSES)
        return self.model_.n_responses(code) < (MANY_RESPONSES if self.model_.has_double(code) else FEW_RESPONSES)

    def _weigh(self, clips: list[Clip], cues: list) -> np.ndarray | None:
        tally = self.model_.begin()
        n_read = sum(tally.observe(cue, clip) for cue, clip in zip(cues, clips, strict=True))
        return tally.log_likelihood if n_read else None

    def _new_model(self) -> ResponseModel:
        if self.evidence not in EVIDENCE:
            raise CuedIdError(f"Unknown evidence {self.evidence!r}. Use {', '.join(EVIDENCE)}.")
        if self.method == "cuedid":
            return StyleModel()
        if self.method == "paper":
            from cuedid_game.recognition.paper.model import PaperModel

            return PaperModel()
        if hasattr(self.method, "begin") and not isinstance(self.method, type):
            return deepcopy(self.method)
        if hasattr(self.method, "predict_proba") and not isinstance(self.method, type):
            return ClassifierModel(self.method)
        raise CuedIdError(
            f"Unknown method {self.method!r}. Use cuedid, paper, or an object: a model, or a classifier that has "
            "predict_proba."
        )
