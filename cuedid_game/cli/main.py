"""The entry point: gathers the commands and turns refusals into messages."""

import sys
from io import TextIOWrapper

import typer

from cuedid_game.cli import (
    doctor,
    evaluate,
    exporting,
    importing,
    people,
    play,
    replay,
    reproduce,
    sessions,
    study,
    walk,
)
from cuedid_game.cli.common import emit, tell
from cuedid_game.errors import CuedIdError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.callback(invoke_without_command=True)(play.game)
for module in (play, replay, walk, people, sessions, study, importing, exporting, evaluate, reproduce, doctor):
    app.add_typer(module.commands)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows would otherwise refuse most of the world's names
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="cuedid")
    except (CuedIdError, OSError) as error:
        tell(f"Error: {error}")
        if "--json" in sys.argv:
            emit({"error": str(error)}, "", as_json=True)
        sys.exit(1)
