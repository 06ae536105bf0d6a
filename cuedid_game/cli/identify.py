"""``cuedid identify``, ``verify`` and ``replay``: the commands that end in a verdict."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game.cli.common import SourceOption, counted, open_store, option, tell
from cuedid_game.cli.importing import reads_tables
from cuedid_game.cli.launch import Launch, launching
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import as_percent
from cuedid_game.storage.tables.options import ReadOptions

if TYPE_CHECKING:
    from cuedid_game.app.models import Models
    from cuedid_game.game.protocol import IdentificationSettings
    from cuedid_game.game.records import Session
    from cuedid_game.recognition.verdict import Verdict
    from cuedid_game.storage.store import Store

commands = typer.Typer()

RESCORED = "scored again with today's gallery"
CLOSED_SET = "This method cannot tell a stranger: it names whoever enrolled is nearest."

RecordingsArgument = Annotated[
    list[Path] | None, typer.Argument(help="Recordings of one person, in place of a live player.")
]
StudyConsentOption = Annotated[bool, typer.Option("--consent", help="The player has agreed to the study's protocol.")]


@commands.command()
@reads_tables
@launching()
def identify(
    launch: Launch,
    reading: ReadOptions,
    files: RecordingsArgument = None,
    truth: Annotated[str | None, option("--truth", "NAME", "Who really plays, or '(stranger)'.")] = None,
    consent: StudyConsentOption = False,
    source: SourceOption = None,
) -> None:
    """Play until the game knows who this is, knows that it is a stranger, or runs out of cues."""
    files = _recordings(files, source)
    if files and truth:
        raise CuedIdError("Files are scored and not stored, so --truth has no use. `cuedid import` stores them.")
    facts = _judge_files(launch, files, reading) if files else _play(launch, source, consent, truth)
    launch.add_note(facts["session"])
    launch.emit(facts, f"{describe(facts)} {_whereabouts(facts)}")
    if "error" in facts:
        raise typer.Exit(1)


@commands.command()
@reads_tables
@launching(without=("method", "condition"))
def verify(
    launch: Launch,
    reading: ReadOptions,
    name: Annotated[str, typer.Argument(help="Who the player says they are: a name or an id.")],
    files: RecordingsArgument = None,
    consent: StudyConsentOption = False,
    source: SourceOption = None,
) -> None:
    """Play until one claim is settled. Exits 0 if it is that person, and 1 otherwise."""
    person = open_store(launch.data).people.get(name)
    files = _recordings(files, source)
    facts = (
        _judge_files(launch, files, reading, person.id) if files else _play(launch, source, consent, claim=person.id)
    )
    facts |= {"claim": person.name, "verified": facts["outcome"] == "known"}
    launch.add_note(facts["session"])
    launch.emit(facts, f"{describe(facts)} {_whereabouts(facts)}")
    if not facts["verified"]:
        raise typer.Exit(1)


@commands.command()
@reads_tables
@launching(without=("condition", "date", "note", "posture", "arms", "slow", "operator", "json_lines", "mqtt"))
def replay(
    launch: Launch,
    reading: ReadOptions,
    session: Annotated[str, typer.Argument(help="A session's id or number, a session file or a skeleton table.")],
    rescore: Annotated[bool, typer.Option("--rescore", help="Score it again with today's gallery.")] = False,
    speed: Annotated[float, typer.Option(min=0.1, max=8, help="How fast it starts playing.")] = 1.0,
) -> None:
    """Watch a recorded session, with its cues, posteriors and verdict. It needs no sensor and no gallery."""
    from cuedid_game.app.flows.replay import Replay, same_hits
    from cuedid_game.app.recordings import find_session, rescored, todays_model
    from cuedid_game.paths import data_folder
    from cuedid_game.texts import _

    if launch.method and not rescore:
        raise CuedIdError("A replay shows what was recorded. Add --rescore to score it with that method.")
    found = find_session(session, data_folder(launch.data), reading)
    shown, names, settings = found.session, found.names, found.session.header.protocol.identification
    for note in found.notes:
        tell(f"{session}: {note}")
    if rescore:
        store, models = _open_models(launch)
        shown, names, settings = rescored(shown, todays_model(models, [shown])), store.people.names(), models.settings
    launch.choose_language()
    show = Replay(shown, names, _("scored again with today's gallery") if rescore else "")
    show.speed = speed
    if not launch.headless:
        from cuedid_game.ui.window import run

        run(show, fullscreen=launch.fullscreen, muted=launch.mute)
        if not launch.as_json:
            return

    agrees = same_hits(show.trials(), shown.trials)
    if not agrees:
        tell(f"Warning: the rules reach other hits than were recorded, by version {shown.header.version}.")
    facts = _session_facts(shown, names, settings, stored=found.has_id)
    facts |= {"frames": len(shown.track), "same_hits": agrees, "rescored": rescore}
    text = describe(facts) if shown.header.cue_set or shown.verdict else f"A recording of {show.duration_s:.0f} s."
    launch.emit(facts, f"{text} This was {RESCORED}." if rescore else text)


def describe(facts: Mapping[str, Any]) -> str:
    """A verdict in words."""
    if facts["outcome"] is None:
        return f"{facts['hits']} of {counted(len(facts['cues']), 'cue')} hit{_label(facts)}."
    after = f"after {counted(facts.get('verdict_after') or len(facts['cues']), 'cue')}{_label(facts)}."
    sure, claim = f"{as_percent(facts['probability'])} sure", facts.get("claim")
    sentences = {
        "known": f"This is {facts['person']}: {sure} {after}",
        "stranger": f"This is {f'not {claim}' if claim else 'a stranger'}: {sure} {after}",
        "undecided": f"Undecided {f'whether this is {claim} ' if claim else ''}{after}",
    }
    answers = (f"{one['file']} is {one['person'] or _unnamed(one, claim)}" for one in facts.get("files", ()))
    more = [f"The files disagree: {', '.join(answers)}."] if facts.get("disagree") else []
    return " ".join([sentences[facts["outcome"]], *more, *filter(None, [facts.get("note")])])


def _unnamed(facts: Mapping[str, Any], claim: str | None) -> str:
    return "undecided" if facts["outcome"] == "undecided" else f"not {claim}" if claim else "a stranger"


def _label(facts: Mapping[str, Any]) -> str:
    words = ["simulated"] * (facts.get("source") == "simulated")
    words += [f"condition {facts['condition']}"] if facts.get("condition") else []
    return f" ({', '.join(words)})" if words else ""


def _whereabouts(facts: Mapping[str, Any]) -> str:
    return f"Watch it again with: cuedid replay {facts['session'][:8]}" if facts["session"] else "Nothing was kept."


def _recordings(files: list[Path] | None, source: str | None) -> list[Path]:
    """The files to judge. A recording cannot respond to cues, so one that is given as the source is among them."""
    from cuedid_game.sources.recorded import FILE
    from cuedid_game.sources.registry import Spec

    spec = Spec.parse(source) if source else None
    paths = [*(files or ()), *([Path(spec.detail)] if spec and spec.adapter is FILE else [])]
    if files and spec and spec.adapter is not FILE:
        raise CuedIdError("Give either files or a live --source, not both.")
    # A file that is named twice would count twice.
    return list({path.expanduser().resolve(): path.expanduser() for path in paths}.values())


def _play(
    launch: Launch, source: str | None, consent: bool, truth: str | None = None, claim: str | None = None
) -> dict[str, Any]:
    from cuedid_game.app.connecting import Connector
    from cuedid_game.app.flows.visit import identify_once

    tell("This game works out who you are from how you move.")
    spec = launch.dated(source)
    identified = launch.run(lambda station: identify_once(station, Connector(), spec, consent, truth, claim))
    if identified is None:
        raise CuedIdError("The window was closed before there was a verdict.")
    live = identified.live
    settings = None if claim else live.header.protocol.identification
    facts = _session_facts(live.session(), identified.names, settings, stored=live.kept)
    if live.fault:
        is_lost = bool(truth) or live.header.protocol.keep_unattributed  # a study needed it
        facts["error" if is_lost else "warning"] = message = f"This game could not be kept. {live.fault}"
        tell(f"{'Error' if is_lost else 'Warning'}: {message}")
    return facts


def _judge_files(launch: Launch, files: list[Path], reading: ReadOptions, claim: str | None = None) -> dict[str, Any]:
    from cuedid_game.app.admission import checking_settings
    from cuedid_game.app.recordings import judge_each, open_file, todays_model

    sessions = []
    for path in files:
        opened = open_file(path, reading)
        sessions.append(opened.session)
        for note in opened.notes:
            tell(f"{path}: {note}")
    store, models = _open_models(launch)
    settings, kind = checking_settings(models) if claim else models.settings, sessions[0].header.source
    model, names = todays_model(models, sessions, settings=settings), store.people.names()
    if claim and claim not in model.classes_:
        raise CuedIdError(f"{names[claim]} has no other game with the source '{kind}' to check against.")
    judgement = judge_each(model, sessions, claim)
    verdict, cues = judgement.verdict, [cue for session in sessions for cue in session.cues_shown()]
    each = [{"file": str(path), **_verdict_facts(one, names)} for path, one in zip(files, judgement.each, strict=True)]
    facts = {"session": None, **_verdict_facts(verdict, names), "cues": cues, "source": kind} | _caution(settings)
    with launch.events(store) as events:
        events.verdict(1, kind, verdict, names.get(verdict.person or ""), cues=cues, session=None)
    return facts | {"files": each, "disagree": judgement.disagree}


def _open_models(launch: Launch) -> tuple["Store", "Models"]:
    from cuedid_game.app.models import Models
    from cuedid_game.app.study import read_study

    store = open_store(launch.data)
    protocol = read_study(launch.protocol, store.folder, launch.method).protocol
    return store, Models(store, protocol.under(launch.condition).identification)


def _verdict_facts(verdict: "Verdict | None", names: Mapping[str, str]) -> dict[str, Any]:
    return {
        "outcome": verdict and verdict.outcome,
        "person": verdict and verdict.person and names.get(verdict.person, verdict.person),
        "probability": verdict and verdict.probability,
    }


def _session_facts(
    session: "Session", names: Mapping[str, str], settings: "IdentificationSettings | None", stored: bool
) -> dict[str, Any]:
    return {
        "session": session.header.id if stored else None,
        **_verdict_facts(session.verdict, names),
        "cues": session.cues_shown(),
        "verdict_after": session.verdict_after,
        "hits": sum(trial.usable for trial in session.trials),
        "source": session.header.source,
        "condition": session.header.condition,
        **(_caution(settings) if settings and session.verdict and not session.header.claim else {}),
    }


def _caution(settings: "IdentificationSettings") -> dict[str, Any]:
    from cuedid_game.app.recordings import tells_strangers

    return {} if tells_strangers(settings) else {"closed_set": True, "note": CLOSED_SET}
