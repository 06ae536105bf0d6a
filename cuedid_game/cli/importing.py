"""`cuedid inspect` and `cuedid import`."""

import re
import textwrap
from collections import defaultdict
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game.cli.common import DataOption, GuardianOption, JsonOption, ProtocolOption, check_guardian, emit, tell
from cuedid_game.cli.records import agrees, open_store
from cuedid_game.errors import CuedIdError
from cuedid_game.storage.tables.options import Filing, ImportKind, LengthUnit, ReadOptions, TimeUnit

if TYPE_CHECKING:
    from cuedid_game.storage.store import Store
    from cuedid_game.storage.tables.importer import Imported, Owner

commands = typer.Typer()

UnitOption = Annotated[LengthUnit | None, typer.Option(case_sensitive=False, help="The unit of the positions.")]
TimeColumnOption = Annotated[str | None, typer.Option(metavar="COLUMN", help="The name or number of the time column.")]
TimeUnitOption = Annotated[TimeUnit | None, typer.Option(case_sensitive=False, help="The unit of the time column.")]
FpsOption = Annotated[float | None, typer.Option(help="Frames a second, in place of any times in the file.")]
BodyColumnOption = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that tells bodies apart.")]

LISTED = 20
EARLIEST = datetime(2000, 1, 1)


@commands.command()
def inspect(
    file: Annotated[Path, typer.Argument(help="A skeleton table, a session file or a backup.")],
    unit: UnitOption = None,
    time_column: TimeColumnOption = None,
    time_unit: TimeUnitOption = None,
    fps: FpsOption = None,
    body_column: BodyColumnOption = None,
    data: Annotated[Path | None, typer.Option("--data", hidden=True)] = None,  # for scripts that always pass it
    as_json: JsonOption = False,
) -> None:
    """Say what a skeleton file holds, and how it would be read."""
    from cuedid_game.storage.tables.description import describe_file

    facts = describe_file(file.expanduser(), ReadOptions(unit, time_column, time_unit, fps, body_column))
    emit(facts, _as_text(facts), as_json)
    for doubt in facts.get("doubts", ()):
        tell(f"Warning: this file cannot be imported as it is, because {doubt}")


@commands.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(help="Skeleton tables, session files or backups.")],
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Enrol the recordings as this person's.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Enrol someone new although the name is taken.")] = False,
    consent: Annotated[bool, typer.Option("--consent", help="The person has consented beforehand.")] = False,
    guardian: GuardianOption = False,
    cue: Annotated[str | None, typer.Option(metavar="LABEL", help="What they were doing, such as wave.")] = None,
    body: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A body to take, or all. Repeat for more.")
    ] = None,
    kind: Annotated[ImportKind | None, typer.Option(help="The gallery to join. Default: by the joints.")] = None,
    date: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The day of the recordings.")] = None,
    unit: UnitOption = None,
    time_column: TimeColumnOption = None,
    time_unit: TimeUnitOption = None,
    fps: FpsOption = None,
    body_column: BodyColumnOption = None,
    data: DataOption = None,
    protocol: ProtocolOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in earlier recordings, or restore or merge a backup. Each file is added whole or not at all."""
    from cuedid_game.storage.tables.importer import Importer

    if date and not EARLIEST <= date <= datetime.now():
        raise CuedIdError(f"--date must lie between {EARLIEST.year} and today, not on {date.date()}.")
    check_guardian(guardian, consent)
    store = open_store(data)
    owner = None if person is None else _find_owner(store, person, new, consent, guardian, protocol)
    filing = Filing(kind, cue, body or (), date and date.replace(hour=12).astimezone())
    importer = Importer(store, owner, filing, ReadOptions(unit, time_column, time_unit, fps, body_column))
    results = [importer.take(path.expanduser()) for path in files]
    _tell_notes(results)
    _report(results, as_json)


def _find_owner(
    store: "Store", name: str, new: bool, consented: bool, guardian: bool, protocol: Path | None
) -> "Owner":
    from cuedid_game.app.study import read_study
    from cuedid_game.storage.tables.importer import Owner

    owner = Owner.find(store, name, read_study(protocol, store.folder).protocol.consent, new, guardian)
    if owner.person_id:
        tell(f"{owner.name} is enrolled already, so this adds to them. For someone else of that name, give --new.")
    if owner.consent and not consented:
        tell(owner.consent.wording)
        if not agrees(f"Has {owner.name} agreed to this?"):
            raise CuedIdError(f"Nothing was imported without {owner.name}'s consent. Once given, pass --consent.")
    return owner


def _tell_notes(results: list["Imported"]) -> None:
    """Say each note once, as one recorder's files tend to share theirs."""
    files = defaultdict(list)
    for result in results:
        for note in result.notes:
            files[note].append(result.file)
    for note, (first, *others) in files.items():
        tell(f"{first} and {len(others)} more: {note}" if others else f"{first}: {note}")


def _report(results: list["Imported"], as_json: bool) -> None:
    errors = [result.error for result in results if result.error]
    value = {"added": sum(len(result.added) for result in results), "files": list(map(asdict, results))}
    lines = [f"{result.file}: {result.summary}" for result in results if not result.error]
    if errors:
        value["error"] = errors[0]
        tell("\n".join(f"Error: {error}" for error in errors))
    if errors and lines:
        lines.append(f"{len(errors)} of {len(results)} files were refused. Importing again adds only what is missing.")
    if as_json or lines:
        emit(value, "\n".join(lines), as_json)
    if errors:
        raise typer.Exit(1)


def _as_text(facts: dict[str, Any]) -> str:
    lines = []
    for name, value in facts.items():
        for place, line in enumerate(_as_lines(name, value)):
            lines.append(f"{'' if place else _heading(name):19}{line}")
    return "\n".join(lines)


def _heading(name: str) -> str:
    return re.sub(r" (s|m)$", r" (\1)", name.replace("_", " "))


def _as_lines(name: str, value: Any) -> list[str]:
    if name == "doubts" or value is None:
        return []
    if name == "notes":
        return list(value)
    if name == "takes":
        lines = [", ".join(f"{_heading(key)} {item}" for key, item in take.items() if item != "") for take in value]
        return lines[:LISTED] + [f"and {len(lines) - LISTED} more"] * (len(lines) > LISTED)
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return textwrap.wrap("".join(filter(str.isprintable, text)), 80)
