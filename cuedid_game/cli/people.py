"""`cuedid people`: see, describe, rename and forget the enrolled."""

from collections import defaultdict
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game.cli.common import (
    DataOption,
    JsonOption,
    ProtocolOption,
    Who,
    YesOption,
    as_columns,
    ask_first,
    counted,
    emit,
    hand_down,
    open_store,
    option,
    tell,
)
from cuedid_game.cli.sessions import session_record, session_table
from cuedid_game.errors import CuedIdError

if TYPE_CHECKING:
    from cuedid_game.storage.erasure import Traces
    from cuedid_game.storage.people import Consent, Person, Preferences
    from cuedid_game.storage.sessions import SessionInfo
    from cuedid_game.storage.store import Store

LISTED = 20

commands = typer.Typer()
people = typer.Typer()
commands.add_typer(people, name="people")


@people.callback(invoke_without_command=True)
def overview(context: typer.Context, data: DataOption = None, as_json: JsonOption = False) -> None:
    """List, describe, rename or forget the people who are enrolled."""
    hand_down(context, data, as_json)
    if context.invoked_subcommand is None:
        list_people(data=data, as_json=as_json)


@people.command("list")
def list_people(
    date: Annotated[
        datetime | None, option("--date", "YYYY-MM-DD", "Show who is due on that day.", formats=["%Y-%m-%d"])
    ] = None,
    protocol: ProtocolOption = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """List everyone, with their last visit, the cues that they have covered and, in a study, when they are due."""
    from cuedid_game.app.study import read_study
    from cuedid_game.storage.people import SHORT_ID

    store, sessions = open_store(data), defaultdict(list)
    try:
        due = read_study(protocol, store.folder).due(store, date.date() if date else None)
    except CuedIdError as error:
        if protocol or date:
            raise
        tell(f"Warning: who is due cannot be shown. {error}")
        due = {}
    with store.db.reading():
        for info in store.sessions.all():
            sessions[info.identity].append(info)
        records = [_person_record(store, person, sessions[person.id]) for person in store.people.all()]
        n_held = len(store.sessions.held())
    for record in records:
        record["due"] = due[record["id"]].as_json() if record["id"] in due else None
    rows = (
        (
            record["name"],
            record["id"][:SHORT_ID],
            record["n_sessions"],
            record["last_visit"],
            due.get(record["id"]),
            "; ".join(map(_brief, record["coverage"])) or None,
            _attributes_text(record["attributes"]),
        )
        for record in records
    )
    headings = ("Name", "Id", "Sessions", "Last visit", "Next visit", "Gallery", "Attributes")
    table = as_columns(headings, rows, optional=("Next visit", "Attributes"))
    emit(records, table if records else "Nobody is enrolled. Start with `cuedid enroll NAME`.", as_json)
    if n_held:
        tell(f"Waiting for approval: {counted(n_held, 'session')}. See `cuedid sessions held`.")


@people.command()
def show(who: Who, data: DataOption = None, as_json: JsonOption = False) -> None:
    """Show all that is kept of a person: consent, preferences, scores, attributes, sessions and exports."""
    store = open_store(data)
    with store.db.reading():
        kept = store.personal_data(who)
        person, names = kept.person, store.people.names()
        sessions = store.sessions.all(person.id)
        record = _person_record(store, person, [info for info in sessions if info.identity == person.id])
    record |= {
        "bests": kept.bests,
        "preferences": kept.preferences.model_dump(mode="json"),
        "consents": [asdict(consent) | {"given": consent.given.isoformat()} for consent in kept.consents],
        "sessions": [session_record(info, names) for info in sessions],
        "exports": store.copies_of([person.id, *(info.id for info in sessions)]),
    }
    facts = [
        ("Name", person.name),
        ("Id", person.id),
        ("Added", f"{person.added.astimezone():%Y-%m-%d}"),
        ("Last visit", record["last_visit"]),
        *(("Best score", f"{score} ({mode or 'standing'})") for mode, score in kept.bests.items()),
        *_preference_facts(kept.preferences),
        ("Attributes", _attributes_text(kept.attributes)),
        *(("Gallery", _brief(part)) for part in record["coverage"]),
        *(("Missing", f"{c['source']}: {', '.join(c['missing'])}") for c in record["coverage"] if c["missing"]),
        *(("Consent", _consent_text(consent)) for consent in kept.consents),
        *(("Copy", path) for path in record["exports"]),
    ]
    table = session_table(sessions, names) if sessions else "No sessions."
    emit(record, f"{as_columns((), facts)}\n\n{table}", as_json)


@people.command("set")
def set_attributes(
    who: Who,
    attributes: Annotated[
        list[str], typer.Argument(metavar="KEY=VALUE...", help="Such as hand=left. KEY= removes one.")
    ],
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a person a study's own attributes, by which results can be split."""
    if bare := [word for word in attributes if "=" not in word]:
        raise CuedIdError(f'{bare[0]!r} is not KEY=VALUE. Write hand=left, or "sport=table tennis" in quotes.')
    store = open_store(data)
    person = store.people.get(who)
    with store.db.writing():
        for word in attributes:
            store.people.set_attribute(person.id, *word.split("=", 1))
    theirs = store.people.attributes(person.id)
    text = f"{person.name}: {_attributes_text(theirs) or 'no attributes'}"
    emit({"id": person.id, "name": person.name, "attributes": theirs}, text, as_json)


@people.command()
def prefer(
    who: Who,
    scoreboard: Annotated[bool | None, typer.Option(help="Whether their name may be on a scoreboard.")] = None,
    announce: Annotated[bool | None, typer.Option(help="Whether their name may be sent to other programs.")] = None,
    language: Annotated[str | None, option("--language", "CODE", "The language of their screens.")] = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record choices that a person has told you. They can also make them in the game."""
    from cuedid_game.texts import languages

    if language is not None and (language := language.strip().lower()) not in languages():
        raise CuedIdError(f"There are no screen texts in {language!r}. Use {', '.join(languages())}.")
    store = open_store(data)
    person = store.people.get(who)
    choices = {"on_scoreboard": scoreboard, "named_to_programs": announce, "language": language}
    if changes := {field: choice for field, choice in choices.items() if choice is not None}:
        store.people.set_preferences(person.id, **changes)
    chosen = store.people.preferences(person.id)
    record = {"id": person.id, "name": person.name, "preferences": chosen.model_dump(mode="json")}
    emit(record, as_columns((), [("Name", person.name), *_preference_facts(chosen)]), as_json)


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
    emit(_traces_record(traces), _traces_text(traces), as_json)
    _check_scrubbed(store, traces.scrubbed)


@people.command()
def expire(
    days: Annotated[
        int | None, option("--days", "N", "Default: the protocol's, or else the operator's.", min=1)
    ] = None,
    yes: YesOption = False,
    protocol: ProtocolOption = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Forget whoever has not been seen for some days, and erase the sessions of that age that are in no gallery."""
    from cuedid_game.app.study import read_study
    from cuedid_game.storage import erasure

    store = open_store(data)
    if days is None:
        study = read_study(protocol, store.folder)
        if not (days := study.expiry_days(store)):
            raise CuedIdError("Say after how long records expire, with --days or the protocol's expire_after_days.")
        study.check_expiry(days)
    if (due := erasure.find_expired(store, days)) and not yes:
        names = _listed([person.name for person in due.people]) or "nobody"
        ask_first(f"Forget {names}, and erase {counted(len(due.sessions), 'old session')}? This cannot be undone.")
    expired = erasure.expire(store, days)
    lines = [*map(_traces_text, expired.traces)]
    if expired.sessions:
        lines.append(f"Old sessions that were in no gallery, and are erased: {_listed(expired.sessions)}.")
    record = {"people": [*map(_traces_record, expired.traces)], "sessions": expired.sessions}
    emit(record, "\n".join(lines) or f"Nothing has expired after {counted(days, 'day')}.", as_json)
    _check_scrubbed(store, all(traces.scrubbed for traces in expired.traces))


def _traces_record(traces: "Traces") -> dict[str, Any]:
    return asdict(traces) | {"person": traces.person.name, "id": traces.person.id}


def _traces_text(traces: "Traces") -> str:
    lines = [f"{traces.person.name} is forgotten, with {counted(len(traces.sessions), 'session')}."]
    lines += [f"Removed {path}, which an interrupted export had left." for path in traces.drafts]
    outside = {
        "These copies are outside the store and hold their data. Delete them, and any copies of them:": traces.exports,
        "These files may hold their data too. Check them:": traces.possible_exports,
    }
    for heading, paths in outside.items():
        if paths:
            lines += [heading, *(f"  {path}{_remark(Path(path))}" for path in paths)]
    if traces.unattributed:
        lines.append(
            f"Unattributed sessions are kept that could be theirs: {_listed(traces.unattributed)}. "
            "`cuedid replay` shows one, and `cuedid sessions delete` erases it."
        )
    return "\n".join(lines)


def _check_scrubbed(store: "Store", scrubbed: bool) -> None:
    if not scrubbed:
        tell(
            f"Error: {store.path} could not be rewritten, so fragments may remain in it. "
            "Free twice its size on the disk and run `cuedid people`, which finishes the job."
        )
        raise typer.Exit(1)


def _listed(items: list[Any]) -> str:
    return ", ".join(map(str, items[:LISTED])) + f" and {len(items) - LISTED} more" * (len(items) > LISTED)


def _remark(copy: Path) -> str:
    from cuedid_game.storage.store import FILE_NAME

    if "*" in str(copy):
        return " (* stands for the name of someone who was forgotten)"
    if not copy.exists():
        return " (no longer there)"
    return " (another store: keep it, and run `cuedid people forget` on it)" if copy.name == FILE_NAME else ""


def _person_record(store: "Store", person: "Person", theirs: list["SessionInfo"]) -> dict[str, Any]:
    return {
        "id": person.id,
        "name": person.name,
        "number": person.number,
        "added": person.added.isoformat(),
        "last_visit": max((info.day for info in theirs), default=None),
        "n_sessions": len(theirs),
        "best_score": store.people.best_score(person.id),
        "attributes": store.people.attributes(person.id),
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


def _attributes_text(attributes: dict[str, str]) -> str | None:
    return ", ".join(f"{key}={value}" for key, value in attributes.items()) or None


def _preference_facts(chosen: "Preferences") -> list[tuple[str, object]]:
    return [
        ("Mode", chosen.mode.key or "standing"),
        ("Difficulty", chosen.difficulty and f"{chosen.difficulty:.1f}"),
        ("Language", chosen.language),
        ("On scoreboards", "yes" if chosen.on_scoreboard else "no"),
        ("Named to programs", "yes" if chosen.named_to_programs else "no"),
    ]
