"""The controls of fake_kinect.c."""

import ctypes
import os
from ctypes import c_float, c_int, c_int64, c_uint64


class Joint(ctypes.Structure):
    _fields_ = (("type", c_int), ("position", c_float * 3), ("state", c_int))


class Slot(ctypes.Structure):
    _fields_ = (("id", c_uint64), ("joints", Joint * 25))


class FakeKinect(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("plugged", "new_frame", "failure", "is_open", "alive", "misuses", "frames_held")),
        ("ticks", c_int64),
        ("floor", c_float * 4),
        ("slots", Slot * 6),
    )

    @classmethod
    def load(cls):
        """Put the fake where Windows looks for the SDK."""
        os.add_dll_directory(os.environ["FAKE_KINECT_FOLDER"])
        return cls.in_dll(ctypes.WinDLL("Kinect20"), "fake")

    def show(self, frame):
        """Make ``frame`` the next one. Its bodies fill the slots from the last, as the first need not be in use."""
        for slot in self.slots:
            slot.id = 0
        for slot, body in zip(reversed(self.slots), frame.bodies, strict=False):
            slot.id = body.tracking_id
            for number, (position, state) in enumerate(zip(body.joints.tolist(), body.states.tolist(), strict=True)):
                slot.joints[number] = Joint(number, tuple(position), state)
        self.floor[:] = frame.floor or (0, 0, 0, 0)
        self.ticks, self.new_frame = round(frame.time_s * 1e7), True
