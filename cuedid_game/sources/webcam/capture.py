"""The process that reads pictures and finds the pose in them. Only landmarks leave it."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from cuedid_game.sources.source import SourceError, Trouble
from cuedid_game.sources.webcam.landmarks import Pose
from cuedid_game.sources.webcam.model import MODEL_VARIABLE, cached_model, fetch_model

DOWNLOADING = Trouble("Downloading the webcam's pose model (9 MB). This happens once.", starting=True)
STARTING = Trouble("Starting the webcam.", starting=True)
NO_CAMERA = Trouble(
    "The webcam cannot be read. Plug it in, close other programs that use it and allow camera access in the system's "
    "privacy settings. For another camera, use --source webcam:1."
)

_CONFIDENCE = 0.7  # At mediapipe's default of 0.5, furniture is taken for people.
_RETRY_S = 1.0


@dataclass(frozen=True, eq=False)
class Sighting:
    """What one picture showed. ``size`` is its width and height in pixels."""

    time_s: float
    size: tuple[int, int]
    pose: Pose | None


def capture(pipe: Connection, origin: int | Path, model: Path | None) -> None:
    """Send a `Sighting` for each picture, a `Trouble` while there are none, and at last None or a `SourceError`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The game decides when to stop.
    _silence_libraries()
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")  # Else Windows can take 20 s to open.
    try:
        if model is None and not cached_model().exists():
            pipe.send(DOWNLOADING)
        weights = model.read_bytes() if model else fetch_model(cached_model())
        pipe.send(STARTING)
        finder = _PoseFinder(weights)
        for picture in _video(origin) if isinstance(origin, Path) else _camera(origin):
            pipe.send(picture if isinstance(picture, Trouble) else finder.look(*picture))
        pipe.send(None)
    except SourceError as error:
        pipe.send(error)
    except Exception as error:  # Standard error is shut, so the pipe is the only way to tell.
        pipe.send(SourceError(f"The webcam failed ({error}). See the webcam's needs in docs/sources.md."))


def _silence_libraries() -> None:
    """mediapipe and OpenCV write their logs straight to the terminal, from C++."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)


class _PoseFinder:
    def __init__(self, weights: bytes) -> None:
        # Importing mediapipe would start the sound system and list its microphones.
        sys.modules["sounddevice"] = None  # type: ignore[assignment]
        import mediapipe

        self._mediapipe, vision = mediapipe, mediapipe.tasks.vision
        options = vision.PoseLandmarkerOptions(
            base_options=mediapipe.tasks.BaseOptions(model_asset_buffer=weights),
            running_mode=vision.RunningMode.VIDEO,
            min_pose_detection_confidence=_CONFIDENCE,
        )
        try:
            self._landmarker = vision.PoseLandmarker.create_from_options(options)
        except (RuntimeError, ValueError) as error:
            raise SourceError(f"The pose model cannot be loaded ({error}). Check {MODEL_VARIABLE}.") from error
        self._time_ms = -1

    def look(self, time_s: float, picture: np.ndarray) -> Sighting:
        import cv2

        self._time_ms = max(round(1000 * time_s), self._time_ms + 1)  # mediapipe refuses a repeated time.
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        found = self._landmarker.detect_for_video(image, self._time_ms)
        pose = _pose(found.pose_landmarks[0], found.pose_world_landmarks[0]) if found.pose_landmarks else None
        return Sighting(self._time_ms / 1000, (picture.shape[1], picture.shape[0]), pose)


def _pose(image: Any, world: Any) -> Pose:
    return Pose(
        np.array([(mark.x, mark.y) for mark in image]),
        np.array([(mark.x, mark.y, mark.z) for mark in world]),
        np.array([mark.visibility for mark in image]),
    )


def _video(path: Path) -> Iterator[tuple[float, np.ndarray] | Trouble]:
    import cv2

    video = cv2.VideoCapture(str(path.resolve()))
    found, picture = video.read()
    if not found:
        raise SourceError(f"{path} is not a video that can be read. Convert it to MP4 (H.264).")
    while found:
        yield video.get(cv2.CAP_PROP_POS_MSEC) / 1000, picture
        found, picture = video.read()


def _camera(number: int) -> Iterator[tuple[float, np.ndarray] | Trouble]:
    """Pictures for ever: a camera that fails is opened again."""
    import cv2

    began = time.perf_counter()
    while True:
        camera = cv2.VideoCapture(number)
        camera.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # A slow computer should skip pictures, not fall behind.
        found, picture = camera.read()
        while found:
            yield time.perf_counter() - began, picture
            found, picture = camera.read()
        camera.release()
        yield NO_CAMERA
        time.sleep(_RETRY_S)
