"""`cuedid pin`: set or clear the PIN of the operator's pages. Whoever can run it can read the store anyway."""

import sys
from typing import Annotated

import typer

from cuedid_game.cli.common import DataOption, JsonOption, emit, open_store

commands = typer.Typer()


@commands.command()
def pin(
    clear: Annotated[bool, typer.Option("--clear", help="Remove the PIN.")] = False,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set the kiosk's PIN, or replace a forgotten one. It is asked for, or read from standard input."""
    from cuedid_game.app.pin import Pin

    lock = Pin(open_store(data))
    if clear:
        lock.clear()
    elif sys.stdin.isatty():
        lock.set(typer.prompt("New PIN", hide_input=True, confirmation_prompt=True, err=True))
    else:
        lock.set(sys.stdin.readline())
    emit({"pin_set": not clear}, "There is no PIN now." if clear else "The PIN is set.", as_json)
