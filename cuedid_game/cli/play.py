"""The game itself, ``cuedid demo`` and ``cuedid enroll``."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game import __version__
from cuedid_game.cli.common import GuardianOption, SourceOption, check_guardian, open_store, option, tell
from cuedid_game.cli.identify import describe
from cuedid_game.cli.launch import GAME_OPTIONS, Launch, launching
from cuedid_game.errors import CuedIdError

if TYPE_CHECKING:
    from cuedid_game.app.admission import Admitted
    from cuedid_game.app.flows.enrol import Enrolled

commands = typer.Typer()

NewOption = Annotated[bool, typer.Option("--new", help="A new person, even if the name is taken.")]
AnnounceOption = Annotated[bool, typer.Option("--announce", help="They agreed to be named to other programs (MQTT).")]


@launching(without=("headless", "date", "note"))
def game(
    launch: Launch,
    context: typer.Context,
    source: SourceOption = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A motion game that recognises who is playing from how they move. With no command, it opens the game."""
    if context.invoked_subcommand:
        # Ignoring --data here would put someone's recordings in the wrong store.
        if source or version or launch != Launch():
            raise CuedIdError(f"Options go after the command's name: cuedid {context.invoked_subcommand} --OPTION.")
    elif version:
        launch.emit({"version": __version__}, __version__)
    else:
        from cuedid_game.app.connecting import Connector
        from cuedid_game.app.flows.demo import watch_demo
        from cuedid_game.app.flows.kiosk import kiosk

        launch.run(partial(kiosk, connector=Connector(demo=watch_demo), spec=source), attended=False)
        launch.emit({"closed": True}, "Goodbye.")


@commands.command()
@launching(without=(*GAME_OPTIONS, "data", "protocol", "operator"))
def demo(
    launch: Launch, data: Annotated[Path | None, option("--data", "DIR", "Not touched by the demo.")] = None
) -> None:
    """Watch simulated players enrol, and be greeted after the sensor is moved. Nothing is kept."""
    from cuedid_game.app.flows.demo import CAST, MOVED, demo_station
    from cuedid_game.ui.window import has_display

    launch = replace(launch, headless=launch.headless or not has_display())
    launch.choose_language()
    tell(
        f"Enrolling {len(CAST)} simulated players. Then the sensor is raised to {MOVED.height_m} m and tilted by "
        f"{abs(MOVED.tilt_deg):.0f} degrees, and they and a stranger play on another day."
    )
    with launch.events() as events, demo_station(launch.headless, events) as station:
        comebacks = [asdict(comeback) for comeback in launch.show(station, quiet=True) or ()]
    lines = [f"{one['player'] or 'Not enrolled':>12} plays. {describe(one)}" for one in comebacks]
    lines.append("These players are simulated, so this says nothing about accuracy on people.")
    moved = {"height_m": MOVED.height_m, "tilt_deg": MOVED.tilt_deg}
    facts = {"simulated": True, "enrolled": list(CAST), "sensor": moved, "identifications": comebacks}
    launch.emit(facts, "\n".join(lines))


@commands.command()
@launching()
def enroll(
    launch: Launch,
    name: Annotated[str, typer.Argument(help="The player's name, in any script.")],
    consent: Annotated[bool, typer.Option("--consent", help="Consent was given beforehand.")] = False,
    guardian: GuardianOption = False,
    new: NewOption = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Set this person's earlier visits aside.")] = False,
    scoreboard: Annotated[bool, typer.Option("--scoreboard", help="They agreed to be named on scoreboards.")] = False,
    announce: AnnounceOption = False,
    source: SourceOption = None,
) -> None:
    """Play one game of every cue, so that the game knows this person.

    A game that contradicts a name that is taken is held for `cuedid sessions approve`, and the command exits 1.
    """
    from cuedid_game.app.connecting import Connector
    from cuedid_game.app.flows.enrol import Joining
    from cuedid_game.app.flows.visit import enrol_once
    from cuedid_game.storage.people import clean_name

    if new and refresh:
        raise CuedIdError("--new makes another person and --refresh renews one. Give only one of them.")
    joining = Joining.NEW if new else Joining.REFRESH if refresh else None
    spec, name, consent_by = launch.dated(source), clean_name(name), consent_giver(consent, guardian)
    enrolled = launch.run(lambda station: enrol_once(station, Connector(), spec, name, consent_by, joining))
    if enrolled is None:
        raise CuedIdError(
            "The window was closed. Any responses so far are saved, and enrolling again goes on from them."
        )
    if not enrolled.n_responses:
        raise CuedIdError(
            f"{enrolled.person.name} hit no asteroid, so nothing was learnt. `cuedid doctor` checks the set-up."
        )
    launch.add_note(enrolled.session.header.id)
    sharing = {"on_scoreboard": scoreboard, "named_to_programs": announce}
    report_admission(launch, enrolled.admitted, _facts(enrolled), _summary(enrolled), sharing)


def consent_giver(consent: bool, guardian: bool) -> str | None:
    check_guardian(guardian, consent)
    return "guardian" if guardian else "self" if consent else None


def report_admission(
    launch: Launch, admitted: "Admitted", facts: dict[str, Any], summary: str, sharing: dict[str, bool]
) -> None:
    """Say how an enrolment went. If any of it has joined, what the person agreed to be ``sharing`` is stored."""
    person, has_joined = admitted.person, len(admitted.held) < len(admitted.sessions)
    if has_joined and (agreed := {key: True for key, given in sharing.items() if given}):
        open_store(launch.data).people.set_preferences(person.id, **agreed)
    for warning in admitted.warnings:
        tell(f"Warning: {warning}")
    looks_like = admitted.lookalike and admitted.lookalike.name
    facts |= {"person": person.name, "id": person.id, "looks_like": looks_like, "held": bool(admitted.held)}
    if has_joined:
        launch.emit(facts, summary)
        return
    launch.emit(facts | {"error": admitted.warnings[0]}, f"Nothing was added to {person.name}: the visit is held.")
    raise typer.Exit(1)


def _summary(enrolled: "Enrolled") -> str:
    header = enrolled.session.header
    label = " (simulated)" if header.source == "simulated" else ""
    lines = [f"Enrolled {enrolled.person.name}{label}: {enrolled.n_responses} responses to {len(header.plan)} cues."]
    if header.condition:
        lines.append(f"The condition was {header.condition}.")
    if enrolled.resumed:
        lines.append("This went on from where their last enrolment stopped.")
    if not enrolled.complete:
        lines.append("The game stopped early. Enrol again to go on from there.")
    elif left_out := enrolled.session.remaining():
        lines.append(f"Out of reach or of the sensor's view: {', '.join(dict.fromkeys(left_out))}.")
    elif header.source == "pointer":
        lines.append("With a mouse, the game can only guess who is playing.")
    elif enrolled.needs_more:
        lines.append("One more game would help to recognise them.")
    return " ".join(lines)


def _facts(enrolled: "Enrolled") -> dict[str, Any]:
    header = enrolled.session.header
    return {
        "session": header.id,
        "cues": enrolled.session.cues_shown(),
        "responses": enrolled.n_responses,
        "added_to": not (enrolled.admission.is_newcomer or enrolled.admitted.held),
        "resumed": enrolled.resumed,
        "complete": enrolled.complete,
        "needs_more": enrolled.needs_more,
        "source": header.source,
        "condition": header.condition,
    }
