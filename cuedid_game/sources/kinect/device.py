"""The sensor's COM objects.

comtypes releases an object when its wrapper is collected, so nothing here calls ``Release``, and no wrapper outlives
the call that made it.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from cuedid_game.skeleton import KINECT_V2, Body, Floor, Frame
from cuedid_game.sources.kinect.definitions import load_definitions

_NOTHING_NEW = ctypes.c_int32(0x8000000A).value  # E_PENDING, signed as comtypes reports it
_N_BODIES = 6
_TICKS_PER_S = 10_000_000
_JOINT = np.dtype([("type", "i4"), ("position", "f4", 3), ("state", "i4")])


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
            return bool(self._sensor.IsAvailable)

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
