"""`cuedid reproduce` and `cuedid walk experiments`: the two papers' tables and figures, measured again."""

from pathlib import Path
from typing import Annotated

import typer

from cuedid_game.cli.common import DataOption, JsonOption, emit
from cuedid_game.cli.evaluate import option

ONLY_HELP = (
    "Run some experiments alone, separated by commas: scenarios, baselines, variants, cross-view, scatter, toy, "
    "limbs, sets, interactive, open-set."
)

commands = typer.Typer()


@commands.command()
def reproduce(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="Holds the public data sets, unpacked.")
    ] = None,
    data: DataOption = None,
    out: Annotated[Path, option("--out", "DIR", "The folder for the report and its plots.")] = Path("reproduction"),
    only: Annotated[list[str] | None, option("--only", "NAMES", ONLY_HELP)] = None,
    splits: Annotated[int, option("--splits", "N", "How many random splits.", min=1)] = 10,
    source: Annotated[str | None, option("--source", "KIND", "Which of a store's kinds of source to use.")] = None,
    seed: Annotated[int, option("--seed", "N", "Seeds the splits and the games.", min=0)] = 0,
    jobs: Annotated[int | None, option("--jobs", "N", "Processes. Default: one a core.", min=1)] = None,
    as_json: JsonOption = False,
) -> None:
    """Print the paper's figures beside its method's and ours, and draw its plots."""
    from cuedid_game.evaluation.report.output import check_writable
    from cuedid_game.evaluation.reproduce.reproduction import reproduce as run
    from cuedid_game.paths import data_folder
    from cuedid_game.storage.store import Store

    check_writable(out.expanduser())
    reproduction = run(
        folder,
        Store(data_folder(data)),
        only=[name.strip() for names in only or () for name in names.split(",")],
        source=source,
        n_splits=splits,
        seed=seed,
        jobs=jobs or -1,
        progress=True,
    )
    report = reproduction.save(out).absolute()
    emit({"report": str(report)} | reproduction.as_json(), f"{reproduction}\n\nReport: {report}", as_json)


def walk_experiments(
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
