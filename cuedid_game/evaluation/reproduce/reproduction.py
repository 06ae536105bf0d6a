"""Run the experiments and write their report."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from cuedid_game import __version__
from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import find_datasets
from cuedid_game.evaluation.datasets.stored import read_store
from cuedid_game.evaluation.report.document import Note, Plot, Section, Table, write_report
from cuedid_game.evaluation.report.output import plain, write_private
from cuedid_game.evaluation.reproduce import (
    baselines,
    cross_view,
    interactive,
    limbs,
    open_set,
    scatter,
    scenarios,
    sets,
    toy,
    variants,
)
from cuedid_game.evaluation.reproduce.bench import ACTION3D, MSRC12, NTU, UTKINECT, Bench, Finding, NotRunError
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.store import Store

TITLE = "Person Identification from Contextual Motion, reproduced"
DATASETS = (MSRC12, ACTION3D, UTKINECT, NTU)

# Each experiment has a TITLE and run(bench) -> Finding.
EXPERIMENTS: dict[str, ModuleType] = {
    "scenarios": scenarios,
    "baselines": baselines,
    "variants": variants,
    "cross-view": cross_view,
    "scatter": scatter,
    "toy": toy,
    "limbs": limbs,
    "sets": sets,
    "interactive": interactive,
    "open-set": open_set,
}


@dataclass(frozen=True, repr=False)
class Reproduction:
    """Each experiment's finding, by name."""

    bench: Bench
    findings: dict[str, Finding]

    @property
    def headline(self) -> str:
        splits = f"Splits: {self.bench.n_splits}, from seed {self.bench.seed}."
        credits = "".join(f" {dataset.name}: {dataset.credit}" for dataset in self.bench.datasets.values())
        absent = ", ".join(name for name in DATASETS if not self.bench.has(name))
        advice = f" Not found, so not run: {absent}. Unpack them in one folder and name it." if absent else ""
        return f"{splits} Intervals resample people.{credits}{advice}"

    def __str__(self) -> str:
        """The tables and notes, for a terminal."""
        parts = [self.headline]
        for section in self._sections():
            parts.append(f"== {section.title} ==")
            parts += [f"Note: {block.text}" for block in section.blocks if isinstance(block, Note)]
            parts += [block.text() for block in section.blocks if isinstance(block, Table)]
            if plots := [block.name for block in section.blocks if isinstance(block, Plot)]:
                parts.append(f"Plots: {', '.join(plots)}")
        return "\n\n".join(parts)

    def as_json(self) -> dict[str, Any]:
        """Published figures are in percent, as printed, and measured ones are shares. None was not measured."""
        experiments = {
            name: {"title": EXPERIMENTS[name].TITLE, **finding.figures} for name, finding in self.findings.items()
        }
        settings = {"n_splits": self.bench.n_splits, "seed": self.bench.seed}
        return plain({"version": __version__, "settings": settings, "experiments": experiments})

    def save(self, folder: Path | str) -> Path:
        """Write the report, its plots and ``results.json`` into ``folder``, and return the report's path."""
        folder = Path(folder).expanduser()
        report = write_report(folder, TITLE, self.headline, self._sections())
        write_private(folder / "results.json", json.dumps(self.as_json(), indent=1).encode())
        return report

    def _sections(self) -> list[Section]:
        return [Section(EXPERIMENTS[name].TITLE, finding.blocks) for name, finding in self.findings.items()]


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
    bench = Bench(_find(folder), _read(store, source, progress), n_splits, seed, jobs, progress)
    return run_experiments(bench, names)


def run_experiments(bench: Bench, names: Iterable[str]) -> Reproduction:
    findings = {}
    for name in names:
        try:
            findings[name] = EXPERIMENTS[name].run(bench)
        except NotRunError as reason:
            findings[name] = Finding([Note(f"Not run. {reason}")], {"not_run": str(reason)})
    return Reproduction(bench, findings)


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
