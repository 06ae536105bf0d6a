"""The one interface that every source of skeletons has, and what each kind of source says about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict

from cuedid_game.errors import CuedIdError
from cuedid_game.game.arcade.waves import Asteroid
from cuedid_game.game.cues import Flight
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Camera
from cuedid_game.skeleton import Frame, SourceKind


class SourceError(CuedIdError):
    """A source cannot be opened or has failed for good."""


@dataclass(frozen=True)
class Trouble:
    """Why a source gives no frames, with the cure. While it is ``starting``, the cure may be to wait.

    ``detail`` is what the driver said, which is never translated.
    """

    text: str
    starting: bool = False
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


@dataclass(frozen=True)
class Scene:
    """What is on the screen, for the sources that react to it: simulated players and the pointer.

    ``flight`` is the cued game's one asteroid, and ``asteroids`` are the arcade round's. Either may start in the
    future, while its warning shows. ``pointer`` is in the mirror view of `project`.
    """

    flight: Flight | None = None
    mode: PlayMode | None = None
    pointer: tuple[float, float] | None = None
    asteroids: tuple[Asteroid, ...] = ()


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


class SourceOptions(BaseModel):
    """The ``,NAME=VALUE`` settings that end a source's text. An adapter that takes any lists them in a subclass."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


@dataclass(frozen=True)
class Request:
    """What an adapter is asked to open. ``detail`` follows the colon, and ``options`` are of the adapter's own class.

    With ``walkers``, simulated people walk by ``rounds`` times, or for ever. ``play_file`` opens a skeleton file.
    """

    detail: str
    options: Any
    walkers: bool = False
    rounds: int | None = 1
    play_file: Callable[[Path], Source] | None = None


@dataclass(frozen=True)
class Adapter:
    """One way of getting skeletons: how to open it, whether it can work here, and what it can see.

    Attributes
    ----------
    usage : str
        Its forms for ``--source``. It takes a detail if there is a colon in them.
    obstacle : function
        Why it cannot work on this computer, with the cure; None if it can. This loads no driver, and is quick.
    offered : bool
        Whether the game's menu lists it, where it can work.
    finds_floor, measures_distance, sees_walkers : bool
        What it can see.
    least_hz, when_slow
        The frame rate that play needs, and the cure for a lower one.
    watch_s, when_interrupted
        How long it must run without a break to count as sound, and the cure for a break.
    """

    name: str
    usage: str
    open: Callable[[Request], Source]
    kind: SourceKind | None = None
    options: type[SourceOptions] = SourceOptions
    obstacle: Callable[[], str | None] = lambda: None
    offered: bool = False
    finds_floor: bool = True
    measures_distance: bool = True
    sees_walkers: bool = True
    least_hz: int = 25
    when_slow: str = "Give the sensor a USB 3 port of its own, and close other programs."
    watch_s: float = 5.0
    when_interrupted: str = "The frames stopped and came back. Check the cables."
