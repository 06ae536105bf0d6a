"""The one interface that every source of skeletons has."""

from dataclasses import dataclass
from typing import Protocol

from cuedid_game.errors import CuedIdError
from cuedid_game.game.cues import Flight
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Camera
from cuedid_game.skeleton import Frame, SourceKind


class SourceError(CuedIdError):
    """A source cannot be opened or has failed for good."""


@dataclass(frozen=True)
class Trouble:
    """Why a source gives no frames, with the cure. While it is ``starting``, the cure is to wait."""

    text: str
    starting: bool = False


@dataclass(frozen=True)
class Scene:
    """What is on the screen, for the sources that react to it: simulated players and the pointer.

    ``flight`` may start in the future, while its warning shows. ``pointer`` is in the mirror view of `project`.
    """

    flight: Flight | None = None
    mode: PlayMode | None = None
    pointer: tuple[float, float] | None = None


class Source(Protocol):
    """Frames of Kinect v2 skeletons, with times that only increase."""

    @property
    def kind(self) -> SourceKind: ...

    @property
    def camera(self) -> Camera: ...

    @property
    def live(self) -> bool:
        """True if frames come at their own pace; False if each poll gives the next one, as fast as it is asked."""

    @property
    def exhausted(self) -> bool:
        """True once a recording or a video has given its last frame."""

    @property
    def trouble(self) -> Trouble | None:
        """Why the source is silent, if it is."""

    def poll(self, scene: Scene) -> Frame | None:
        """The next frame, or None if there is none yet. A live source never waits.

        While a live source is silent, it gives frames without ``signal``, and it recovers by itself.
        """

    def close(self) -> None: ...
