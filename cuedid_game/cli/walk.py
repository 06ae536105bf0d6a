"""`cuedid walk`: recognising people as they walk by."""

import json
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from cuedid_game.cli.common import (
    DataOption,
    GuardianOption,
    HeadlessOption,
    JsonOption,
    YesOption,
    check_guardian,
    emit,
    option,
    tell,
)
from cuedid_game.cli.launch import FullscreenOption, Launch, OperatorOption, ProtocolOption
from cuedid_game.cli.records import counted
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import as_percent

if TYPE_CHECKING:
    from cuedid_game.app.walk.labelling import Labelled
    from cuedid_game.app.walk.watching import Sighting
    from cuedid_game.sources.source import Source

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
def identify(
    files: Files = None,
    source: WalkersOption = None,
    data: DataOption = None,
    protocol: ProtocolOption = None,
    method: Annotated[Literal["cuedid", "mog", "sht"], typer.Option(help="mog and sht are the paper's.")] = "cuedid",
    seconds: Annotated[float | None, option("--seconds", "N", "Stop after this long.", min=0)] = None,
    labels: Annotated[bool, option("--labels", "", "Read labels for runs from standard input, as JSON lines.")] = False,
    headless: HeadlessOption = False,
    fullscreen: FullscreenOption = False,
    operator: OperatorOption = False,
    json_lines: Annotated[bool, option("--json-lines", "", "Print each verdict at once, as a line of JSON.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Name the enrolled people who walk by. Nothing is stored unless a run is labelled."""
    from cuedid_game.app.walk.watching import Sighting, Watch

    if as_json and json_lines:
        raise CuedIdError("--json prints one value at the end and --json-lines one a run. Give only one of them.")
    headless = headless or bool(files)
    gathered: dict[str, list[dict[str, Any]]] = {"runs": [], "labels": []}

    def report(event: "Sighting | Labelled") -> None:
        key, text = ("runs", _sighted(event)) if isinstance(event, Sighting) else ("labels", _labelled(event))
        if as_json:
            gathered[key].append(asdict(event))
        line = json.dumps({"event": key.removesuffix("s")} | asdict(event)) if json_lines else text
        typer.echo(line, err=as_json)

    if method != "cuedid":
        tell(f"{method} cannot tell a stranger: it may give them the name of someone enrolled.")
    opener, spec = _walkers(files, source, rounds=1 if headless else None)
    watch = Watch(opener, spec, report, method, math.inf if seconds is None else seconds, sys.stdin if labels else None)
    with suppress(KeyboardInterrupt):
        Launch(data, protocol, headless, fullscreen=fullscreen, operator=operator).run(watch)
    if as_json:
        emit(gathered, "", as_json)


@walk.command()
def enroll(
    name: Annotated[str, typer.Argument(help="The walker's name, in any script.")],
    files: Files = None,
    consent: Annotated[bool, option("--consent", "", "They agreed beforehand to be recognised in passing.")] = False,
    guardian: GuardianOption = False,
    new: Annotated[bool, option("--new", "", "A new person, even if the name is taken.")] = False,
    body: Annotated[str | None, option("--body", "ID", "Which body of a file is theirs.")] = None,
    source: WalkersOption = None,
    data: DataOption = None,
    protocol: ProtocolOption = None,
    yes: YesOption = False,
    headless: HeadlessOption = False,
    fullscreen: FullscreenOption = False,
    as_json: JsonOption = False,
) -> None:
    """Record someone walking to and fro, or store their walks from files."""
    from cuedid_game.app.walk.enrolment import WALKING_S, Enrolment
    from cuedid_game.storage.people import clean_name

    check_guardian(guardian, consent)
    if source and source.lower().startswith("sim:") and "," in source:
        raise CuedIdError("One person enrols at a time. Give one seed, as in sim:1.")
    enrolment = Enrolment(*_walkers(files, source, rounds=None), clean_name(name), consent, guardian, new, body, yes)
    enrolled = Launch(data, protocol, headless or bool(files), fullscreen=fullscreen).run(enrolment)
    if enrolled is None:
        raise CuedIdError("The window was closed, so nothing was stored.")
    person, seconds = enrolled.person, round(enrolled.seconds, 1)
    text = f"Enrolled {person.name}'s walk{_simulated(enrolled.source)}: {counted(len(enrolled.sessions), 'run')}"
    more = f" About {WALKING_S:.0f} s in all are needed to name them reliably." if seconds < WALKING_S / 2 else ""
    facts = asdict(enrolled) | {"person": person.name, "id": person.id, "seconds": seconds}
    emit(facts, f"{text}, {seconds:.0f} s.{more}", as_json)


@walk.command()
def experiments(
    folder: Annotated[Path, typer.Argument(help="The Kinect gait data, unpacked, or a store with labelled walks.")],
    out: Annotated[Path, option("--out", "DIR", "The folder for the report.")] = Path("walk-experiments"),
    scores: Annotated[Path | None, option("--scores", "FILE", "Another recogniser's answers, to compare.")] = None,
    jobs: Annotated[int, option("--jobs", "N", "Processes. Default: one a core.", show_default=False)] = -1,
    as_json: JsonOption = False,
) -> None:
    """Run the walk-by paper's five experiments, and write a report."""
    from cuedid_game.evaluation.walk.experiments import run_experiments
    from cuedid_game.evaluation.walk.results import check_destination

    out = check_destination(out)
    results = run_experiments(folder, scores=scores, jobs=jobs or -1, progress=True)
    report = results.save(out)
    emit({"report": str(report)} | results.as_json(), f"{results}\n\nReport: {report}", as_json)


def _walkers(
    files: list[Path] | None, source: str | None, rounds: int | None
) -> tuple[Callable[[str], "Source"], str | None]:
    """How to open the walkers' source, and its name."""
    from cuedid_game.app.walk.sources import RecordedWalkers, open_walkers

    if not files:
        return partial(open_walkers, rounds=rounds), source
    if command := next((path for path in files if str(path) in ("enroll", "experiments") and not path.exists()), None):
        raise CuedIdError(f"Options go after the command's name: cuedid walk {command} --OPTION.")
    if source:
        raise CuedIdError("Give either files or --source, not both.")
    return lambda _: RecordedWalkers(list(dict.fromkeys(files))), "files"


def _sighted(run: "Sighting") -> str:
    sure = f"{as_percent(run.probability)} sure"
    answers = {"known": f"{run.person}, {sure}", "stranger": f"a stranger, {sure}", "undecided": "undecided"}
    place = "" if run.file is None else f" of {run.file}"
    return f"Run {run.run}{place}{_simulated(run.source)}: {answers[run.outcome]} after {run.after_s:.1f} s."


def _labelled(label: "Labelled") -> str:
    return f"Not labelled: {label.error}" if label.error else f"Run {label.run} is stored as {label.person}."


def _simulated(source: str) -> str:
    return " (simulated)" if source == "simulated" else ""
