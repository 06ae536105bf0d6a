"""The controls of fake_kinect.c."""

import ctypes
import os
import threading
import time
from ctypes import c_float, c_int, c_int64, c_uint64

from cuedid_game.sources.kinect import read_kinect
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.source import Scene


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
        """Make ``frame`` the next one. Its bodies fill the slots from the last, as the first need not be in use.

        As on a real sensor, a frame that is not read in time is lost, and no joint of a body is ever "not tracked".
        """
        for slot in self.slots:
            slot.id = 0
        for slot, body in zip(reversed(self.slots), frame.bodies, strict=False):
            slot.id = body.tracking_id
            for number, (position, state) in enumerate(zip(body.joints.tolist(), body.states.tolist(), strict=True)):
                slot.joints[number] = Joint(number, tuple(position), max(state, 1))
        self.floor[:] = frame.floor or (0, 0, 0, 0)
        self.ticks, self.new_frame = round(frame.time_s * 1e7), True


def read_running_fake():
    """`read_kinect` on a sensor that shows a player at its own pace, for a process of its own."""
    fake, player = FakeKinect.load(), SimulatedPlayer(1, 0)
    fake.plugged = True

    def run():
        while True:
            fake.show(player.poll(Scene()))
            time.sleep(1 / 30)

    threading.Thread(target=run, daemon=True).start()
    return read_kinect()
