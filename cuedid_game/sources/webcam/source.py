"""A webcam or a video as a source. The slow work is done in another process, so that drawing never stalls."""

import platform
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from cuedid_game.game.records import Camera
from cuedid_game.skeleton import Frame, SourceKind
from cuedid_game.sources.live import PROCESSES, Clock, LiveSource, Worker
from cuedid_game.sources.source import Adapter, Request, Scene, Source, SourceError, SourceOptions, Trouble
from cuedid_game.sources.webcam.capture import NO_CAMERA, STARTING, Controls, Snapshot, capture, given_model
from cuedid_game.sources.webcam.landmarks import Follower
from cuedid_game.texts import N_

NO_MEDIAPIPE = N_('The webcam needs its extra. In the folder of CuedId, run: pip install ".[webcam]"')
WRONG_PLATFORM = N_("The webcam works on Windows and Linux for x86-64, and on Macs with Apple silicon.")
READING = Trouble(N_("Opening the video."), starting=True)

_PLATFORMS = {("win32", "AMD64"), ("linux", "x86_64"), ("darwin", "arm64")}  # of mediapipe 0.10.33's wheels
_PACKAGES = ("mediapipe", "cv2_enumerate_cameras", "truststore")
_PATIENCE_S = 0.001  # keeps a caller who polls a video in a loop from spinning
_READ_AHEAD = 30


class VideoSource:
    """Every picture of a video, at the video's own times. A poll gives None while the next one is being worked on."""

    kind = SourceKind.WEBCAM
    live = False

    def __init__(self, worker: Worker) -> None:
        self.trouble: Trouble | None = READING
        self._worker, self._follower = worker, Follower()

    @property
    def camera(self) -> Camera:
        return self._follower.camera

    @property
    def exhausted(self) -> bool:
        return self._worker.finished

    def poll(self, scene: Scene) -> Frame | None:
        try:
            message = self._worker.receive(_PATIENCE_S)
        except EOFError:
            raise SourceError("Reading the video crashed. Convert it to MP4 (H.264) and try again.") from None
        if isinstance(message, Snapshot):
            self.trouble = None
            return self._follower.frame(message.time_s, message.size, message.poses)
        self.trouble = READING if message == STARTING else message or self.trouble
        return None

    def close(self) -> None:
        self._worker.close()


class WebcamSource(LiveSource):
    """The people in a camera's view. ``cameras`` has the names of this computer's cameras, by number."""

    def __init__(self, start: Callable[[], Worker], controls: Controls, clock: Clock = time.perf_counter) -> None:
        super().__init__(SourceKind.WEBCAM, start, STARTING, NO_CAMERA, clock)
        self.controls = controls
        self.cameras: dict[int, str] = {}
        self._follower = Follower()
        self._preview: np.ndarray | None = None
        self.camera = self._follower.camera

    def preview(self) -> np.ndarray | None:
        """The latest picture, small and as in a mirror. One is held only for as long as this is being called."""
        self.controls.preview = True
        return None if self.trouble else self._preview

    def _understand(self, message: Any) -> Frame | Trouble | None:
        if isinstance(message, dict):
            self.cameras = message
            return None
        if not isinstance(message, Snapshot):
            return message
        if message.preview is not None or not self.controls.preview:
            self._preview = message.preview
        frame = self._follower.frame(message.time_s, message.size, message.poses)
        self.camera = self._follower.camera
        return frame


class WebcamOptions(SourceOptions):
    """``turn`` turns the picture clockwise, in degrees. ``mirror`` is for a camera that mirrors its picture."""

    turn: int = Field(default=0, ge=-270, le=270, multiple_of=90)
    mirror: bool = False


def _lacks_software() -> str | None:
    if all(map(find_spec, _PACKAGES)):
        return None
    return NO_MEDIAPIPE if (sys.platform, platform.machine()) in _PLATFORMS else WRONG_PLATFORM


def obstacle() -> str | None:
    """Only Linux tells whether there is a camera without loading OpenCV."""
    no_camera = sys.platform == "linux" and not any(Path("/dev").glob("video*"))
    return _lacks_software() or (N_("No webcam was found. Plug one in to play with your body.") if no_camera else None)


def _open(request: Request) -> Source:
    which = request.detail or "0"
    origin = int(which) if which.isdecimal() and len(which) < 5 else Path(which).expanduser()
    if isinstance(origin, Path) and not origin.is_file():
        raise SourceError(
            f"There is no video at {origin}. Give a video's path or a camera's number, as in webcam:1,mirror,turn=90."
        )
    if reason := _lacks_software():
        raise SourceError(reason)
    controls = PROCESSES.RawValue(Controls, request.options.turn % 360, request.options.mirror)
    work = partial(capture, origin, given_model(), controls)
    if isinstance(origin, Path):
        return VideoSource(Worker(work, _READ_AHEAD))
    return WebcamSource(partial(Worker, work), controls)


WEBCAM = Adapter(
    "webcam",
    "webcam[:NUMBER or :VIDEO]",
    _open,
    SourceKind.WEBCAM,
    WebcamOptions,
    obstacle,
    offered=True,
    finds_floor=False,
    measures_distance=False,
    least_hz=15,
    when_slow="Add light, and close other programs.",
)
