"""Setting up a station from the options that the playing commands share, and running it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from cuedid_game.app.connecting import Connector
    from cuedid_game.app.station import Script, Station

ProtocolOption = Annotated[
    Path | None,
    typer.Option("--protocol", metavar="FILE", help="A study's settings. Default: protocol.toml beside the store."),
]
PostureOption = Annotated[
    Literal["standing", "seated", "upper-body"], typer.Option(help="Upper-body play needs only 1.5 m of room.")
]
ArmsOption = Annotated[Literal["both", "left", "right"], typer.Option(help="The arms to play with.")]
SlowOption = Annotated[bool, typer.Option("--slow", help="Slower asteroids.")]
FullscreenOption = Annotated[bool, typer.Option("--fullscreen", help="Fill the screen.")]
OperatorOption = Annotated[bool, typer.Option("--operator", help="Open the operator's panel in a second window.")]
MuteOption = Annotated[bool, typer.Option("--mute", help="Play no sound.")]


@dataclass(frozen=True)
class Launch:
    data: Path | None = None
    protocol: Path | None = None
    headless: bool = False
    posture: str = "standing"
    arms: str = "both"
    slow: bool = False
    fullscreen: bool = False
    operator: bool = False
    mute: bool = False

    def run(self, script: Callable[["Station"], "Script"], quiet: bool = False) -> Any:
        """Run a script to its end, and give its result; None if the window was closed first."""
        from cuedid_game.app.library import Library
        from cuedid_game.app.station import Station
        from cuedid_game.app.study import read_study
        from cuedid_game.game.protocol import PlayMode
        from cuedid_game.paths import data_folder

        folder = data_folder(self.data)
        mode = PlayMode.model_validate({"posture": self.posture, "arms": self.arms, "slow": self.slow})
        with Library(folder, read_study(self.protocol, folder)) as library:
            station = Station(library, script, mode, self.headless)
            try:
                self._show(station, quiet)
            finally:
                station.close()
            return station.result

    def _show(self, station: "Station", quiet: bool) -> None:
        if self.headless:
            from cuedid_game.cli.terminal import run_headless

            run_headless(station, quiet)
        else:
            from cuedid_game.ui.window import run

            run(station, fullscreen=self.fullscreen, operator=self.operator, muted=self.mute)


def connector(with_demo: bool = False) -> "Connector":
    from cuedid_game.app.connecting import Connector
    from cuedid_game.app.demo import demo
    from cuedid_game.app.recordings import open_any_source

    return Connector(open_any_source, demo if with_demo else None)
