"""`cuedid reproduce` and `cuedid walk experiments`: the two papers' tables and figures, measured again."""

from pathlib import Path
from typing import Annotated

import typer

from cuedid_game.cli.common import DataOption, JsonOption, option
from cuedid_game.cli.evaluate import JobsOption, KindOption, SeedOption, publish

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
    source: KindOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the paper's figures beside its method's and ours, and draw its plots."""
    from cuedid_game.evaluation.reproduce.reproduction import Reproduction
    from cuedid_game.evaluation.reproduce.reproduction import reproduce as run
    from cuedid_game.paths import data_folder
    from cuedid_game.storage.store import Store

    Reproduction.check_destination(out)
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
