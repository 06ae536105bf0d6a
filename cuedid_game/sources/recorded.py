"""Recorded frames, played as a source."""

from dataclasses import replace

import numpy as np

from cuedid_game.game.records import Camera
from cuedid_game.skeleton import KINECT_V1, KINECT_V2, Frame, Joint, SourceKind, Track, Tracking
from cuedid_game.sources.source import Scene


class RecordedSource:
    """Each poll gives the next frame of ``track``. Of frames that share a time, only the last is given."""

    live = False
    trouble = None

    def __init__(self, track: Track, kind: SourceKind, camera: Camera | None = None) -> None:
        self.kind = kind
        self.camera = camera or Camera()
        self._track = _widened(track) if track.layout == KINECT_V1.name else track
        self._rows = np.flatnonzero(np.diff(track.times, append=np.inf) > 0)
        self._played = 0

    @property
    def exhausted(self) -> bool:
        return self._played == len(self._rows)

    def poll(self, scene: Scene) -> Frame | None:
        if self.exhausted:
            return None
        self._played += 1
        return self._track.frame(self._rows[self._played - 1])

    def close(self) -> None:
        """There is nothing to release."""


def _widened(track: Track) -> Track:
    """A Kinect v1 track with 25 joints. Its shoulder centre stands in for the top of the spine; fingers are unseen."""
    extra = KINECT_V2.n_joints - KINECT_V1.n_joints
    joints = np.pad(track.joints, ((0, 0), (0, extra), (0, 0)), constant_values=np.nan)
    states = np.pad(track.states, ((0, 0), (0, extra)), constant_values=Tracking.UNSEEN)
    joints[:, Joint.SPINE_SHOULDER], states[:, Joint.SPINE_SHOULDER] = joints[:, Joint.NECK], states[:, Joint.NECK]
    return replace(track, joints=joints, states=states)
