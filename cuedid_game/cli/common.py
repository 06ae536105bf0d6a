"""The options and the output that commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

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
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def tell(message: str) -> None:
    """Say something to the person, on standard error."""
    typer.echo(message, err=True)


def emit(value: Any, text: str, as_json: bool) -> None:
    """Print a command's result: ``value`` for programs, or ``text`` for people."""
    typer.echo(json.dumps(value, default=str, allow_nan=False) if as_json else text)
