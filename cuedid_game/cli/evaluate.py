"""`cuedid evaluate`, `reproduce` and `walk experiments`: the commands that measure recognition and write a report."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuedid_game.cli.common import DataOption, JsonOption, emit, open_store, option, tell
from cuedid_game.cli.importing import reads_tables
from cuedid_game.errors import CuedIdError
from cuedid_game.storage.tables.options import ReadOptions

if TYPE_CHECKING:
    from cuedid_game.evaluation.report import Report

DATA_HELP = "A table, an export, a store or a public data set. Default: your store."
METHOD_HELP = "cuedid, paper, or your own as FILE.py:NAME or MODULE:NAME. Repeat it to compare several."
SPLIT_HELP = "visits, days, sessions, seated, recordings, one-visit, random, cameras; or columns, as setup,repetition."
CHANGE_HELP = "Change the probes: tilt:DEGREES, rate:HZ, smoothing:SECONDS or legs-hidden."
ONLY_HELP = (
    "Run some experiments alone, separated by commas: scenarios, baselines, variants, cross-view, scatter, toy, "
    "limbs, sets, interactive, open-set."
)
SELECTION = "COLUMN=VALUES"

Several = list[str] | None
JobsOption = Annotated[int | None, option("--jobs", "N", "Processes. Default: one a core.", min=1)]
SeedOption = Annotated[int, option("--seed", "N", "Seeds the splits and the games.", min=0)]
KindOption = Annotated[str | None, option("--source", "KIND", "Which of a store's kinds of source to use.")]

commands = typer.Typer()


def _choice(name: str, metavar: str, text: str, **limits: Any) -> Any:
    return option(name, metavar, text, rich_help_panel="What enrols and what probes", **limits)


def _model(name: str, metavar: str, text: str, **limits: Any) -> Any:
    return option(name, metavar, text, rich_help_panel="What is measured", **limits)


@commands.command()
@reads_tables
def evaluate(
    reading: ReadOptions,
    path: Annotated[Path | None, typer.Argument(metavar="[DATA]", help=DATA_HELP)] = None,
    data: DataOption = None,
    out: Annotated[Path | None, option("--out", "DIR", "For the report. Default: a new folder here.")] = None,
    pseudonyms: Annotated[bool, option("--pseudonyms", "", "Name nobody; a store's are those of its exports.")] = False,
    by: Annotated[Several, option("--by", "COLUMN", "Also break the results down by this column.")] = None,
    split: Annotated[Several, _choice("--split", "NAME", SPLIT_HELP)] = None,
    where: Annotated[Several, _choice("--where", SELECTION, "Use only these, as condition=A,B or days=0..30.")] = None,
    enrol: Annotated[Several, _choice("--enrol", SELECTION, "Enrol only these, as setup=camera1.")] = None,
    probe: Annotated[Several, _choice("--probe", SELECTION, "Probe only these, as date=2026-03-01..")] = None,
    per_cue: Annotated[int | None, _choice("--per-cue", "N", "Responses a person and cue that enrol.", min=1)] = None,
    top_up: Annotated[int, _choice("--top-up", "N", "Probes of each visit that enrol first.", min=0)] = 0,
    change: Annotated[Several, _choice("--change", "CHANGE", CHANGE_HELP)] = None,
    splits: Annotated[int | None, _choice("--splits", "N", "How many splits. Default: 6.", min=1)] = None,
    games: Annotated[int | None, _choice("--games", "N", "Games a person and split. Default: 3.", min=1)] = None,
    source: KindOption = None,
    method: Annotated[Several, _model("--method", "NAME", METHOD_HELP)] = None,
    evidence: Annotated[Several, _model("--evidence", "KIND", "motion, body or both. Default: each.")] = None,
    protocol: Annotated[Path | None, _model("--protocol", "FILE", "Default: the store's.")] = None,
    max_cues: Annotated[int | None, _model("--max-cues", "N", "Default: the protocol's, or 7.", min=1)] = None,
    rate: Annotated[float | None, _model("--false-accept-rate", "RATE", "Default: the protocol's, or 0.01.")] = None,
    walks: Annotated[bool, _model("--walks", "", "The clips are walks, whatever their cue.")] = False,
    action_unknown: Annotated[bool, _model("--action-unknown", "", "Hide each response's cue (Smart home).")] = False,
    metric: Annotated[str | None, _model("--metric", "NAME", "Paper's method: pca-lda or l2.")] = None,
    timing: Annotated[str | None, _model("--timing", "NAME", "Paper's method: spline or dtw-pyramid.")] = None,
    poses: Annotated[int | None, _model("--poses", "N", "Paper's method: poses a response, such as 15 or 60.")] = None,
    response_types: Annotated[str | None, _model("--response-types", "NAME", "Paper's method: cue or limb.")] = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure recognition on your store, a table or a data set, and write a report."""
    from cuedid_game.evaluation.study.evaluate import Evaluation
    from cuedid_game.evaluation.study.evaluate import evaluate as run

    out = out or _unused_folder()
    if path and not (walks or method or split or enrol or probe or where or change) and _holds_gait_data(path):
        tell("These are walks. Running `cuedid walk experiments`, with --out and --jobs alone. --walks gives verdicts.")
        walk_experiments(path, out, jobs=jobs, as_json=as_json)
        return
    Evaluation.check_destination(out)
    variant = {"metric": metric, "timing": timing, "n_poses": poses, "response_types": response_types}
    evaluation = run(
        path or open_store(data),
        source=source,
        protocol=protocol,
        reading=reading,
        pseudonyms=pseudonyms,
        method=_methods(method or [], {name: value for name, value in variant.items() if value is not None}),
        evidence=evidence or None,
        false_accept_rate=rate,
        max_cues=max_cues,
        action_known=not action_unknown,
        walks=walks or None,
        split=",".join(split or ["auto"]),
        per_cue=per_cue,
        where=_selection(where),
        enrol=_selection(enrol),
        probe=_selection(probe),
        change=change or (),
        top_up=top_up,
        by=by or (),
        n_splits=splits,
        n_games=games,
        seed=seed,
        jobs=jobs or -1,
        progress=True,
    )
    publish(evaluation, out, as_json)


def publish(report: "Report", out: Path, as_json: bool) -> None:
    page = report.save(out)
    emit({"report": str(page)} | report.as_json(), f"{report}\n\nReport: {page}", as_json)


def _holds_gait_data(path: Path) -> bool:
    from cuedid_game.evaluation.datasets.folders import find_datasets
    from cuedid_game.evaluation.datasets.public import GAIT

    return path.is_dir() and list(find_datasets(path)) == [GAIT]


def _selection(texts: Several) -> dict[str, str]:
    selection: dict[str, str] = {}
    for text in texts or ():
        column, _, values = text.partition("=")
        if not values:
            raise CuedIdError(f"{text!r} is no {SELECTION}. Write it as condition=A,B or as repetition=1..3.")
        selection[column] = f"{selection[column]},{values}" if column in selection else values
    return selection


def _methods(names: list[str], variant: dict[str, Any]) -> Any:
    from cuedid_game.recognition.paper.model import PaperModel

    if not variant:
        return names or None
    if "paper" not in names:
        raise CuedIdError(
            "--metric, --timing, --poses and --response-types vary the paper's method. Add --method paper."
        )
    return {name: PaperModel(**variant) if name == "paper" else name for name in names}


def _unused_folder() -> Path:
    folders = (Path("evaluation" if number == 1 else f"evaluation-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


@commands.command()
def reproduce(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="Holds the public data sets, unpacked.")
    ] = None,
    data: DataOption = None,
    out: Annotated[Path, option("--out", "DIR", "The folder for the report and its plots.")] = Path("reproduction"),
    only: Annotated[list[str] | None, option("--only", "NAMES", ONLY_HELP)] = None,
    splits: Annotated[int, option("--splits", "N", "How many random splits.", min=1)] = 10,
    source: KindOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the paper's figures beside its method's and ours, and draw its plots."""
    from cuedid_game.evaluation.reproduce.reproduction import Reproduction
    from cuedid_game.evaluation.reproduce.reproduction import reproduce as run

    Reproduction.check_destination(out)
    reproduction = run(
        folder,
        open_store(data),
        only=[name.strip() for names in only or () for name in names.split(",")],
        source=source,
        n_splits=splits,
        seed=seed,
        jobs=jobs or -1,
        progress=True,
    )
    publish(reproduction, out, as_json)


def walk_experiments(
    folder: Annotated[Path, typer.Argument(help="The Kinect gait data, unpacked, or a store with labelled walks.")],
    out: Annotated[Path, option("--out", "DIR", "The folder for the report.")] = Path("walk-experiments"),
    scores: Annotated[Path | None, option("--scores", "FILE", "Another recogniser's answers, to compare.")] = None,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the walk-by paper's five experiments, and write a report."""
    from cuedid_game.evaluation.walk.experiments import WalkResults, run_experiments

    WalkResults.check_destination(out)
    publish(run_experiments(folder, scores=scores, jobs=jobs or -1, progress=True), out, as_json)
