"""`cuedid export`."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cuedid_game.cli.common import DataOption, JsonOption, emit, open_store, tell
from cuedid_game.errors import CuedIdError

commands = typer.Typer()


class Format(StrEnum):
    DATASET = "dataset"
    CSV = "csv"
    NPZ = "npz"
    BACKUP = "backup"
    SESSION = "session"


_BACKUP_SUFFIXES = (".sqlite", ".sqlite3", ".db", ".backup", ".bak")
_BY_SUFFIX = {".npz": Format.NPZ, ".cuedid": Format.SESSION} | dict.fromkeys(_BACKUP_SUFFIXES, Format.BACKUP)
_FORMAT_HELP = (
    "dataset: a folder of CSV tables and a NumPy archive; csv, npz: one of the two; backup: the whole store; "
    "session: one session. Default: by the ending of DEST (.npz, .sqlite, .cuedid), otherwise dataset."
)


@commands.command()
def export(
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="The folder or file to write.")],
    form: Annotated[Format | None, typer.Option("--format", case_sensitive=False, help=_FORMAT_HELP)] = None,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Only this person's sessions.")] = None,
    session: Annotated[str | None, typer.Option(metavar="NUMBER", help="Only this session.")] = None,
    pseudonyms: Annotated[bool, typer.Option("--pseudonyms", help="Leave out all names, ids and dates.")] = False,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Write whom the pseudonyms stand for.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export.")] = False,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the store as a data set or a backup, or one session as a file."""
    from cuedid_game.storage.backup import write_backup
    from cuedid_game.storage.export.dataset import Selection, Target, write_dataset
    from cuedid_game.storage.session_file import write_session

    store, path = open_store(data), destination.expanduser()
    form = form or _BY_SUFFIX.get(path.suffix.lower(), Format.DATASET)
    if form in (Format.BACKUP, Format.SESSION) and (pseudonyms or key or person is not None):
        raise CuedIdError(f"A {form} file keeps its names. --pseudonyms, --key and --person are for data sets.")
    counts = {}
    if form == Format.BACKUP:
        if session is not None:
            raise CuedIdError("A backup holds the whole store. For one session, give --format session.")
        write_backup(store, path, overwrite)
    elif form == Format.SESSION:
        if not session:
            raise CuedIdError("Say which session with --session NUMBER. `cuedid sessions list` shows them.")
        write_session(store, session, path, overwrite)
    else:
        target = Target(path, form != Format.NPZ, form != Format.CSV, pseudonyms, key, overwrite)
        counts = asdict(write_dataset(store, Selection.of(store, person, session), target))
        for kind, labels in counts["withheld"].items():
            which = "the notes of sessions" if kind == "notes" else "values of the attributes"
            tell(f"Left out {which} {', '.join(dict.fromkeys(labels))}, which could give someone away.")
    summary = ", ".join(f"{name}: {count:,}" for name, count in counts.items() if isinstance(count, int)) or form
    emit(
        {"path": path, "format": form, "files": [path], **counts},
        f"Wrote {'the folder ' * path.is_dir()}{path} ({summary}).",
        as_json,
    )
    if counts.get("damaged"):
        raise typer.Exit(1)
