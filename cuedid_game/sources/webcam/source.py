"""A webcam or a video as a source. The slow work is done in another process, so that drawing never stalls."""

import multiprocessing
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from cuedid_game.skeleton import Body, Frame, SourceKind
from cuedid_game.sources.heartbeat import Clock, Heartbeat
from cuedid_game.sources.source import Scene, Source, SourceError, Trouble
from cuedid_game.sources.webcam.capture import DOWNLOADING, NO_CAMERA, STARTING, Sighting, capture
from cuedid_game.sources.webcam.landmarks import Follower, camera_of
from cuedid_game.sources.webcam.model import given_model

NO_MEDIAPIPE = 'The webcam needs mediapipe. Install it with: pip install "mediapipe==0.10.33"'
HUNG_S = 30.0  # Some cameras take 20 s to open.
_PATIENCE_S = 0.001  # keeps a caller who polls a video in a loop from spinning


def open_webcam(which: str = "") -> Source:
    """The first camera, the camera with this number, or the video at this path."""
    origin = int(which or 0) if not which or which.isdecimal() else Path(which).expanduser()
    if isinstance(origin, Path) and not origin.is_file():
        raise SourceError(f"There is no video at {origin}. Give a video's path, or a camera's number.")
    if find_spec("mediapipe") is None:
        raise SourceError(NO_MEDIAPIPE)
    start = partial(Worker, origin, given_model())
    return VideoSource(start) if isinstance(origin, Path) else WebcamSource(start)


class Worker:
    """The `capture` process. It waits while its messages go unread, and ends when the game does."""

    def __init__(self, origin: int | Path, model: Path | None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe(duplex=False)
        self._process = context.Process(target=capture, args=(far_end, origin, model), daemon=True)
        self._process.start()
        far_end.close()
        self.finished = False

    def receive(self, wait_s: float = 0.0) -> Sighting | Trouble | None:
        """The next message, if there is one. Raises `SourceError` if the work has failed, `EOFError` if it crashed."""
        try:
            if self.finished or not self._pipe.poll(wait_s):
                return None
            message = self._pipe.recv()
        except OSError as error:  # Windows reports the end of a pipe in this way.
            raise EOFError from error
        if isinstance(message, SourceError):
            raise message
        self.finished = message is None
        return message

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


class _PoseSource:
    kind = SourceKind.WEBCAM

    def __init__(self, start: Callable[[], Worker]) -> None:
        self._start, self._worker = start, start()
        self._follower = Follower()
        self.camera = camera_of(640, 480)  # until the first picture tells

    def close(self) -> None:
        self._worker.close()

    def _bodies(self, sighting: Sighting, time_s: float) -> tuple[Body, ...]:
        self.camera = camera_of(*sighting.size)
        body = self._follower.body(sighting.pose, self.camera, time_s) if sighting.pose else None
        return (body,) if body else ()


class VideoSource(_PoseSource):
    """Every picture of a video, at the video's own times. A poll gives None while the next one is being worked on."""

    live = False
    trouble: Trouble | None = STARTING

    @property
    def exhausted(self) -> bool:
        return self._worker.finished

    def poll(self, scene: Scene) -> Frame | None:
        try:
            message = self._worker.receive(_PATIENCE_S)
        except EOFError:
            raise SourceError("Reading the video crashed. Convert it to MP4 (H.264) and try again.") from None
        if isinstance(message, Sighting):
            self.trouble = None
            return Frame(message.time_s, self._bodies(message, message.time_s))
        self.trouble = message or self.trouble
        return None


class WebcamSource(_PoseSource):
    """The one person whom mediapipe finds in a camera's view."""

    live = True
    exhausted = False

    def __init__(self, start: Callable[[], Worker], clock: Clock = time.perf_counter) -> None:
        super().__init__(start)
        self._clock, self._heartbeat = clock, Heartbeat(clock)
        self._answered_at = clock()
        self._if_silent = STARTING

    @property
    def trouble(self) -> Trouble | None:
        return self._if_silent if self._heartbeat.silent else None

    def poll(self, scene: Scene) -> Frame | None:
        message = self._receive()
        if isinstance(message, Sighting) and (time_s := self._heartbeat.stamp(message.time_s)) is not None:
            self._if_silent = NO_CAMERA
            return Frame(time_s, self._bodies(message, time_s))
        if isinstance(message, Trouble):
            self._if_silent = message
        return self._heartbeat.miss()

    def _receive(self) -> Sighting | Trouble | None:
        """Camera drivers crash and hang, and the process is then replaced."""
        try:
            message = self._worker.receive()
        except EOFError:
            if not self._heartbeat.ever_heard:
                raise SourceError(f"The webcam's process crashed as it started. {NO_MEDIAPIPE}") from None
            self._restart()
            return None
        if message is not None:
            self._answered_at = self._clock()
        elif self._if_silent != DOWNLOADING and self._clock() - self._answered_at > HUNG_S:
            self._restart()
        return message

    def _restart(self) -> None:
        self._worker.close()
        self._worker, self._answered_at = self._start(), self._clock()
        self._if_silent = NO_CAMERA
