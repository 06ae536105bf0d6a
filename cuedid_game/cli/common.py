"""The options, the questions and the output that commands share."""

import json
import sys
from collections.abc import Callable, Container, Iterable, Sequence
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game.errors import CuedIdError

if TYPE_CHECKING:
    from cuedid_game.storage.store import Store

_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], "?")

Who = Annotated[str, typer.Argument(metavar="NAME", help="A name in any case, or an id.")]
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
ProtocolOption = Annotated[
    Path | None,
    typer.Option("--protocol", metavar="FILE", help="A study's settings. Default: protocol.toml beside the store."),
]
MethodOption = Annotated[
    str | None,
    typer.Option("--method", metavar="METHOD", help="cuedid, paper, or your own as FILE.py:NAME or MODULE:NAME."),
]
GuardianOption = Annotated[bool, typer.Option("--guardian", help="That consent came from a guardian.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def option(name: str, metavar: str, text: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, **limits)


def option_group(name: str, build: Callable[..., Any], without: Container[str] = ()) -> Callable[[Any], Any]:
    """A decorator that gives a command the options of ``build``, and passes it what they build as ``name``."""
    added = [one for one in signature(build).parameters.values() if one.name not in without]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_options(**values: Any) -> None:
            command(**{name: build(**{one.name: values.pop(one.name) for one in added})}, **values)

        own = [one for one in signature(command).parameters.values() if one.name != name]
        parameters = [one.replace(kind=Parameter.KEYWORD_ONLY) for one in (*own, *added)]
        with_options.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {one.name: one.annotation for one in parameters}
        return with_options

    return decorate


def check_guardian(guardian: bool, consent: bool) -> None:
    if guardian and not consent:
        raise CuedIdError("--guardian says who gave --consent. Give both, or neither to be asked.")


def tell(message: str) -> None:
    """Say something to the person, on standard error."""
    typer.echo(message, err=True)


def emit(value: Any, text: str, as_json: bool) -> None:
    """Print a command's result: ``value`` for programs, or ``text`` for people."""
    typer.echo(json.dumps(value, default=str, allow_nan=False) if as_json else text)


def open_store(data: Path | None) -> "Store":
    from cuedid_game.paths import data_folder
    from cuedid_game.storage.store import Store

    return Store(data_folder(data))


def hand_down(context: typer.Context, data: Path | None, as_json: bool) -> None:
    """Let options before a subcommand count, so that `people --data X forget` never acts on the default store."""
    context.default_map = {str(context.invoked_subcommand): {"data": data, "as_json": as_json}}


def agrees(question: str) -> bool:
    """Ask on standard error alone, where `typer.confirm` would write to standard output. No answer is a no."""
    tell(f"{question} [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def ask_first(question: str) -> None:
    if not agrees(question):
        raise CuedIdError("Nothing was erased. To go ahead without being asked, add --yes.")


def counted(n: int, noun: str) -> str:
    return f"{n} {noun}{'' if n == 1 else 's'}"


def as_columns(headings: Sequence[str], rows: Iterable[Sequence[object]], optional: Sequence[str] = ()) -> str:
    """Align plain text, wide scripts included. The ``optional`` columns are left out while they are empty.

    Nothing is wrapped, cut off or read as markup. Rich's own tables take seconds over a large store's sessions.
    """
    from rich.cells import cell_len

    columns = list(zip(*rows, strict=True)) or [()] * len(headings)
    if headings:
        named = zip(headings, columns, strict=True)
        columns = [(heading, *cells) for heading, cells in named if heading not in optional or any(cells)]
    padded = []
    for column in columns:
        cells = ["-" if cell is None else str(cell).translate(_CONTROLS) for cell in column]
        width = max(map(cell_len, cells))
        padded.append([cell + " " * (width - cell_len(cell)) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))
