"""A Kinect that may be absent, unplugged or stuck, as a source that always answers."""

import time
from contextlib import suppress
from dataclasses import replace

from cuedid_game.game.records import Camera
from cuedid_game.skeleton import Frame, SourceKind
from cuedid_game.sources.heartbeat import Clock, Heartbeat
from cuedid_game.sources.kinect.device import KinectDevice
from cuedid_game.sources.source import Scene, Trouble

STARTING = Trouble("Looking for the Kinect.", starting=True)
NO_SENSOR = Trouble(
    "No Kinect was found. Plug a Kinect v2 (not the Xbox 360 model) into its power adapter and a USB 3 port."
)
UNPLUGGED = Trouble("The Kinect is disconnected. Check its power and its USB 3 cable; the game will go on by itself.")
NO_FRAMES = Trouble(
    "The Kinect is connected but sends nothing. Give it a USB 3 port of its own and room to cool, and run the "
    "SDK's Configuration Verifier."
)

START_S = 6.0
REOPEN_S = 15.0  # well above the time that a sensor takes to start
RETRY_S = 1.0


class KinectSource:
    """Everyone whom the sensor tracks. Opening raises `SourceError` if the driver is missing, and never waits."""

    kind = SourceKind.KINECT
    camera = Camera()
    live = True
    exhausted = False

    def __init__(self, device: KinectDevice | None = None, clock: Clock = time.perf_counter) -> None:
        self._device = device or KinectDevice()
        self._clock, self._heartbeat = clock, Heartbeat(clock)
        self._failure: Trouble | None = None
        self._available = False
        self._reopen_at = clock()

    @property
    def trouble(self) -> Trouble | None:
        heartbeat = self._heartbeat
        if not heartbeat.silent:
            return None
        if self._failure:
            return self._failure
        if not heartbeat.ever_heard and heartbeat.quiet_s < START_S:
            return STARTING
        if self._available:
            return NO_FRAMES
        return UNPLUGGED if heartbeat.ever_heard else NO_SENSOR

    def poll(self, scene: Scene) -> Frame | None:
        try:
            frame = self._read()
        except OSError as error:
            self._failure = Trouble(f"The Kinect's driver failed ({error}). Unplug the sensor and plug it in again.")
            self._reopen_at, frame = self._clock() + RETRY_S, None
        time_s = self._heartbeat.stamp(frame.time_s) if frame else None
        if frame is None or time_s is None:
            return self._heartbeat.miss(gone=bool(self._failure) or not self._available)
        self._reopen_at = self._clock() + REOPEN_S
        return replace(frame, time_s=time_s)

    def close(self) -> None:
        with suppress(OSError):  # A sensor that cannot be closed has already gone.
            self._device.close()

    def _read(self) -> Frame | None:
        """Read the sensor, after opening it if it is new, has failed or has long been silent."""
        if self._heartbeat.silent and self._clock() >= self._reopen_at:
            self.close()
            self._device.open()
            self._failure, self._reopen_at = None, self._clock() + REOPEN_S
        if self._failure:
            return None
        self._available = self._device.is_available()
        return self._device.read() if self._available else None
