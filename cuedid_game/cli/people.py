"""`cuedid people`: see, rename and forget the enrolled."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from cuedid_game.cli.common import DataOption, JsonOption, YesOption, emit, tell
from cuedid_game.cli.records import (
    Who,
    as_columns,
    ask_first,
    counted,
    hand_down,
    open_store,
    session_record,
    session_table,
)

if TYPE_CHECKING:
    from cuedid_game.storage.sessions import SessionInfo
    from cuedid_game.storage.people import Consent, Person
    from cuedid_game.storage.store import Store

commands = typer.Typer()
people = typer.Typer()
commands.add_typer(people, name="people")


@people.callback(invoke_without_command=True)
def overview(context: typer.Context, data: DataOption = None, as_json: JsonOption = False) -> None:
    """List, rename or forget the people who are enrolled."""
    hand_down(context, data, as_json)
    if context.invoked_subcommand is None:
        list_people(data, as_json)


@people.command("list")
def list_people(data: DataOption = None, as_json: JsonOption = False) -> None:
    """List everyone, with the cues that they have covered and their last visit."""
    from cuedid_game.storage.people import SHORT_ID

    store = open_store(data)
    with store.db.reading():
        sessions = store.sessions.all()
        records = [_person_record(store, person, sessions) for person in store.people.all()]
    rows = (
        (r["name"], r["id"][:SHORT_ID], r["n_sessions"], r["last_visit"], "; ".join(map(_brief, r["coverage"])) or None)
        for r in records
    )
    table = as_columns(("Name", "Id", "Sessions", "Last visit", "Gallery"), rows)
    emit(records, table if records else "Nobody is enrolled. Start with `cuedid enroll NAME`.", as_json)


@people.command()
def show(who: Who, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Show a person's consent, coverage and sessions."""
    store = open_store(data)
    with store.db.reading():
        person = store.people.get(who)
        sessions, consents, names = (
            store.sessions.all(person.id),
            store.people.consents(person.id),
            store.people.names(),
        )
        record = _person_record(store, person, sessions)
    record["consents"] = [asdict(consent) | {"given": consent.given.isoformat()} for consent in consents]
    record["sessions"] = [session_record(info, names) for info in sessions]
    facts = [
        ("Name", person.name),
        ("Id", person.id),
        ("Added", f"{person.added.astimezone():%Y-%m-%d}"),
        ("Last visit", record["last_visit"]),
        ("Best score", record["best_score"]),
        *(("Gallery", _brief(part)) for part in record["coverage"]),
        *(("Missing", f"{c['source']}: {', '.join(c['missing'])}") for c in record["coverage"] if c["missing"]),
        *(("Consent", _consent_text(consent)) for consent in consents),
    ]
    table = session_table(sessions, names) if sessions else "No sessions."
    emit(record, f"{as_columns((), facts)}\n\n{table}", as_json)


@people.command()
def rename(who: Who, new_name: str, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Change a person's name. Their sessions stay theirs."""
    store = open_store(data)
    before = store.people.get(who)
    person = store.people.rename(before.id, new_name)
    if len(store.people.named(person.name)) > 1:
        tell(f"Someone else is called {person.name} too. They stay separate people; refer to them by id.")
    emit({"id": person.id, "name": person.name}, f"{before.name} is now called {person.name}.", as_json)


@people.command()
def forget(who: Who, yes: YesOption = False, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Erase a person, their sessions and every mention of them, for good."""
    from cuedid_game.storage import erasure

    store = open_store(data)
    person = store.people.get(who)
    if not yes:
        n_sessions = len(erasure.find_traces(store, person.id).sessions)
        ask_first(f"Erase {person.name} and {counted(n_sessions, 'session')}? This cannot be undone.")
    traces = erasure.forget(store, person.id)
    lines = [f"{person.name} is forgotten, with {counted(len(traces.sessions), 'session')}."]
    if traces.exports:
        lines.append("These copies are outside the store and hold their data. Delete them, and any copies of them:")
        lines += [f"  {path}{_remark(Path(path))}" for path in traces.exports]
    emit(asdict(traces) | {"person": person.name, "id": person.id}, "\n".join(lines), as_json)
    if not traces.scrubbed:
        tell(
            f"Error: {store.path} could not be rewritten, so fragments may remain in it. "
            "Free twice its size on the disk and run `cuedid people`, which finishes the job."
        )
        raise typer.Exit(1)


def _remark(copy: Path) -> str:
    from cuedid_game.storage.store import FILE_NAME

    if "*" in str(copy):
        return " (* stands for the name of someone who was forgotten)"
    if not copy.exists():
        return " (no longer there)"
    return " (another store: keep it, and run `cuedid people forget` on it)" if copy.name == FILE_NAME else ""


def _person_record(store: "Store", person: "Person", sessions: list["SessionInfo"]) -> dict[str, Any]:
    theirs = [info for info in sessions if info.identity == person.id]
    return {
        "id": person.id,
        "name": person.name,
        "added": person.added.isoformat(),
        "last_visit": max((info.day for info in theirs), default=None),
        "n_sessions": len(theirs),
        "best_score": store.people.best_score(person.id),
        "coverage": [asdict(part) for part in store.galleries.coverage(theirs)],
    }


def _brief(coverage: dict[str, Any]) -> str:
    n_cues, n_responses, n_walks = coverage["n_cues"], coverage["n_responses"], coverage["n_walks"]
    games = [f"{n_cues}/{n_cues + len(coverage['missing'])} cues", counted(n_responses, "response")]
    walks = [counted(n_walks, "walk")] if n_walks else []
    parts = [*(games if n_responses or not n_walks else []), *walks, counted(coverage["n_visits"], "visit")]
    return f"{coverage['source']}: {', '.join(parts)}"


def _consent_text(consent: "Consent") -> str:
    guardian = f", by {consent.guardian_name or 'a guardian'}" if consent.guardian else ""
    return f"{consent.given.astimezone():%Y-%m-%d %H:%M}{guardian}: {' '.join(consent.wording.split())}"
