"""What the commands on a store share: opening the store, asking first, and showing its records."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game.cli.common import tell
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import as_percent

if TYPE_CHECKING:
    from cuedid_game.storage.sessions import SessionInfo
    from cuedid_game.storage.store import Store

_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], "?")

Who = Annotated[str, typer.Argument(metavar="NAME", help="A name in any case, or an id.")]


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


def as_columns(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Align plain text, wide scripts included. Nothing is wrapped, cut off or read as markup."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, box=None, pad_edge=False, show_header=bool(headings))
    for row in rows:
        table.add_row(*(Text("-" if cell is None else str(cell).translate(_CONTROLS)) for cell in row))
    page = StringIO()
    Console(file=page, width=10_000, color_system=None).print(table)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def session_record(info: "SessionInfo", names: Mapping[str, str]) -> dict[str, Any]:
    """A session as JSON. ``person``, ``truth`` and the verdict's ``person`` are names, with their ids beside them."""

    def named(key: str, person_id: str | None) -> dict[str, str | None]:
        return {key: person_id and names.get(person_id, person_id), f"{key}_id": person_id}

    record: dict[str, Any] = asdict(info)
    record |= named("person", info.person) | named("truth", info.truth)
    if info.verdict:
        record["verdict"] |= named("person", info.verdict.person)
    return {"id": info.id, "number": info.number} | record | {"started": info.started.isoformat()}


def session_table(infos: Iterable["SessionInfo"], names: Mapping[str, str]) -> str:
    from cuedid_game.storage.people import SHORT_ID

    headings = ("No.", "Id", "Started", "Purpose", "Source", "Person", "Responses", "Verdict", "Status")
    rows = (
        (
            info.number,
            info.id[:SHORT_ID],
            f"{info.started.astimezone():%Y-%m-%d %H:%M}",
            info.purpose,
            ", ".join(filter(None, [info.source, info.mode])),
            info.identity and names.get(info.identity, info.identity),
            f"{info.n_responses}/{info.n_trials}",
            _verdict_text(info, names),
            _status_text(info, names),
        )
        for info in infos
    )
    return as_columns(headings, rows)


def _verdict_text(info: "SessionInfo", names: Mapping[str, str]) -> str | None:
    if not (verdict := info.verdict):
        return None
    answer = names.get(verdict.person, verdict.person) if verdict.person else verdict.outcome
    return f"{answer} {as_percent(verdict.probability)}"


def _status_text(info: "SessionInfo", names: Mapping[str, str]) -> str | None:
    disputed = info.person if info.person != info.identity else None
    notes = {
        "in gallery": info.in_gallery,
        "confirmed": info.confirmed and not disputed,
        f"claimed by {names.get(disputed or '')}": disputed,
        "excluded": info.excluded,
        "unfinished": not info.finished,
    }
    return ", ".join(note for note, applies in notes.items() if applies) or None
