"""`cuedid inspect` and `cuedid import`."""

import re
import textwrap
from collections import defaultdict
from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game.cli.common import (
    DataOption,
    GuardianOption,
    JsonOption,
    ProtocolOption,
    agrees,
    check_guardian,
    emit,
    open_store,
    option_group,
    tell,
)
from cuedid_game.errors import CuedIdError
from cuedid_game.storage.tables.options import DateOrder, Filing, ImportKind, LengthUnit, ReadOptions, TimeUnit

if TYPE_CHECKING:
    from cuedid_game.app.admission import Admission
    from cuedid_game.app.importing import Imported

commands = typer.Typer()

LISTED = 20
EARLIEST = datetime(2000, 1, 1)


def _option(text: str, metavar: str | None = None) -> Any:
    return typer.Option(metavar=metavar, help=text, case_sensitive=False)


def _reading(
    *,
    unit: Annotated[LengthUnit | None, _option("The unit of the positions.")] = None,
    axes: Annotated[str | None, _option("The file's axes for right, up and away, such as x,z,-y.", "AXES")] = None,
    column: Annotated[
        list[str] | None, _option("What a column holds, such as person=who. Repeat for more.", "WHAT=COLUMN")
    ] = None,
    header: Annotated[str | None, _option("What all columns hold, such as time,[x,y,z,-].", "NAMES")] = None,
    joints: Annotated[
        str | None, _option("The joints' order: kinect-v2, kinect-v1, azure, openni, or their names.", "ORDER")
    ] = None,
    date_order: Annotated[DateOrder | None, _option("The order of day, month and year in dates.")] = None,
    time_column: Annotated[str | None, _option("The name or number of the time column.", "COLUMN")] = None,
    time_unit: Annotated[TimeUnit | None, _option("The unit of the time column.")] = None,
    fps: Annotated[float | None, _option("Frames a second, in place of any times in the file.")] = None,
    body_column: Annotated[str | None, _option("The column that tells bodies apart.", "COLUMN")] = None,
) -> ReadOptions:
    stated = {}
    for pair in column or ():
        what, _, name = pair.partition("=")
        if not name:
            raise CuedIdError(f"--column takes what a column holds and its name, such as person=who, not {pair!r}.")
        stated[name] = what
    return ReadOptions(unit, time_column, time_unit, fps, body_column, stated, header, joints, axes, date_order)


reads_tables = option_group("reading", _reading)


@commands.command()
@reads_tables
def inspect(
    file: Annotated[Path, typer.Argument(help="A skeleton table, a session file or a backup.")],
    reading: ReadOptions,
    data: Annotated[Path | None, typer.Option("--data", hidden=True)] = None,  # for scripts that always pass it
    as_json: JsonOption = False,
) -> None:
    """Say what a skeleton file holds, and how it would be read."""
    from cuedid_game.storage.backup import is_backup
    from cuedid_game.storage.session_file import is_session_file

    if is_backup(file := file.expanduser()):
        facts = _describe_backup(file)
    else:
        facts = _describe_session(file) if is_session_file(file) else _describe_table(file, reading)
    emit(facts, _as_text(facts), as_json)
    for doubt in facts.get("doubts", ()):
        tell(f"Warning: this file cannot be imported as it is, because {doubt}")


@commands.command("import")
@reads_tables
def import_files(
    files: Annotated[list[Path], typer.Argument(help="Skeleton tables, session files or backups.")],
    reading: ReadOptions,
    person: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Enrol the recordings as this person's. Default: as a table says."),
    ] = None,
    nobody: Annotated[bool, typer.Option("--nobody", help="Enrol nobody, although a table names people.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Enrol someone new although the name is taken.")] = False,
    consent: Annotated[bool, typer.Option("--consent", help="Everyone has consented beforehand.")] = False,
    guardian: GuardianOption = False,
    cue: Annotated[str | None, typer.Option(metavar="LABEL", help="What they were doing, such as wave.")] = None,
    body: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A body to take, or all. Repeat for more.")
    ] = None,
    kind: Annotated[ImportKind | None, typer.Option(help="The gallery to join. Default: by the joints.")] = None,
    date: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The day of the recordings.")] = None,
    bring_back: Annotated[
        bool, typer.Option("--bring-back", help="Also take sessions that were deleted here.")
    ] = False,
    data: DataOption = None,
    protocol: ProtocolOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in earlier recordings, or restore or merge a backup. Each file is added whole or not at all."""
    from cuedid_game.app.importing import Importer, Naming
    from cuedid_game.app.study import read_study

    if date and not EARLIEST <= date <= datetime.now():
        raise CuedIdError(f"--date must lie between {EARLIEST.year} and today, not on {date.date()}.")
    if nobody and person is not None:
        raise CuedIdError("--nobody and --person contradict each other. Give one of them.")
    check_guardian(guardian, consent)
    store = open_store(data)
    importer = Importer(
        store,
        read_study(protocol, store.folder).protocol,
        Naming(person, new, nobody, consent),
        partial(_meet, consented=consent, guardian=guardian),
        Filing(kind, cue, body or (), date and date.replace(hour=12).astimezone()),
        reading,
        bring_back,
    )
    results = [importer.take(path.expanduser()) for path in files]
    _tell_notes(results)
    _report(results, as_json)


def _meet(admissions: list["Admission"], consented: bool, guardian: bool) -> None:
    """Say who is enrolled already, and ask once for all whose consent is missing."""
    if known := [one.name for one in admissions if one.person]:
        verb = "are" if known[1:] else "is"
        tell(f"{_listed(known)} {verb} enrolled already, so this adds to them. For someone else of a name, give --new.")
    waiting = [one for one in admissions if one.needs_consent]
    if waiting and not consented:
        names = _listed([one.name for one in waiting])
        tell(waiting[0].wording)
        if not agrees(f"Have {names} all agreed to this?" if waiting[1:] else f"Has {names} agreed to this?"):
            raise CuedIdError(f"Nothing was imported without the consent of {names}. Once given, pass --consent.")
    for one in waiting:
        one.agree(guardian)


def _listed(names: list[str]) -> str:
    *others, last = names if len(names) <= LISTED else [*names[: LISTED - 1], f"{len(names) - LISTED + 1} others"]
    return f"{', '.join(others)} and {last}" if others else last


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
    n_added, n_held = sum(len(result.added) for result in results), sum(len(result.held) for result in results)
    value = {"added": n_added, "held": n_held, "files": list(map(asdict, results))}
    for warning in dict.fromkeys(warning for result in results for warning in result.warnings):
        tell(f"Warning: {warning}")
    lines = [f"{result.file}: {result.summary}".replace(" \n", "\n") for result in results if not result.error]
    if errors:
        value["error"] = errors[0]
        tell("\n".join(f"Error: {error}" for error in errors))
    if errors and lines:
        lines.append(f"{len(errors)} of {len(results)} files were refused. Importing again adds only what is missing.")
    if as_json or lines:
        emit(value, "\n".join(lines), as_json)
    if errors or n_held or any(result.damaged for result in results):
        raise typer.Exit(1)


def _describe_table(path: Path, options: ReadOptions) -> dict[str, Any]:
    from cuedid_game.storage.tables.reader import read_recording  # pandas is slow to import

    recording = read_recording(path, options, lenient=True)
    takes = [
        {"body": take.body, "cue": take.cue, "frames": len(take.clip), "duration_s": round(take.clip.duration_s, 3)}
        | {"person": take.person, "day": take.day}
        for take in recording.takes
    ]
    return {
        "kind": "table",
        "frames": recording.n_frames,
        "duration_s": round(recording.duration_s, 3),
        "fps": recording.fps and round(recording.fps, 1),
        "shape": recording.shape,
        "layout": recording.layout,
        "joints": [joint.name.lower() for joint in recording.joints],
        "unit": recording.unit,
        "time_column": recording.time_column,
        "time_unit": recording.time_unit,
        "started": recording.started,
        "mean_position_m": recording.mean_position_m.round(3).tolist(),
        "people": recording.people,
        "labels": list(recording.takes[0].labels),
        "takes": takes,
        "notes": recording.notes,
        "doubts": [*recording.doubts, *filter(None, [recording.date_doubt])],
    }


def _describe_session(path: Path) -> dict[str, Any]:
    from cuedid_game.storage.session_file import read_session

    file = read_session(path)
    header, track, verdict = file.session.header, file.session.track, file.session.verdict
    return {
        "kind": "session",
        "frames": len(track),
        "duration_s": round(float(track.times[-1] - track.times[0]), 3) if len(track) else 0.0,
        "layout": track.layout,
        "session": header.id,
        "started": header.started,
        "purpose": header.purpose,
        "source": header.source,
        "person": file.player and file.names[file.player],
        "trials": len(file.session.trials),
        "outcome": verdict and verdict.outcome,
    }


def _describe_backup(path: Path) -> dict[str, Any]:
    from cuedid_game.storage.backup import open_backup
    from cuedid_game.storage.database import DamageError

    backup, notes = open_backup(path), []
    try:
        backup.verify()
    except DamageError as damage:
        notes = [str(damage), "`cuedid import` takes all that is sound."]
    sessions = backup.sessions.all()
    return {
        "kind": "backup",
        "frames": sum(info.n_frames for info in sessions),
        "people": [person.name for person in backup.people.all()],
        "sessions": len(sessions),
        "responses": sum(info.n_responses for info in sessions),
        "last_day": max((info.day for info in sessions), default=None),
        "notes": notes,
    }


def _as_text(facts: dict[str, Any]) -> str:
    lines = []
    for name, value in facts.items():
        for place, line in enumerate(_as_lines(name, value)):
            lines.append(f"{'' if place else _heading(name):19}{line}")
    return "\n".join(lines)


def _heading(name: str) -> str:
    return re.sub(r" (s|m)$", r" (\1)", name.replace("_", " "))


def _as_lines(name: str, value: Any) -> list[str]:
    if name == "doubts" or value is None or value == []:
        return []
    if name == "notes":
        return list(value)
    if name == "takes":
        lines = [", ".join(f"{_heading(key)} {item}" for key, item in take.items() if item != "") for take in value]
        return lines[:LISTED] + [f"and {len(lines) - LISTED} more"] * (len(lines) > LISTED)
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return textwrap.wrap("".join(filter(str.isprintable, text)), 80)
