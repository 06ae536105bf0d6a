"""`cuedid sessions`: see, label, export and delete recorded sessions."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuedid_game.cli.common import DataOption, JsonOption, YesOption, emit, tell
from cuedid_game.cli.records import Who, as_columns, ask_first, hand_down, open_store, session_record, session_table
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import STRANGER, as_percent

if TYPE_CHECKING:
    from cuedid_game.game.records import Trial
    from cuedid_game.storage.store import Store

commands = typer.Typer()
sessions = typer.Typer()
commands.add_typer(sessions, name="sessions")

Which = Annotated[str, typer.Argument(metavar="SESSION", help="A session's number, its id or the start of its id.")]


@sessions.callback(invoke_without_command=True)
def overview(context: typer.Context, data: DataOption = None, as_json: JsonOption = False) -> None:
    """List, label, export or delete recorded sessions."""
    hand_down(context, data, as_json)
    if context.invoked_subcommand is None:
        list_sessions(None, data, as_json)


@sessions.command("list")
def list_sessions(
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Only this person's sessions.")] = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the sessions in the order in which they were stored."""
    store = open_store(data)
    infos, names = store.sessions.all(None if person is None else store.people.get(person).id), store.people.names()
    emit([session_record(i, names) for i in infos], session_table(infos, names) if infos else "No sessions.", as_json)


@sessions.command()
def show(session: Which, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Show a session trial by trial."""
    store = open_store(data)
    with store.db.reading():
        info, header, trials, names = (
            store.sessions.info(session),
            store.recordings.header(session),
            store.recordings.trials(session),
            store.people.names(),
        )
    record = session_record(info, names) | {
        "header": header.model_dump(mode="json"),
        "trials": [trial.model_dump(mode="json") for trial in trials],
    }
    headings = ("Trial", "Cue", "Result", "Limb", "Seconds", "Most probable")
    table = as_columns(headings, (_trial_row(trial, names) for trial in trials)) if trials else "No trials."
    emit(record, f"{session_table([info], names)}\n\n{table}", as_json)


@sessions.command()
def export(
    session: Which,
    file: Annotated[str, typer.Argument(help="A file, or a folder to hold session-NUMBER.cuedid.")] = ".",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a session to a file that replays anywhere and names nobody but its player."""
    from cuedid_game.storage.session_file import SUFFIX, write_session

    store = open_store(data)
    info, path = store.sessions.info(session), Path(file).expanduser()
    if path.is_dir() or file.endswith(("/", os.sep)):
        path /= f"session-{info.number}{SUFFIX}"
    write_session(store, info.id, path, overwrite)
    emit({"session": info.id, "path": str(path)}, f"Wrote {path}. Watch it with `cuedid replay`.", as_json)


@sessions.command()
def relabel(session: Which, who: Who, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Move a session to the person who really played it."""
    store = open_store(data)
    before = store.sessions.info(session)
    store.sessions.relabel(before.id, store.people.get(who).id)
    if before.person and not any(info.person == before.person for info in store.sessions.all()):
        tell(
            f"{store.people.get(before.person).name} has no enrolment left, but their name, consent and "
            f"identifications are still stored. To erase those, use: cuedid people forget {before.person[:8]}"
        )
    _report(store, session, as_json)


@sessions.command()
def truth(
    session: Which,
    who: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Who really played.")] = None,
    stranger: Annotated[bool, typer.Option("--stranger", help="The player was not enrolled.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="It is not known who played.")] = False,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record who really played, for evaluation. The verdict stays, and nothing joins the gallery."""
    if (who is not None) + stranger + clear != 1:
        raise CuedIdError("Give exactly one of a name, --stranger and --clear.")
    store = open_store(data)
    store.sessions.set_truth(
        store.sessions.info(session).id, STRANGER if stranger else None if who is None else store.people.get(who).id
    )
    _report(store, session, as_json)


@sessions.command()
def confirm(session: Which, who: Who, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Vouch that NAME played an identification, which adds it to their gallery as a visit."""
    from cuedid_game.game.records import Purpose

    store = open_store(data)
    info, person = store.sessions.info(session), store.people.get(who)
    if info.purpose != Purpose.IDENTIFICATION:
        raise CuedIdError(f"Session {info.number} is no identification. `cuedid sessions relabel` says whose it is.")
    if info.truth not in (None, person.id):
        raise CuedIdError(
            f"Session {info.number} is recorded as played by "
            f"{store.people.names().get(info.truth or '', 'a stranger')}. "
            f"If that is wrong, run `cuedid sessions truth {info.number} --clear` first."
        )
    if info.verdict and info.verdict.person not in (None, person.id):
        tell("Note: the verdict named someone else.")
    store.sessions.confirm(info.id, person.id)
    _report(store, session, as_json)


@sessions.command()
def unconfirm(session: Which, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Take a confirmed identification out of the gallery again."""
    store = open_store(data)
    info = store.sessions.info(session)
    if not info.confirmed:
        raise CuedIdError(f"Session {info.number} is not confirmed. `cuedid sessions exclude` sets any session aside.")
    store.sessions.unconfirm(info.id)
    _report(store, session, as_json)


@sessions.command()
def exclude(session: Which, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Keep a session, but leave it out of the gallery and of evaluations."""
    store = open_store(data)
    store.sessions.set_excluded(store.sessions.info(session).id, True)
    _report(store, session, as_json)


@sessions.command()
def include(session: Which, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Undo `exclude`, or bring back a visit that a refreshed enrolment set aside."""
    store = open_store(data)
    store.sessions.set_excluded(store.sessions.info(session).id, False)
    _report(store, session, as_json)


@sessions.command()
def delete(session: Which, yes: YesOption = False, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Erase one session. Its player stays enrolled."""
    from cuedid_game.storage.erasure import erase_session

    store = open_store(data)
    info = store.sessions.info(session)
    if not yes:
        tell(session_table([info], store.people.names()))
        ask_first("Erase this session? This cannot be undone.")
    erase_session(store, info.id)
    emit({"id": info.id, "number": info.number}, f"Session {info.number} is erased.", as_json)


def _report(store: "Store", session: str, as_json: bool) -> None:
    info, names = store.sessions.info(session), store.people.names()
    emit(session_record(info, names), session_table([info], names), as_json)


def _trial_row(trial: "Trial", names: dict[str, str]) -> tuple[object, ...]:
    leader = None
    if trial.posterior:
        person, probability = max(trial.posterior.items(), key=lambda entry: entry[1])
        leader = f"{names.get(person, person)} {as_percent(probability)}"
    result = ", ".join(filter(None, [trial.result, trial.flaw, "skipped" if trial.skipped else None]))
    limb = trial.hit.limb if trial.hit else None
    return trial.index + 1, trial.cue, result, limb, f"{trial.end_s - trial.start_s:.2f}", leader
