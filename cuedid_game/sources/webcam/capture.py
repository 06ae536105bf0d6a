"""What the webcam's process does: it fetches the pose model, reads pictures and finds the poses in them.

Only landmarks leave it, and for the framing step a small copy of the picture. Nothing is written to disk.
"""

import ctypes
import hashlib
import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from cuedid_game.sources.source import SourceError, Trouble
from cuedid_game.sources.webcam.landmarks import Pose
from cuedid_game.texts import N_

DOWNLOADING = Trouble(N_("Downloading the webcam's pose model (9 MB). This happens once."), starting=True)
STARTING = Trouble(N_("Starting the webcam."), starting=True)
ASKING = Trouble(N_("Waiting for the webcam. If the computer asks, allow it to use the camera."), starting=True)
NO_CAMERA = Trouble(
    N_(
        "The webcam cannot be read. Plug it in, close other programs that use it and allow camera access in the "
        "system's privacy settings."
    )
)

MODEL_VARIABLE = "CUEDID_POSE_MODEL"
URL = (
    "https://storage.googleapis.com/mediapipe-models/pose_landmarker/pose_landmarker_full/float16/1/"
    "pose_landmarker_full.task"
)
SHA256 = "5134a3aad27a58b93da0088d431f366da362b44e3ccfbe3462b3827a839011b1"
_LARGEST_BYTES = 20_000_000

PERMISSION_S = 45.0  # On a Mac, OpenCV asks for the camera and fails at once, long before anyone can answer.
_CONFIDENCE = 0.7  # At mediapipe's default of 0.5, furniture is taken for people.
_MOST_POSES = 3  # Asked for one, mediapipe stays with whoever it found first.
_EMPTY_READS = 20
_RETRY_S = 1.0
_PREVIEW_PIXELS = 480


class Controls(ctypes.Structure):
    """Memory shared with the game, so that it can change these while the camera stays open.

    ``turn`` is in degrees clockwise, and ``mirror`` says that the camera mirrors its picture. The game sets
    ``preview`` to get the next picture, which clears it.
    """

    _fields_ = (("turn", ctypes.c_int), ("mirror", ctypes.c_bool), ("preview", ctypes.c_bool))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What one picture showed. ``size`` is its width and height in pixels, and ``preview`` a mirror view, in RGB."""

    time_s: float
    size: tuple[int, int]
    poses: tuple[Pose, ...] = ()
    preview: np.ndarray | None = None


def capture(
    origin: int | Path, model: Path | None, controls: Controls
) -> Iterator[Snapshot | Trouble | dict[int, str]]:
    """A `Snapshot` for each picture, a `Trouble` while there are none, and now and then the cameras' names."""
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")  # Else Windows can take 20 s to open.
    with ThreadPoolExecutor(1) as pool:
        weights = pool.submit(model.read_bytes) if model else pool.submit(fetch_model, cached_model())
        while wait([weights], timeout=0.5).not_done:
            yield DOWNLOADING
    finder = _PoseFinder(weights.result(), controls)
    yield STARTING
    for found in _video(origin) if isinstance(origin, Path) else _camera(origin):
        yield finder.look(*found) if isinstance(found, tuple) else found


class _PoseFinder:
    def __init__(self, weights: bytes, controls: Controls) -> None:
        # Importing mediapipe would start the sound system and list its microphones.
        sys.modules["sounddevice"] = None  # type: ignore[assignment]
        import mediapipe

        self._mediapipe, vision, self._controls = mediapipe, mediapipe.tasks.vision, controls
        options = vision.PoseLandmarkerOptions(
            base_options=mediapipe.tasks.BaseOptions(model_asset_buffer=weights),
            running_mode=vision.RunningMode.VIDEO,
            num_poses=_MOST_POSES,
            min_pose_detection_confidence=_CONFIDENCE,
        )
        try:
            self._landmarker = vision.PoseLandmarker.create_from_options(options)
        except (RuntimeError, ValueError) as error:
            raise SourceError(f"The pose model cannot be loaded ({error}). Check {MODEL_VARIABLE}.") from error
        self._time_ms = -1

    def look(self, time_s: float, picture: np.ndarray) -> Snapshot:
        import cv2

        controls = self._controls
        picture = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
        if controls.turn:
            picture = cv2.rotate(picture, controls.turn // 90 - 1)
        if controls.mirror:  # mediapipe takes left for right in a mirrored picture.
            picture = cv2.flip(picture, 1)
        self._time_ms = max(round(1000 * time_s), self._time_ms + 1)  # mediapipe refuses a repeated time.
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, picture)
        found = self._landmarker.detect_for_video(image, self._time_ms)
        poses = tuple(map(_pose, found.pose_landmarks, found.pose_world_landmarks))
        preview = None
        if controls.preview:
            controls.preview, scale = False, _PREVIEW_PIXELS / max(picture.shape)
            preview = cv2.flip(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), 1)
        return Snapshot(self._time_ms / 1000, (picture.shape[1], picture.shape[0]), poses, preview)


def _pose(image: Any, world: Any) -> Pose:
    return Pose(
        np.array([(mark.x, mark.y) for mark in image]),
        np.array([(mark.x, mark.y, mark.z) for mark in world]),
        np.array([mark.visibility for mark in image]),
    )


def _video(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    """A video's pictures at its own times. Some containers leave their last few undated, and these keep the pace."""
    import cv2

    video = cv2.VideoCapture(str(path.resolve()))
    found, picture = video.read()
    if not found:
        raise SourceError(f"{path} is not a video that can be read. Convert it to MP4 (H.264).")
    time_s, step_s = video.get(cv2.CAP_PROP_POS_MSEC) / 1000, 0.0
    while found:
        shown = time_s, picture
        found, picture = video.read()
        dated_s = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        step_s = dated_s - time_s if dated_s > time_s else step_s
        if found and not step_s:
            raise SourceError(f"{path} does not say when its pictures were taken. Convert it to MP4 (H.264).")
        time_s += step_s
        yield shown


def _camera(number: int) -> Iterator[tuple[float, np.ndarray] | Trouble | dict[int, str]]:
    """Pictures for ever. An empty read is tried again, and a camera that keeps failing is opened again."""
    import cv2
    from cv2_enumerate_cameras import enumerate_cameras

    backend = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
    began = time.perf_counter()
    may_be_asking = sys.platform == "darwin"
    while True:
        yield dict(sorted((found.index, found.name) for found in enumerate_cameras(backend)))
        camera = cv2.VideoCapture(number)
        camera.set(cv2.CAP_PROP_BUFFERSIZE, 2)  # A slow computer should skip pictures, but 1 halves the rate on Linux.
        n_empty = 0
        while camera.isOpened() and n_empty < _EMPTY_READS:
            found, picture = camera.read()
            n_empty = 0 if found else n_empty + 1
            if found:
                may_be_asking = False
                yield time.perf_counter() - began, picture
            else:
                time.sleep(_RETRY_S / _EMPTY_READS)
        camera.release()
        yield ASKING if may_be_asking and time.perf_counter() - began < PERMISSION_S else NO_CAMERA
        time.sleep(_RETRY_S)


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
    import ssl
    from http.client import HTTPException
    from urllib.request import urlopen

    import truststore  # python.org's Python for macOS comes with no root certificates, so the system's are used.

    cure = f"Try again, or save {url} yourself and set {MODEL_VARIABLE} to that file."
    try:
        with urlopen(url, timeout=20, context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)) as response:
            model = response.read(_LARGEST_BYTES)
    except (OSError, HTTPException) as error:
        raise SourceError(f"The webcam's pose model could not be downloaded ({error}). {cure}") from error
    if hashlib.sha256(model).hexdigest() != sha256:
        raise SourceError(f"The webcam's pose model arrived damaged. {cure}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model)
    return model
