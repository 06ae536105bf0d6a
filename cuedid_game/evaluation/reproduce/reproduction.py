"""Run the experiments of the first paper, and write their report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import find_datasets
from cuedid_game.evaluation.datasets.own import read_store
from cuedid_game.evaluation.datasets.public import ACTION3D, MSRC12, NTU, UTKINECT
from cuedid_game.evaluation.report import INTERVALS, PAGE, Note, Report, Section, Table, plot_files
from cuedid_game.evaluation.reproduce import figures, interactive, tables, toy
from cuedid_game.evaluation.reproduce.inputs import Inputs, Measurement, NotRunError
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.store import Store

DATASETS = (MSRC12, ACTION3D, UTKINECT, NTU)

EXPERIMENTS: dict[str, tuple[str, Callable[[Inputs], Measurement]]] = {
    "scenarios": ("Login and Smart home (Table II)", tables.scenarios),
    "baselines": ("Other classifiers (Tables III and IV)", tables.baselines),
    "variants": ("The paper's variants (Table V)", tables.variants),
    "cross-view": ("Across views (Table VI)", tables.cross_view),
    "scatter": ("Three people's gestures (Fig. 4)", figures.scatter),
    "toy": ("The toy problem (Fig. 6)", toy.toy),
    "limbs": ("The limb that meets each cue (Fig. 7e)", figures.limbs),
    "sets": ("Homogeneous and heterogeneous sets (Fig. 8)", figures.sets),
    "interactive": ("Information gain against random cues (Figs. 9 and 10)", interactive.interactive),
    "open-set": ("Strangers (Fig. 11)", interactive.open_set),
}
"""Each one's title, and what measures it."""


@dataclass(frozen=True, repr=False)
class Reproduction(Report):
    """Each experiment's finding, by name."""

    FILES = ("results.json", PAGE)
    OPTIONAL = plot_files("fig4-scatter", "fig6-toy", "fig7e-limbs", "fig8-sets", "fig10-msrc12", "fig*-crowd*")

    inputs: Inputs
    findings: dict[str, Measurement]

    @property
    def title(self) -> str:
        return "Person Identification from Contextual Motion, reproduced"

    @property
    def headline(self) -> str:
        splits = f"Splits: {self.inputs.n_splits}, from seed {self.inputs.seed}."
        credits = "".join(f" {dataset.name}: {dataset.credit}" for dataset in self.inputs.datasets.values())
        absent = ", ".join(name for name in DATASETS if not self.inputs.has(name))
        advice = f" Not found, so not run: {absent}. Unpack them in one folder and name it." if absent else ""
        return f"{splits}{credits}{advice}"

    def sections(self) -> list[Section]:
        ran = Table("What each fitted model was", ["Data", "Called", "Ran"], list(self.inputs.ran), n_labels=3)
        found = [Section(EXPERIMENTS[name][0], finding.blocks) for name, finding in self.findings.items()]
        return found + [Section("What ran", [ran, INTERVALS])] * bool(self.inputs.ran)

    def figures(self) -> dict[str, Any]:
        """Published figures are in percent, as printed, and measured ones are shares."""
        experiments = {name: {"title": EXPERIMENTS[name][0], **each.figures} for name, each in self.findings.items()}
        settings = {"n_splits": self.inputs.n_splits, "seed": self.inputs.seed}
        return {"settings": settings, "experiments": experiments, "ran": list(self.inputs.ran)}


def reproduce(
    folder: Path | str | None = None,
    store: Store | None = None,
    *,
    only: Iterable[str] | None = None,
    source: str | None = None,
    n_splits: int = 10,
    seed: int = 0,
    jobs: int = -1,
    progress: bool = False,
) -> Reproduction:
    """Measure the paper's tables and figures again. Whatever lacks its data is marked as not run.

    Parameters
    ----------
    folder
        Holds the public data sets, unpacked, at any depth up to four.
    store, source
        Recordings of the game, which take the place of the paper's own, and the kind of source to use among them.
    only
        Names from `EXPERIMENTS`; by default all.
    """
    names = _chosen([only] if isinstance(only, str) else list(only or EXPERIMENTS))
    if n_splits < 1:
        raise CuedIdError(f"n_splits must be at least 1, not {n_splits}.")
    inputs = Inputs(_find(folder), _read(store, source, progress), n_splits, seed, jobs, progress)
    return run_experiments(inputs, names)


def run_experiments(inputs: Inputs, names: Iterable[str]) -> Reproduction:
    findings = {}
    for name in names:
        try:
            findings[name] = EXPERIMENTS[name][1](inputs)
        except NotRunError as reason:
            findings[name] = Measurement([Note(f"Not run. {reason}")], {"not_run": str(reason)})
    return Reproduction(inputs, findings)


def _chosen(names: list[str]) -> list[str]:
    if unknown := [name for name in names if name not in EXPERIMENTS]:
        raise CuedIdError(f"There is no experiment {unknown[0]!r}. Choose from {', '.join(EXPERIMENTS)}.")
    return [name for name in EXPERIMENTS if name in names]


def _find(folder: Path | str | None) -> dict[str, Path]:
    if folder is None:
        return {}
    found = {name: path for name, path in find_datasets(folder).items() if name in DATASETS}
    if not found:
        raise CuedIdError(
            f"{folder} holds none of the paper's data sets ({', '.join(DATASETS)}). Unpack their archives there."
        )
    return found


def _read(store: Store | None, source: str | None, progress: bool) -> Dataset | None:
    """An empty store is no fault, unless one of its sources was asked for."""
    if store is None or not (source or any(info.n_responses and info.identity for info in store.sessions.all())):
        return None
    dataset = read_store(store, source, progress=progress)
    return dataset.take(dataset.people != STRANGER)
