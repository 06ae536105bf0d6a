"""The Kinect v2, through pykinect2's interface definitions.

The package's runtime class is not used: it cannot run on Python 3.8 or later, hides its errors, and reports an
unplugged sensor's last frame as new for ever. comtypes releases an object when its wrapper is collected, so nothing
here calls ``Release``, and no wrapper outlives the call that made it.
"""

import ctypes
import math
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from cuedid_game.skeleton import KINECT_V2, Body, Floor, Frame, SourceKind
from cuedid_game.sources.live import SILENT_AFTER_S, Clock, LiveSource, Worker
from cuedid_game.sources.source import Adapter, Request, Source, SourceError, Trouble
from cuedid_game.texts import N_

WRONG_PLATFORM = N_("A Kinect works only on Windows. On this computer, use the webcam or the mouse.")
WRONG_PYTHON = N_("The Kinect needs 64-bit Python for x86. Install that from python.org, then install CuedId in it.")
NO_SDK = N_(
    "The Kinect's driver (Kinect20.dll) is missing. Install Microsoft's Kinect for Windows SDK 2.0 and restart "
    "the computer, or use the webcam."
)
NO_PACKAGE = N_(
    "The Kinect needs pykinect2 0.1.0 as published: pip install --force-reinstall pykinect2==0.1.0 comtypes"
)

STARTING = Trouble(N_("Looking for the Kinect."), starting=True)
UPDATING = Trouble(
    N_("No Kinect yet. Check its power and its USB 3 cable. A new one can take a minute to update itself."),
    starting=True,
)
NO_SENSOR = Trouble(
    N_("No Kinect was found. Plug a Kinect v2 (not the Xbox 360 model) into its power adapter and a USB 3 port.")
)
UNPLUGGED = Trouble(N_("The Kinect is disconnected. Check its power and its USB 3 cable; the game goes on by itself."))
NO_FRAMES = Trouble(
    N_(
        "The Kinect is connected but sends nothing. Give it a USB 3 port of its own and room to cool, and run the "
        "SDK's Configuration Verifier."
    )
)
RESTARTING = Trouble(
    N_(
        "The Kinect keeps restarting. In Windows' Settings > System > Sound > Input > Microphone Array (Xbox NUI "
        "Sensor), turn Audio enhancements off, and leave the microphone enabled."
    )
)
DRIVER_FAILED = N_("The Kinect's driver failed. Unplug the sensor and plug it in again.")

START_S = 6.0
FIRMWARE_S = 70.0  # When it is first plugged in, a sensor updates itself and can be gone for a minute.
REOPEN_S = 15.0  # well above the time that a sensor takes to start
RETRY_S = 2.0
RESTARTS_S = 20.0  # Windows 11's audio enhancements restart a sensor every 3 to 16 s.

_FAILING_CHECKS = (
    "assert sizeof(tagSTATSTG) == 72, sizeof(tagSTATSTG)",  # true in 32 bits only, of a structure that is never used
    "from comtypes import _check_version; _check_version('')",  # fails on every recent comtypes
)
_NOTHING_NEW = ctypes.c_int32(0x8000000A).value  # E_PENDING, signed as comtypes reports it
_N_BODIES = 6
_TICKS_PER_S = 10_000_000
_JOINT = np.dtype([("type", "i4"), ("position", "f4", 3), ("state", "i4")])


def obstacle() -> str | None:
    """What this computer lacks, if anything."""
    if sys.platform != "win32":
        return WRONG_PLATFORM
    if sysconfig.get_platform() != "win-amd64":
        return WRONG_PYTHON
    try:
        ctypes.WinDLL("Kinect20")
    except OSError:
        return NO_SDK
    return None if find_spec("pykinect2") and find_spec("comtypes") else NO_PACKAGE


@cache
def load_definitions() -> ModuleType:
    """``pykinect2.PyKinectV2`` without the two checks that fail on today's Python. No installed file is changed."""
    spec = find_spec("pykinect2.PyKinectV2")
    if spec is None or spec.origin is None:
        raise SourceError(NO_PACKAGE)
    text = Path(spec.origin).read_text(encoding="latin-1")
    for statement in _FAILING_CHECKS:  # People have often edited these out already.
        text = text.replace(statement, "pass")
    module = ModuleType(spec.name)
    exec(compile(text, spec.origin, "exec"), vars(module))
    return module


class KinectDevice:
    """The default sensor. Opening succeeds whether or not one is plugged in; a failing call raises `OSError`."""

    def __init__(self) -> None:
        self._api = load_definitions()
        self._sensor: Any = None
        self._reader: Any = None

    def open(self) -> None:
        with self._failures():
            sensor = ctypes.POINTER(self._api.IKinectSensor)()
            self._api.DefaultKinectSensor._GetDefaultKinectSensorProto(ctypes.byref(sensor))
            sensor.Open()
            self._sensor = sensor
            self._reader = sensor.BodyFrameSource.OpenReader()

    def is_available(self) -> bool:
        with self._failures():
            return bool(self._reader and self._sensor.IsAvailable)

    def read(self) -> Frame | None:
        """The latest frame, on the sensor's own clock, if there is a new one."""
        with self._failures():
            try:
                frame = self._reader.AcquireLatestFrame()
            except self._api.COMError as error:
                if error.hresult == _NOTHING_NEW:
                    return None
                raise
            # Each indexing of the array takes over a reference, so it is made anew and each slot is taken once.
            slots = (ctypes.POINTER(self._api.IBody) * _N_BODIES)()
            frame.GetAndRefreshBodyData(_N_BODIES, slots)
            bodies = tuple(self._copy(body) for body in list(slots) if body and body.IsTracked)
            return Frame(frame.RelativeTime / _TICKS_PER_S, bodies, _floor(frame.FloorClipPlane))

    def close(self) -> None:
        sensor, self._sensor, self._reader = self._sensor, None, None
        if sensor is not None:
            with self._failures():
                sensor.Close()

    def _copy(self, body: Any) -> Body:
        buffer = (self._api._Joint * KINECT_V2.n_joints)()
        body.GetJoints(KINECT_V2.n_joints, buffer)
        joints = np.frombuffer(buffer, _JOINT)
        return Body.measured(body.TrackingId, joints["position"], joints["state"])

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except self._api.COMError as error:
            raise OSError(f"code 0x{error.hresult & 0xFFFFFFFF:08X}") from None


def _floor(plane: Any) -> Floor | None:
    """The sensor reports zeros until it has found the floor."""
    return (plane.x, plane.y, plane.z, plane.w) if 0.9 < np.linalg.norm([plane.x, plane.y, plane.z]) < 1.1 else None


def read_kinect(
    device: KinectDevice | None = None, clock: Clock = time.perf_counter
) -> Iterator[Frame | Trouble | None]:
    """For ever: a new frame, None if it is too soon for one, or why there is none.

    A frame that fails is skipped, as in Microsoft's samples. Only a lasting failure or silence reopens the sensor.
    """
    device = device or KinectDevice()
    heard_at = reopen_at = clock()
    resumed_at, last_s, available, failure = -math.inf, None, False, ""
    try:
        while True:
            now, frame = clock(), None
            try:
                if now >= reopen_at:
                    reopen_at = now + (FIRMWARE_S if last_s is None else REOPEN_S)
                    with suppress(OSError):  # A sensor that cannot be closed has already gone.
                        device.close()
                    device.open()
                    failure = ""
                available = device.is_available()
                frame = device.read() if available else None
            except OSError as error:
                failure, reopen_at = str(error), min(reopen_at, now + RETRY_S)
            quiet_s = now - heard_at
            if frame and frame.time_s != last_s:
                resumed_at = now if last_s is not None and quiet_s > SILENT_AFTER_S else resumed_at
                heard_at, reopen_at, last_s, failure = now, now + REOPEN_S, frame.time_s, ""
                yield frame
            elif available and quiet_s < SILENT_AFTER_S:
                yield None
            elif last_s is None and quiet_s < FIRMWARE_S:
                yield STARTING if quiet_s < START_S else UPDATING
            elif heard_at - resumed_at < RESTARTS_S and quiet_s < RESTARTS_S:
                yield RESTARTING
            elif failure:
                yield Trouble(DRIVER_FAILED, detail=failure)
            else:
                yield NO_FRAMES if available else NO_SENSOR if last_s is None else UNPLUGGED
    finally:
        with suppress(OSError):
            device.close()


def kinect_source(start: Callable[[], Worker], clock: Clock = time.perf_counter) -> LiveSource:
    """Everyone whom the sensor tracks. It may be absent, unplugged or stuck, and the source still answers."""
    return LiveSource(SourceKind.KINECT, start, STARTING, NO_FRAMES, clock)


def _open(request: Request) -> Source:
    if reason := obstacle():
        raise SourceError(reason)
    return kinect_source(partial(Worker, read_kinect))


KINECT = Adapter(
    "kinect",
    "kinect",
    _open,
    SourceKind.KINECT,
    obstacle=obstacle,
    offered=True,
    watch_s=RESTARTS_S,
    when_interrupted=RESTARTING.text,
)
