"""The entry point: gathers the commands and turns refusals into messages."""

import sys

import typer

from cuedid_game.cli import doctor, evaluate, exporting, importing, people, play, reproduce, sessions, walk
from cuedid_game.cli.common import emit, tell
from cuedid_game.errors import CuedIdError

app = typer.Typer(
    help="A motion game that recognises who is playing from how they move.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (play, walk, people, sessions, importing, exporting, evaluate, reproduce, doctor):
    app.add_typer(module.commands)


def main() -> None:
    try:
        app(prog_name="cuedid")
    except (CuedIdError, OSError) as error:
        tell(f"Error: {error}")
        if "--json" in sys.argv:
            emit({"error": str(error)}, "", as_json=True)
        sys.exit(1)
