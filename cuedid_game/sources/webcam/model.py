"""Finding mediapipe's pose model, or fetching it once."""

import hashlib
import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from platformdirs import user_cache_path

from cuedid_game.sources.source import SourceError

MODEL_VARIABLE = "CUEDID_POSE_MODEL"
URL = (
    "https://storage.googleapis.com/mediapipe-models/pose_landmarker/pose_landmarker_full/float16/1/"
    "pose_landmarker_full.task"
)
SHA256 = "5134a3aad27a58b93da0088d431f366da362b44e3ccfbe3462b3827a839011b1"
_LARGEST_BYTES = 20_000_000


def given_model() -> Path | None:
    """The model file that the environment names, if any."""
    name = os.environ.get(MODEL_VARIABLE)
    if name and not Path(name).is_file():
        raise SourceError(f"{MODEL_VARIABLE} names {name}, which is not a file. Correct it or unset it.")
    return Path(name) if name else None


def cached_model() -> Path:
    return user_cache_path("cuedid", appauthor=False) / "pose_landmarker_full.task"


def fetch_model(path: Path, url: str = URL, sha256: str = SHA256) -> bytes:
    """The model kept at ``path``. If that is missing or damaged, it is downloaded first."""
    if path.is_file() and hashlib.sha256(model := path.read_bytes()).hexdigest() == sha256:
        return model
    cure = f"Try again, or save {url} yourself and set {MODEL_VARIABLE} to that file."
    try:
        with urlopen(url, timeout=30) as response:
            model = response.read(_LARGEST_BYTES)
    except (OSError, HTTPException) as error:
        raise SourceError(f"The webcam's pose model could not be downloaded ({error}). {cure}") from error
    if hashlib.sha256(model).hexdigest() != sha256:
        raise SourceError(f"The webcam's pose model arrived damaged. {cure}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model)
    return model
