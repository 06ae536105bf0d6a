"""The entry point: gathers the commands and turns refusals into messages."""

import sys
from io import StringIO, TextIOWrapper
from typing import NoReturn

import typer

from cuedid_game.cli import doctor, evaluate, exporting, identify, importing, people, pin, play, sessions, study, walk
from cuedid_game.cli.common import emit, tell
from cuedid_game.errors import CuedIdError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.callback(invoke_without_command=True)(play.game)
for module in (play, identify, walk, people, sessions, pin, study, importing, exporting, evaluate, doctor):
    app.add_typer(module.commands)

INTERRUPTED = 130
"""The status that Typer gives for Ctrl-C."""


def main() -> None:
    sys.stdin = sys.stdin or StringIO()  # a service may have none, and then every question goes unanswered
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows would otherwise refuse most of the world's names
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        status = app(prog_name="cuedid", standalone_mode=False)
    except typer.TyperException as error:
        _refuse(error.format_message(), error.exit_code, "\nAdd --help to see what the command takes.")
    except (CuedIdError, OSError) as error:
        _refuse(str(error), 1)
    if status == INTERRUPTED:
        _refuse("Stopped with Ctrl-C.", status)
    sys.exit(status or 0)


def _refuse(message: str, status: int, hint: str = "") -> NoReturn:
    tell(f"Error: {message}{hint}")
    if "--json" in sys.argv:
        emit({"error": message}, "", as_json=True)
    sys.exit(status)
