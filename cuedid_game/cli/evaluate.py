"""`cuedid evaluate`: how well people are recognised in a public data set or in the user's store."""

from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from cuedid_game.cli.common import DataOption, JsonOption, emit, option, tell
from cuedid_game.errors import CuedIdError

commands = typer.Typer()


@commands.command()
def evaluate(
    folder: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="A public data set, unpacked. Default: your store.")
    ] = None,
    data: DataOption = None,
    out: Annotated[Path | None, option("--out", "DIR", "For the report. Default: a new folder here.")] = None,
    method: Annotated[str, option("--method", "NAME", "cuedid or paper.")] = "cuedid",
    evidence: Annotated[str | None, option("--evidence", "KIND", "motion, body or both. Default: each.")] = None,
    split: Annotated[
        str,
        option("--split", "NAME", "auto, days, sessions, seated, recordings, one-visit, random or cameras."),
    ] = "auto",
    per_cue: Annotated[int | None, option("--per-cue", "N", "Responses of a person and cue that enrol.", min=1)] = None,
    splits: Annotated[int | None, option("--splits", "N", "How many splits. Default: 6.", min=1)] = None,
    games: Annotated[int | None, option("--games", "N", "Games a person and split. Default: 3.", min=1)] = None,
    max_cues: Annotated[int | None, option("--max-cues", "N", "A game's limit. Default: 7.", min=1)] = None,
    false_accept_rate: Annotated[float | None, option("--false-accept-rate", "RATE", "Default: 0.01.")] = None,
    action_unknown: Annotated[bool, option("--action-unknown", "", "Hide each response's cue (Smart home).")] = False,
    metric: Annotated[str | None, option("--metric", "NAME", "Paper's method: pca-lda or l2.")] = None,
    timing: Annotated[str | None, option("--timing", "NAME", "Paper's method: spline or dtw-pyramid.")] = None,
    poses: Annotated[int | None, option("--poses", "N", "Paper's method: poses a response, such as 15 or 60.")] = None,
    response_types: Annotated[str | None, option("--response-types", "NAME", "Paper's method: cue or limb.")] = None,
    source: Annotated[str | None, option("--source", "KIND", "Which of a store's kinds of source to use.")] = None,
    seed: Annotated[int, option("--seed", "N", "Seeds the splits and the games.", min=0)] = 0,
    jobs: Annotated[int | None, option("--jobs", "N", "Processes. Default: one a core.", min=1)] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure recognition on a data set or your store, and write a report."""
    from cuedid_game.evaluation.study.evaluate import evaluate as run
    from cuedid_game.evaluation.study.files import check_destination
    from cuedid_game.paths import data_folder
    from cuedid_game.storage.store import Store

    out = out or _unused_folder()
    if folder and _holds_walks(folder):
        from cuedid_game.cli.walk import experiments

        tell("These are walks, which have no cues. Running `cuedid walk experiments`, with --out and --jobs alone.")
        experiments(folder, out, jobs=jobs or -1, as_json=as_json)
        return
    out = check_destination(out)  # before the long run, not after it
    variant = _given(metric=metric, timing=timing, n_poses=poses, response_types=response_types)
    evaluation = run(
        folder or Store(data_folder(data)),
        method=_paper_variant(method, variant) if variant else method,
        action_known=not action_unknown,
        split=split,
        seed=seed,
        progress=True,
        **_given(evidence=evidence, per_cue=per_cue, n_splits=splits, n_games=games, max_cues=max_cues),
        **_given(false_accept_rate=false_accept_rate, source=source, jobs=jobs),
    )
    report = evaluation.save(out).absolute()
    emit({"report": str(report)} | evaluation.as_json(), f"{evaluation}\n\nReport: {report}", as_json)


def _holds_walks(folder: Path) -> bool:
    from cuedid_game.evaluation.datasets import folders, gait

    return list(folders.find_datasets(folder)) == [gait.NAME]


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _paper_variant(method: str, variant: dict[str, Any]) -> Any:
    from cuedid_game.recognition.paper.model import PaperModel

    if method != "paper":
        raise CuedIdError(
            "--metric, --timing, --poses and --response-types vary the paper's method. Add --method paper."
        )
    return PaperModel(**variant)


def _unused_folder() -> Path:
    folders = (Path("evaluation" if number == 1 else f"evaluation-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())
