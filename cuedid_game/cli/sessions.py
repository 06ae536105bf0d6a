"""`cuedid sessions`: see, label, approve, export and delete recorded sessions."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game.cli.common import (
    DataOption,
    JsonOption,
    Who,
    YesOption,
    as_columns,
    ask_first,
    emit,
    hand_down,
    open_store,
    tell,
)
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import STRANGER, as_percent

if TYPE_CHECKING:
    from cuedid_game.game.records import Trial
    from cuedid_game.storage.sessions import SessionInfo
    from cuedid_game.storage.store import Store

commands = typer.Typer()
sessions = typer.Typer()
commands.add_typer(sessions, name="sessions")

Which = Annotated[str, typer.Argument(metavar="SESSION", help="A session's number, its id or the start of its id.")]
Several = Annotated[list[str], typer.Argument(metavar="SESSION...", help="Sessions' numbers or ids.")]


@sessions.callback(invoke_without_command=True)
def overview(context: typer.Context, data: DataOption = None, as_json: JsonOption = False) -> None:
    """List, label, approve, export or delete recorded sessions."""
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
def held(data: DataOption = None, as_json: JsonOption = False) -> None:
    """List the visits that did not pass the check of their name, and wait for approval."""
    store = open_store(data)
    infos, names = store.sessions.held(), store.people.names()
    advice = "Use `cuedid sessions approve`, `relabel` or `delete` on each. `cuedid replay` shows it."
    text = f"{session_table(infos, names)}\n\n{advice}" if infos else "No visit is held."
    emit([session_record(info, names) for info in infos], text, as_json)


@sessions.command()
def approve(several: Several, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Vouch for held sessions, which adds them to the gallery of the person whom they claim to be."""
    store = open_store(data)
    numbers = sorted(set(map(store.sessions.number, several)))
    with store.db.writing():
        for number in numbers:
            store.sessions.approve(number)
    _report_all(store, numbers, as_json)
    tell(f"To undo this, use: cuedid sessions unapprove {' '.join(map(str, numbers))}")


@sessions.command()
def unapprove(several: Several, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Undo `approve`: hold the sessions again, and bring back any visits that they replaced."""
    store = open_store(data)
    numbers = sorted(set(map(store.sessions.number, several)), reverse=True)
    with store.db.writing():
        for number in numbers:
            store.sessions.unapprove(number)
    _report_all(store, reversed(numbers), as_json)


@sessions.command()
def note(
    session: Which,
    text: Annotated[str, typer.Argument(help='What to remember about it. "" removes the note.')],
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a note on a session, in place of any earlier one."""
    store = open_store(data)
    store.sessions.set_note(store.sessions.number(session), text)
    _report(store, session, as_json)


@sessions.command()
def relabel(session: Which, who: Who, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Move a session to the person who really played it. If it does not move like them, it is held."""
    store = open_store(data)
    before, person = store.sessions.info(session), store.people.get(who)
    with store.db.writing():
        store.sessions.relabel(before.id, person.id)
        claims = store.sessions.info(before.id).person not in (None, before.person)
        if claims:
            _hold_for_check(store, before.id, person.id)
    if before.person and not any(info.person == before.person for info in store.sessions.all(before.person)):
        tell(
            f"{store.people.get(before.person).name} has no enrolment left, but their name, consent and "
            f"identifications are still stored. To erase those, use: cuedid people forget {before.person[:8]}"
        )
    (_check_and_report if claims else _report)(store, before.id, as_json)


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
    """Vouch that NAME played an identification, which adds it to their gallery. If it contradicts that, it is held."""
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
    if claims := not (info.confirmed and info.person == person.id and not info.held):
        _hold_for_check(store, info.id, person.id)
    (_check_and_report if claims else _report)(store, info.id, as_json)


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
    number = store.sessions.number(session)
    infos = [info for info in store.sessions.all() if info.number == number]  # none, if it is too damaged to show
    if not yes:
        tell(session_table(infos, store.people.names()))
        ask_first("Erase this session? This cannot be undone.")
    copies = store.copies_of(info.id for info in infos)
    erase_session(store, number)
    lines = [f"Session {number} is erased."]
    if copies:
        lines += ["These copies are outside the store and still hold it:", *(f"  {path}" for path in copies)]
    emit({"id": infos[0].id if infos else None, "number": number, "exports": copies}, "\n".join(lines), as_json)


def session_record(info: "SessionInfo", names: Mapping[str, str]) -> dict[str, Any]:
    """A session as JSON. ``person``, ``truth`` and the verdict's ``person`` are names, with their ids beside them."""

    def named(key: str, person_id: str | None) -> dict[str, str | None]:
        return {key: person_id and names.get(person_id, person_id), f"{key}_id": person_id}

    record = {"id": info.id, "number": info.number} | vars(info) | {"started": info.started.isoformat()}
    del record["hold"]
    record |= {"approved": info.approved, "hold_reason": info.hold_reason}
    record |= named("person", info.person) | named("truth", info.truth)
    if info.verdict:
        record["verdict"] = asdict(info.verdict) | named("person", info.verdict.person)
    return record


def session_table(infos: Iterable["SessionInfo"], names: Mapping[str, str]) -> str:
    from cuedid_game.storage.people import SHORT_ID

    headings = (
        "No.", "Id", "Started", "Purpose", "Source", "Condition", "Person", "Responses", "Verdict", "Status", "Note"
    )  # fmt: skip
    rows = (
        (
            info.number,
            info.id[:SHORT_ID],
            f"{info.started.astimezone():%Y-%m-%d %H:%M}",
            info.purpose,
            ", ".join(filter(None, [info.source, info.mode])),
            info.condition,
            info.identity and names.get(info.identity, info.identity),
            f"{info.n_responses}/{info.n_trials}",
            _verdict_text(info, names),
            _status_text(info, names),
            info.note,
        )
        for info in infos
    )
    return as_columns(headings, rows, optional=("Condition", "Note"))


def _hold_for_check(store: "Store", session_id: str, person_id: str) -> None:
    from cuedid_game.app.admission import UNCHECKED
    from cuedid_game.storage.sessions import Hold

    store.sessions.hold(session_id, Hold(UNCHECKED), person_id)


def _check_and_report(store: "Store", session_id: str, as_json: bool) -> None:
    """Let a session that was just given a name into that gallery, unless it contradicts the name."""
    from cuedid_game.app.admission import review
    from cuedid_game.app.models import Models
    from cuedid_game.app.study import read_study

    models = Models(store, read_study(folder=store.folder).protocol.identification)
    admitted = review(store, models, session_id)
    _report(store, session_id, as_json, {"error": admitted.warnings[0]} if admitted.held else None)
    for warning in admitted.warnings:
        tell(warning)
    if admitted.held:
        raise typer.Exit(1)


def _report(store: "Store", session: str, as_json: bool, more: dict[str, str] | None = None) -> None:
    info, names = store.sessions.info(session), store.people.names()
    emit(session_record(info, names) | (more or {}), session_table([info], names), as_json)


def _report_all(store: "Store", numbers: Iterable[int], as_json: bool) -> None:
    infos, names = list(map(store.sessions.info, numbers)), store.people.names()
    emit([session_record(info, names) for info in infos], session_table(infos, names), as_json)


def _verdict_text(info: "SessionInfo", names: Mapping[str, str]) -> str | None:
    if not (verdict := info.verdict):
        return None
    answer = names.get(verdict.person, verdict.person) if verdict.person else verdict.outcome
    return f"{answer} {as_percent(verdict.probability)}"


def _status_text(info: "SessionInfo", names: Mapping[str, str]) -> str | None:
    disputed = info.person != info.identity and info.person is not None
    notes = {
        "in gallery": info.in_gallery,
        "confirmed": info.confirmed and not (disputed or info.held),
        f"claimed by {names.get(info.person or '')}": disputed,
        f"held because {info.hold_reason}": info.held,
        "would replace their earlier visits": info.held and info.hold and info.hold.refresh,
        "excluded": info.excluded,
        "unfinished": not info.finished,
    }
    return ", ".join(note for note, applies in notes.items() if applies) or None


def _trial_row(trial: "Trial", names: dict[str, str]) -> tuple[object, ...]:
    leader = None
    if trial.posterior:
        person, probability = max(trial.posterior.items(), key=lambda entry: entry[1])
        leader = f"{names.get(person, person)} {as_percent(probability)}"
    result = ", ".join(filter(None, [trial.result, trial.flaw, "skipped" if trial.skipped else None]))
    limb = trial.hit.limb if trial.hit else None
    return trial.index + 1, trial.cue, result, limb, f"{trial.end_s - trial.start_s:.2f}", leader
