"""What both recognisers share: enrolling, answering among the enrolled, and the verdict on a set of clips.

It follows scikit-learn's conventions without the second that importing scikit-learn would add to a game's start.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.gallery import Gallery, listed_clips, one_a_clip
from cuedid_game.recognition.identification import Belief, Stopping
from cuedid_game.recognition.information import softmax
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.skeleton import Clip


class NotFittedError(CuedIdError, AttributeError):
    """An estimator was used before `fit`. Like scikit-learn's, it is both a ValueError and an AttributeError."""


class Estimator(ABC):
    """A classifier whose constructor only stores its arguments, so that `sklearn.base.clone` can copy it.

    Attributes
    ----------
    classes_ : (people,)
        The enrolled people, sorted, in the order of `predict_proba`'s columns.
    gallery_ : Gallery
    model_
        The fitted method.
    """

    method: Any
    evidence = "both"
    may_guess = True
    """Whether a closed set ends with its leader, however unsure."""
    false_accept_rate: float
    threshold: float | None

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
        labels = None if cues is None else one_a_clip(cues, len(clips), "cues")
        if not clips:
            return np.empty((0, len(self.classes_)))
        return softmax(self.model_.log_likelihoods(clips, labels).astype(float))

    def predict(self, clips: Iterable[Clip], cues: Iterable | None = None) -> np.ndarray:
        """The most probable enrolled person for each clip. Only `start` and `judge` can tell a stranger."""
        best = self.predict_proba(clips, cues).argmax(axis=1)
        return self.classes_[best]

    def score(self, clips: Iterable[Clip], people: Iterable, cues: Iterable | None = None) -> float:
        """The share of clips that `predict` gets right."""
        named = self.predict(clips, cues).tolist()
        if not named:
            raise CuedIdError("There is nothing to score. Give at least one clip.")
        return float(np.mean([a == b for a, b in zip(named, one_a_clip(people, len(named), "people"), strict=True)]))

    def judge(self, clips: Iterable[Clip], cues: Iterable | None = None, claim: str | None = None) -> Verdict:
        """The verdict on all of one player's ``clips``, whatever their order."""
        belief, clips = self._belief(claim), listed_clips(clips)
        log_likelihood = self._weigh(
            clips, [None] * len(clips) if cues is None else one_a_clip(cues, len(clips), "cues")
        )
        if log_likelihood is None:
            return belief.undecided()
        belief.update(log_likelihood)
        return belief.decide(is_last=True, may_guess=self.may_guess) or belief.undecided()

    def lookalike(self, clips: Iterable[Clip], cues: Iterable | None = None) -> str | None:
        """The enrolled person whom one player's ``clips``, taken together, would name; always None in a closed set."""
        person = self.judge(clips, cues).person
        return person if self.model_.open_set else None

    def describe(self) -> str:
        """What really runs, in words for a report."""
        self._require_fit()
        has_words = type(self.model_).__str__ is not object.__str__
        return str(self.model_) if has_words else type(self.model_).__name__

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise CuedIdError(f"{type(self).__name__} has no parameter {name!r}. It has {', '.join(known)}.")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.get_params().items())})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(two_d_array=False, allow_nan=True),
        )

    @abstractmethod
    def _new_model(self) -> Any:
        """The unfitted model that ``method`` stands for."""

    @abstractmethod
    def _weigh(self, clips: list[Clip], cues: list) -> np.ndarray | None:
        """(hypotheses,) the log likelihood of one player's clips; None if they show nothing."""

    def _fit(self, gallery: Gallery) -> Self:
        model = self._new_model()
        self._stopping(model)
        model.fit(gallery, self.evidence)
        self.gallery_: Gallery = gallery
        self.model_, self.classes_ = model, gallery.people.names
        return self

    def _stopping(self, model: Any) -> Stopping:
        return Stopping.of(model.open_set, self.false_accept_rate, self.threshold, getattr(model, "slack", 1))

    def _belief(self, claim: str | None) -> Belief:
        self._require_fit()
        return Belief(self.classes_.tolist(), self._stopping(self.model_), claim)

    def _require_fit(self) -> None:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"Nobody is enrolled in this {type(self).__name__} yet. Call fit first.")
