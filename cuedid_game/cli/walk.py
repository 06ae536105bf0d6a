"""`cuedid walk`: recognising people as they walk by."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from cuedid_game.cli.common import GuardianOption, YesOption, counted, option, tell
from cuedid_game.cli.evaluate import walk_experiments
from cuedid_game.cli.importing import reads_tables
from cuedid_game.cli.launch import GAME_OPTIONS, Launch, launching
from cuedid_game.cli.play import AnnounceOption, NewOption, consent_giver, report_admission
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import as_percent
from cuedid_game.storage.tables.options import ReadOptions

if TYPE_CHECKING:
    from cuedid_game.app.flows.walk import Labelled, Sighting
    from cuedid_game.app.loop import Script
    from cuedid_game.app.station import Station

Files = Annotated[list[Path] | None, typer.Argument(help="Skeleton recordings, in place of a source.")]
WalkersOption = Annotated[
    str | None, option("--source", "SOURCE", "kinect, webcam, webcam:VIDEO, sim:SEED,SEED... or file:SKELETONS.")
]


class IdentifyByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_explicit = args and args[0] in (*self.commands, "--help")
        return super().parse_args(ctx, args if is_explicit else ["identify", *args])


commands = typer.Typer()
walk = typer.Typer(cls=IdentifyByDefault, help="Recognise people as they walk by. With no command, it identifies.")
commands.add_typer(walk, name="walk")


@walk.command()
@reads_tables
@launching(without=GAME_OPTIONS)
def identify(
    launch: Launch,
    reading: ReadOptions,
    files: Files = None,
    source: WalkersOption = None,
    method: Annotated[Literal["cuedid", "mog", "sht"], typer.Option(help="mog and sht are the paper's.")] = "cuedid",
    seconds: Annotated[float | None, option("--seconds", "N", "Stop after this long.", min=0)] = None,
    labels: Annotated[bool, option("--labels", "", "Read labels for runs from standard input, as JSON lines.")] = False,
) -> None:
    """Name the enrolled people who walk by. Nothing is stored unless a run is labelled."""
    from cuedid_game.app.flows.walk import Sighting, watch

    gathered: dict[str, list[dict[str, Any]]] = {"runs": [], "labels": []}

    def report(event: "Sighting | Labelled") -> None:
        key, text = ("runs", _sighted(event)) if isinstance(event, Sighting) else ("labels", _labelled(event))
        if launch.as_json:
            gathered[key].append(asdict(event))
        if not launch.json_lines:
            typer.echo(text, err=launch.as_json)

    if method != "cuedid":
        tell(f"{method} cannot tell a stranger: it may give them the name of someone enrolled.")
    seconds = math.inf if seconds is None else seconds
    flow = partial(watch, report=report, method=method, seconds=seconds, labels=sys.stdin if labels else None)
    with suppress(KeyboardInterrupt):
        _run(launch, flow, files, source, reading, rounds=1 if launch.headless else None)
    if launch.as_json:
        launch.emit(gathered, "")


@walk.command()
@reads_tables
@launching(without=(*GAME_OPTIONS, "operator"))
def enroll(
    launch: Launch,
    reading: ReadOptions,
    name: Annotated[str, typer.Argument(help="The walker's name, in any script.")],
    files: Files = None,
    consent: Annotated[bool, option("--consent", "", "They agreed beforehand to be recognised in passing.")] = False,
    guardian: GuardianOption = False,
    new: NewOption = False,
    announce: AnnounceOption = False,
    body: Annotated[str | None, option("--body", "ID", "Which body of a file is theirs.")] = None,
    source: WalkersOption = None,
    yes: YesOption = False,
) -> None:
    """Record someone walking to and fro, or store their walks from files. Walks are enrolled apart from games."""
    from cuedid_game.app.flows.enrol import Joining
    from cuedid_game.app.flows.walk_enrol import WALKING_S, enrol_walk
    from cuedid_game.sources.registry import Spec
    from cuedid_game.storage.people import clean_name

    consent_by, joining = consent_giver(consent, guardian), Joining.NEW if new else Joining.ADD
    if source and (spec := Spec.parse(source)).adapter.kind == "simulated" and "," in spec.detail:
        raise CuedIdError("One person enrols at a time. Give one seed, as in sim:1.")
    flow = partial(enrol_walk, name=clean_name(name), consent_by=consent_by, joining=joining, body=body, unasked=yes)
    enrolled = _run(launch, flow, files, source, reading, rounds=None)
    if enrolled is None:
        cause = "it was stopped" if consent else "there was no consent. If it was given beforehand, add --consent"
        raise CuedIdError(f"Nothing was stored, as {cause}.")
    admitted, seconds = enrolled.admitted, round(enrolled.seconds, 1)
    runs = counted(len(admitted.sessions), "run")
    summary = f"Enrolled {admitted.person.name}'s walk{_simulated(enrolled.source)}: {runs}, {seconds:.0f} s."
    if seconds < WALKING_S / 2:
        summary += f" About {WALKING_S:.0f} s in all are needed to name them reliably."
    facts = {"added_to": enrolled.added_to, "sessions": admitted.sessions, "seconds": seconds}
    report_admission(launch, admitted, facts | {"source": enrolled.source}, summary, {"named_to_programs": announce})


walk.command("experiments")(walk_experiments)


def _run(
    launch: Launch,
    flow: Callable[["Station"], "Script"],
    files: list[Path] | None,
    source: str | None,
    reading: ReadOptions,
    rounds: int | None,
) -> Any:
    """Run a flow on the walkers of a source, or with no window on those of some files."""
    from cuedid_game.app.connecting import Connector, open_source, open_walks

    if command := next((path for path in files or () if str(path) in ("enroll", "experiments")), None):
        raise CuedIdError(f"Options go after the command's name: cuedid walk {command} --OPTION.")
    if files and source:
        raise CuedIdError("Give either files or --source, not both.")

    connector = Connector(partial(open_source, walkers=True, rounds=rounds, reading=reading), walkers=True)

    def connected(station: "Station") -> "Script[Any]":
        if files:
            station.loop.use(open_walks(list(dict.fromkeys(files)), reading))
        else:
            yield from connector.connect(station, source)
        return (yield from flow(station))

    return replace(launch, headless=launch.headless or bool(files)).run(connected)


def _sighted(run: "Sighting") -> str:
    sure = f"{as_percent(run.probability)} sure"
    answers = {"known": f"{run.person}, {sure}", "stranger": f"a stranger, {sure}", "undecided": "undecided"}
    place = "" if run.file is None else f" of {run.file}"
    return f"Run {run.run}{place}{_simulated(run.source)}: {answers[run.outcome]} after {run.after_s:.1f} s."


def _labelled(label: "Labelled") -> str:
    if label.error:
        return f"Not labelled: {label.error}"
    return " ".join(filter(None, (f"Run {label.run} is stored as {label.person}.", label.warning)))


def _simulated(source: str) -> str:
    return " (simulated)" if source == "simulated" else ""
