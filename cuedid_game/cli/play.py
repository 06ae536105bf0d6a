"""The game, the demo, ``enroll`` and ``identify``."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game import __version__
from cuedid_game.cli.common import (
    DataOption,
    GuardianOption,
    HeadlessOption,
    JsonOption,
    SourceOption,
    check_guardian,
    emit,
    tell,
)
from cuedid_game.cli.launch import (
    ArmsOption,
    FullscreenOption,
    Launch,
    MuteOption,
    OperatorOption,
    PostureOption,
    ProtocolOption,
    SlowOption,
    connector,
)
from cuedid_game.cli.verdicts import describe, session_facts, verdict_facts
from cuedid_game.errors import CuedIdError

if TYPE_CHECKING:
    from cuedid_game.app.enrolment import Enrolled

commands = typer.Typer()


def game(
    context: typer.Context,
    source: SourceOption = None,
    data: DataOption = None,
    protocol: ProtocolOption = None,
    posture: PostureOption = "standing",
    arms: ArmsOption = "both",
    slow: SlowOption = False,
    fullscreen: FullscreenOption = False,
    operator: OperatorOption = False,
    mute: MuteOption = False,
    as_json: JsonOption = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A motion game that recognises who is playing from how they move. With no command, it opens the game."""
    if context.invoked_subcommand:
        # Ignoring --data here would put someone's recordings in the wrong store.
        if any(context.params[option.name] != option.default for option in context.command.params if option.name):
            raise CuedIdError(f"Options go after the command's name: cuedid {context.invoked_subcommand} --OPTION.")
    elif version:
        emit({"version": __version__}, __version__, as_json)
    else:
        from cuedid_game.app.kiosk import kiosk

        launch = Launch(data, protocol, False, posture, arms, slow, fullscreen, operator, mute)
        launch.run(partial(kiosk, connector=connector(with_demo=True), spec=source))
        emit({"closed": True}, "Goodbye.", as_json)


@commands.command()
def demo(
    headless: HeadlessOption = False,
    fullscreen: FullscreenOption = False,
    mute: MuteOption = False,
    data: Annotated[Path | None, typer.Option("--data", metavar="DIR", help="Not touched by the demo.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Watch simulated players enrol and be identified, in a throw-away store."""
    from tempfile import TemporaryDirectory

    from cuedid_game.app import demo
    from cuedid_game.ui.window import has_display

    tell(f"Enrolling {len(demo.CAST)} simulated players, then identifying them and a stranger on another day.")
    with TemporaryDirectory() as unused:
        launch = Launch(Path(unused), headless=headless or not has_display(), fullscreen=fullscreen, mute=mute)
        visits = [asdict(visit) for visit in launch.run(demo.demo, quiet=True) or ()]
    lines = [f"{visit['player'] or 'Not enrolled':>12} plays. {describe(visit)}" for visit in visits]
    lines.append("These players are simulated, so this says nothing about accuracy on people.")
    emit({"simulated": True, "enrolled": list(demo.CAST), "identifications": visits}, "\n".join(lines), as_json)


@commands.command()
def enroll(
    name: Annotated[str, typer.Argument(help="The player's name, in any script.")],
    consent: Annotated[bool, typer.Option("--consent", help="Consent was given beforehand.")] = False,
    guardian: GuardianOption = False,
    new: Annotated[bool, typer.Option("--new", help="A new person, even if the name is taken.")] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Set this person's earlier visits aside.")] = False,
    source: SourceOption = None,
    data: DataOption = None,
    protocol: ProtocolOption = None,
    posture: PostureOption = "standing",
    arms: ArmsOption = "both",
    slow: SlowOption = False,
    headless: HeadlessOption = False,
    fullscreen: FullscreenOption = False,
    operator: OperatorOption = False,
    mute: MuteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Play one game of every cue, so that the game knows this person."""
    from cuedid_game.app.enrolment import Joining
    from cuedid_game.app.errands import enrol_once
    from cuedid_game.storage.people import clean_name

    if new and refresh:
        raise CuedIdError("--new makes another person and --refresh renews one. Give only one of them.")
    check_guardian(guardian, consent)
    joining = Joining.NEW if new else Joining.REFRESH if refresh else None
    script = partial(enrol_once, connector(), source, clean_name(name), consent, guardian, joining)
    enrolled = Launch(data, protocol, headless, posture, arms, slow, fullscreen, operator, mute).run(script)
    if enrolled is None:
        raise CuedIdError(
            "The window was closed. Any responses so far are saved, and enrolling again goes on from them."
        )
    _report_enrolment(enrolled, as_json)


@commands.command()
def identify(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Recordings of one person, to identify in place of a live player.")
    ] = None,
    truth: Annotated[str | None, typer.Option(metavar="NAME", help="Who really plays, or '(stranger)'.")] = None,
    consent: Annotated[bool, typer.Option("--consent", help="The player has agreed to the study's protocol.")] = False,
    source: SourceOption = None,
    data: DataOption = None,
    protocol: ProtocolOption = None,
    posture: PostureOption = "standing",
    arms: ArmsOption = "both",
    slow: SlowOption = False,
    headless: HeadlessOption = False,
    fullscreen: FullscreenOption = False,
    operator: OperatorOption = False,
    mute: MuteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Play until the game knows who this is, knows that it is a stranger, or runs out of cues."""
    from cuedid_game.app.errands import identify_once

    if source and source.startswith("file:"):  # a recording cannot respond to cues, so it is scored as it is
        files = [*(files or ()), Path(source.removeprefix("file:")).expanduser()]
    if files and truth:
        raise CuedIdError("Files are scored and not stored, so --truth has no use. `cuedid import` stores them.")
    if files:
        facts = _identify_files(files, data, protocol)
    else:
        launch = Launch(data, protocol, headless, posture, arms, slow, fullscreen, operator, mute)
        result = launch.run(partial(identify_once, connector(), source, consent, truth))
        if result is None:
            raise CuedIdError("The window was closed before there was a verdict.")
        identified, names = result
        facts = session_facts(identified.play.session(), names, stored=identified.play.kept)
    stored = f" Watch it again with: cuedid replay {facts['session'][:8]}" if facts["session"] else " Nothing was kept."
    emit(facts, describe(facts) + stored, as_json)


def _identify_files(files: list[Path], data: Path | None, protocol: Path | None) -> dict[str, Any]:
    from cuedid_game.app.recordings import open_file
    from cuedid_game.app.rescoring import judge, todays_model
    from cuedid_game.paths import data_folder

    sessions = []
    for path in files:
        opened = open_file(path)
        sessions.append(opened.session)
        for note in opened.notes:
            tell(f"{path}: {note}")
    model, names = todays_model(sessions, data_folder(data), protocol)
    verdict, _ = judge(model, sessions)
    cues = [cue for session in sessions for cue in session.cues_shown()]
    return {"session": None, **verdict_facts(verdict, names), "cues": cues, "source": sessions[0].header.source}


def _report_enrolment(enrolled: "Enrolled", as_json: bool) -> None:
    person, header = enrolled.person, enrolled.session.header
    if not enrolled.n_responses:
        raise CuedIdError(f"{person.name} hit no asteroid, so nothing was learnt. `cuedid doctor` checks the set-up.")
    label = " (simulated)" if header.source == "simulated" else ""
    lines = [f"Enrolled {person.name}{label}: {enrolled.n_responses} responses to {len(header.plan)} cues."]
    if enrolled.resumed:
        lines.append("This went on from where their last enrolment stopped.")
    if not enrolled.complete:
        lines.append("The game stopped early. Enrol again to go on from there.")
    elif left_out := enrolled.session.remaining():
        lines.append(f"Out of reach or of the sensor's view: {', '.join(dict.fromkeys(left_out))}.")
    elif enrolled.needs_more:
        lines.append("One more game would help to recognise them.")
    if enrolled.lookalike:
        tell(
            f"Warning: {person.name} moves like {enrolled.lookalike.name}. If they are one person, "
            f"use: cuedid sessions relabel {header.id[:8]} {enrolled.lookalike.id[:8]}"
        )
    facts = {
        "session": header.id,
        "person": person.name,
        "id": person.id,
        "cues": enrolled.session.cues_shown(),
        "responses": enrolled.n_responses,
        "added_to": enrolled.added_to,
        "resumed": enrolled.resumed,
        "complete": enrolled.complete,
        "needs_more": enrolled.needs_more,
        "looks_like": enrolled.lookalike and enrolled.lookalike.name,
        "source": header.source,
    }
    emit(facts, " ".join(lines), as_json)
