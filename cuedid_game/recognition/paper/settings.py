"""The variants of the paper's method."""

from dataclasses import dataclass
from enum import StrEnum

from cuedid_game.errors import CuedIdError

MIN_POSES = 4


class Metric(StrEnum):
    L2 = "l2"
    PCA_LDA = "pca-lda"


class Timing(StrEnum):
    SPLINE = "spline"
    DTW_PYRAMID = "dtw-pyramid"


class ResponseTypes(StrEnum):
    CUE = "cue"
    LIMB = "limb"


@dataclass
class Settings:
    """The defaults are those of the paper's interactive scenario.

    Parameters
    ----------
    metric : "pca-lda" or "l2"
        PCA-LDA needs four instances each from ``n_discriminants + 1`` people. A response type with fewer uses L2.
    timing : "spline" or "dtw-pyramid"
        Both start from ``n_poses`` on a cubic spline. The second then warps them and takes their Fourier pyramid.
    n_poses : int
        The paper has 15 for interceptions and 60 for gestures.
    response_types : "cue" or "limb"
        Section 5.2: one type for each cue, or one for each limb that may meet an asteroid.
    n_components, n_discriminants : int
        The dimensions that PCA and then LDA keep.
    sphere_dimension : float
        The paper leaves the dimension of Eq. 5 open. It sets how sure a posterior is.
    faces_forward : bool
        Remove the way the player faces, for probes seen from another side than the gallery.
    """

    metric: str = Metric.PCA_LDA
    timing: str = Timing.SPLINE
    n_poses: int = 15
    response_types: str = ResponseTypes.CUE
    n_components: int = 30
    n_discriminants: int = 15
    sphere_dimension: float = 15
    faces_forward: bool = False

    def __post_init__(self) -> None:
        for name, choices in (("metric", Metric), ("timing", Timing), ("response_types", ResponseTypes)):
            if getattr(self, name) not in tuple(choices):
                raise CuedIdError(f"Unknown {name} {getattr(self, name)!r}. Use {' or '.join(choices)}.")
        if self.n_poses < MIN_POSES:
            raise CuedIdError(f"n_poses must be at least {MIN_POSES}, such as 15 or 60, not {self.n_poses}.")
        for name in ("n_components", "n_discriminants", "sphere_dimension"):
            if not getattr(self, name) > 0:
                raise CuedIdError(f"{name} must be positive, not {getattr(self, name)}.")
