"""The options and the output that commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from cuedid_game.errors import CuedIdError

DataOption = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", help="The store's folder. Default: this user's data folder."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value; messages go to standard error.")]
HeadlessOption = Annotated[bool, typer.Option("--headless", help="Open no window.")]
SourceOption = Annotated[
    str | None,
    typer.Option(
        "--source",
        metavar="SOURCE",
        help="kinect, webcam, webcam:NUMBER, webcam:VIDEO, pointer, sim:SEED or file:SKELETONS.",
    ),
]
GuardianOption = Annotated[bool, typer.Option("--guardian", help="That consent came from a guardian.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def option(name: str, metavar: str, text: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, **limits)


def check_guardian(guardian: bool, consent: bool) -> None:
    if guardian and not consent:
        raise CuedIdError("--guardian says who gave --consent. Give both, or neither to be asked.")


def tell(message: str) -> None:
    """Say something to the person, on standard error."""
    typer.echo(message, err=True)


def emit(value: Any, text: str, as_json: bool) -> None:
    """Print a command's result: ``value`` for programs, or ``text`` for people."""
    typer.echo(json.dumps(value, default=str, allow_nan=False) if as_json else text)
