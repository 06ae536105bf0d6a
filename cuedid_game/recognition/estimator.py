"""scikit-learn's estimator conventions, without the second that importing scikit-learn would add to a game's start."""

import inspect
from typing import Any, Self

from cuedid_game.errors import CuedIdError


class NotFittedError(CuedIdError, AttributeError):
    """An estimator was used before `fit`. Like scikit-learn's, it is both a ValueError and an AttributeError."""


class Estimator:
    """A classifier whose constructor only stores its arguments, so that `sklearn.base.clone` can copy it."""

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

    def describe(self) -> str:
        """What really runs, in words for a report."""
        self._require_fit()
        model = vars(self)["model_"]
        return str(model) if type(model).__str__ is not object.__str__ else str(vars(self)["method"])

    def _require_fit(self) -> None:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"Nobody is enrolled in this {type(self).__name__} yet. Call fit first.")
