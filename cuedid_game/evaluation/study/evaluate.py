"""Evaluate recognisers on a store, an export, a table or a public data set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial, reduce
from itertools import product
from math import ceil
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation import rates
from cuedid_game.evaluation.datasets.dataset import DAYS, Dataset
from cuedid_game.evaluation.datasets.own import open_data, read_data
from cuedid_game.evaluation.metrics import Difference
from cuedid_game.evaluation.report import SIMULATED, Report, Section, plot_files
from cuedid_game.evaluation.runner import RAN_OUT, Fold, Play, Results, run
from cuedid_game.evaluation.splits import Split, is_repetition
from cuedid_game.evaluation.study import summary
from cuedid_game.evaluation.study.design import Design, Options, columns_of, design, select
from cuedid_game.evaluation.study.methods import Arm, are_mixed, arms_of, listed
from cuedid_game.evaluation.study.sections import file_stems, sections
from cuedid_game.evaluation.study.summary import Groups, Live, Summary
from cuedid_game.game.protocol import Protocol
from cuedid_game.paths import PROTOCOL_FILE, read_toml_text
from cuedid_game.recognition.changes import parse_change
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.export.outputs import write_csv
from cuedid_game.storage.store import Store
from cuedid_game.storage.tables.options import ReadOptions

ROWS_AT_ONCE = 1000
PYEER_FILES = ("genuine", "impostor", "comparisons", "mates", "searches-genuine", "searches-impostor")


@dataclass(frozen=True, repr=False)
class Evaluation(Report):
    """``results`` and ``summaries`` are keyed by method, or for a single method by the kind of evidence.

    The ``main`` one of them is what the others are compared with.
    """

    FILES = ("scores.json", "responses.csv", "games.csv")
    OPTIONAL = (
        *plot_files("one-response", "cue-by-cue", "det", "time-to-verdict", "confusions", "errors-by-*", "by-*"),
        *plot_files("misses-and-false-accepts"),
        *(f"pyeer/*-{name}.txt" for name in PYEER_FILES),
    )

    dataset: Dataset
    settings: Options
    design: Design
    arms: list[Arm]
    main: str
    groups: Groups
    results: dict[str, Results]
    summaries: dict[str, Summary]
    live: Live | None
    differences: dict[str, list[Difference]]
    store: Store | None = None

    @property
    def title(self) -> str:
        return f"Evaluation: {self.dataset.name}"

    @property
    def simulated(self) -> bool:
        return self.dataset.simulated

    @property
    def is_mixed(self) -> bool:
        return are_mixed(self.arms)

    @property
    def headline(self) -> str:
        dataset, days = self.dataset, np.floor(self.dataset.days[~np.isnan(self.dataset.days)])
        span = f"Days from first to last: {np.ptp(days):.0f}. " if len(days) else ""
        return (
            f"{dataset.origin.capitalize()} data. People: {len(set(dataset.people) - {STRANGER})}. "
            f"Cues: {len(set(dataset.cues))}. Responses: {len(dataset):,}. {span}"
            f"Splits: {len(self.design.seeds)}, from seed {self.settings.seed}."
            + f" Data by {dataset.credit}"
            * bool(dataset.credit)
        )

    @property
    def description(self) -> str:
        """How the data was used."""
        clauses = {
            f" The probes were changed in software: {', '.join(listed(self.settings.change))}.": self.settings.change,
            " No method was told which cue a response answers.": not self.settings.action_known,
        }
        return self.design.description + "".join(clause for clause, applies in clauses.items() if applies)

    @property
    def notes(self) -> list[str]:
        """What the reader must know of the data's limits."""
        notes = [*[SIMULATED] * self.simulated, *self.design.notes, *self.dataset.notes]
        if self.groups.skipped:
            notes.append(f"Too many groups to show, unless --by asks for them: {', '.join(self.groups.skipped)}.")
        if self.is_mixed:
            notes.append(
                "The conditions ran different recognisers. Figures that are not by condition mix them, "
                "and have no FNIR or equal error rate."
            )
        closed_sets: dict[str, None] = {}
        for arm, name in product(self.arms, self.results):
            games = self.results[name].games
            strangers = games[games.is_stranger.eq(True) & games["clip"].isin(arm.rows)]
            if len(strangers) and not any(curve.any() for curve in strangers.true_probability):
                closed_sets[arm.method_name(name)] = None
        notes += [
            f"The method {name} is closed set: it cannot tell a stranger, and names them too." for name in closed_sets
        ]
        games = summary.main_games(self.results[self.main])
        if n_short := (games.outcome == RAN_OUT).sum():
            notes.append(
                f"In {n_short} of {len(games)} replayed games, the recorded responses ran out before a verdict. They "
                "are counted apart, and in no mean of cues or seconds, which are therefore too low. A live game "
                "would have gone on. A protocol with a schedule records full sets."
                + " The live verdicts say what really happened."
                * bool(self.live)
            )
        if 0 < (n_strangers := games.is_stranger.sum()) < 1 / rates.FPIRS[0]:
            notes.append(f"Strangers played only {n_strangers} games, so an FPIR of {rates.FPIRS[0]:.0%} means none.")
        return notes

    def sections(self) -> list[Section]:
        return sections(self)

    def figures(self) -> dict[str, Any]:
        dataset, plan = self.dataset, self.design
        settings = vars(self.settings) | self.arms[0].as_json() | {"split": plan.split}
        return {
            "data": {"name": dataset.name, "origin": dataset.origin, "credit": dataset.credit},
            "counts": {"clips": len(dataset), "people": plan.n_people, "strangers": plan.n_strangers},
            "settings": settings | {"n_splits": len(plan.seeds), "n_games": plan.n_games},
            "arms": [arm.as_json() | {"conditions": arm.conditions} for arm in self.arms],
            "ran": {name: results.ran for name, results in self.results.items()},
            "protocol": self.description,
            "notes": self.notes,
            "main": self.main,
            "results": self.summaries,
            "live": self.live,
            "differences": self.differences,
        }

    def writers(self) -> Iterator[tuple[str, Callable[[Path], object]]]:
        yield "responses.csv", partial(self._write_table, "probes", [])
        yield "games.csv", partial(self._write_table, "games", ["rows", "true_probability", "best_log_odds", "hit"])
        for name, stem in file_stems(self.results).items():
            results, games = self.results[name], summary.main_games(self.results[name])
            for kind in PYEER_FILES[:4] if len(results.probes) else ():
                yield f"pyeer/{stem}-{kind}.txt", partial(_write_comparisons, results, kind)
            for kind, is_stranger in (
                zip(PYEER_FILES[4:], (False, True), strict=True) if self.summaries[name].trade_off else ()
            ):
                yield (
                    f"pyeer/{stem}-{kind}.txt",
                    partial(np.savetxt, X=games.score[games.is_stranger == is_stranger], fmt="%.4f"),
                )

    def _write_table(self, which: str, dropped: list[str], path: Path) -> None:
        """The probes or the games of every method, with the groups that they belong to."""
        parts = {name: getattr(results, which) for name, results in self.results.items()}
        table = pd.concat(parts, names=["method"]).reset_index(level=0).reset_index(drop=True)
        clips = table["clip"].to_numpy(int)
        table.insert(1, "evidence", table.method.map(self.arms[0].evidence))
        table = table.assign(visit=self.dataset.visits[clips], days_elapsed=self.dataset.days_since_enrolment[clips])
        if which == "probes":
            table = table.assign(
                **{name: cells[clips] for name, cells in self.dataset.labels.items() if is_repetition(name)}
            )
        else:
            table["cues"] = ["; ".join(self.dataset.cues[list(rows)]) for rows in table.rows]
        groups = self.groups.clips.drop(columns=DAYS, errors="ignore").reindex(clips).reset_index(drop=True)
        table = table.drop(columns=dropped).join(groups.rename(columns={name: f"{name} (group)" for name in table}))
        write_csv(path, list(table), zip(*(table[column].tolist() for column in table), strict=True))


def evaluate(
    data: Dataset | Store | Path | str,
    *,
    source: str | None = None,
    protocol: Path | str | None = None,
    reading: ReadOptions | None = None,
    pseudonyms: bool = False,
    jobs: int = -1,
    progress: bool = False,
    **options: Any,
) -> Evaluation:
    """Measure how well people are recognised in ``data``: a store, an export, a table or a public data set.

    Parameters
    ----------
    source
        Chooses among the kinds of source in a store or an export.
    protocol
        A file, in place of the store's protocol.toml. With neither, each session's own settings hold.
    reading
        How to read a table, where it cannot tell.
    pseudonyms
        Name nobody. A store's pseudonyms are those of its exports.
    jobs
        The number of processes.
    options
        Those of `Options`.
    """
    if unknown := set(options) - {field.name for field in fields(Options)}:
        raise CuedIdError(f"evaluate has no option {unknown.pop()!r}.")
    if not isinstance(data, Dataset | Store | Path | str):
        raise CuedIdError(f"Give evaluate a path, a Store or a Dataset, not {type(data).__name__}.")
    settings, data = Options(**options), open_data(data)
    changes = [parse_change(text) for text in listed(settings.change)]
    store = data if isinstance(data, Store) else None
    dataset = read_data(data, source, reading, pseudonyms, progress)
    plan = design(dataset, settings)
    probes = np.unique(np.concatenate([split.probes for split in plan.closed + plan.open]))
    asked = [dataset.column_name(name) for name in listed(settings.by)]
    arms = arms_of(dataset, probes, settings, _read_protocol(protocol, store))

    change = (lambda clip: reduce(lambda changed, step: step(changed), changes, clip)) if changes else None
    each_arm = replace(plan, n_closed_games=ceil(plan.n_closed_games / len(arms)))
    parts = [_run(arm, dataset, each_arm, change, settings.action_known, jobs, progress) for arm in arms]
    results = {name: Results.join([part[name] for part in parts]) for name in arms[0].methods}
    arms = [
        replace(arm, ran={name: each.ran for name, each in part.items()}) for arm, part in zip(arms, parts, strict=True)
    ]

    # Whoever probes only as a stranger, with what they would have enrolled, belongs to no group.
    probes = np.unique(np.concatenate([split.probes for split in plan.closed]))
    sessions = _probing_sessions(dataset, settings, plan)
    factors = [name for name in dataset.factors if not is_repetition(name)]
    groups = summary.group(dataset.table.iloc[probes], sessions, factors, asked)
    summaries = {name: summary.summarise(each, sessions, groups, are_mixed(arms)) for name, each in results.items()}
    compared = [name for name in groups.clips if name in (DAYS, "condition", *asked)]
    differences = summary.differences(results, arms[0].main, sessions, groups, compared)
    live = summary.live(sessions, groups)
    return Evaluation(dataset, settings, plan, arms, arms[0].main, groups, results, summaries, live, differences, store)


def _read_protocol(given: Path | str | None, store: Store | None) -> Protocol | None:
    path = Path(given).expanduser() if given else store and store.folder / PROTOCOL_FILE
    if given and not Path(given).expanduser().is_file():
        raise CuedIdError(f"There is no protocol file {given}.")
    return Protocol.from_toml(read_toml_text(path), str(path)) if path and path.is_file() else None


def _run(
    arm: Arm, dataset: Dataset, plan: Design, change: Any, action_known: bool, jobs: int, progress: bool
) -> dict[str, Results]:
    """With everyone enrolled, and with the protocol's strategy, play goes on after the verdict for the curves' sake."""

    def fold_of(split: Split, seed: int, gallery: str, n_games: int) -> Fold:
        plays = [
            Play(strategy, n_games, plan.n_stranger_games, arm.settings.max_cues, gallery == "open" and place > 0)
            for place, strategy in enumerate(arm.strategies)
        ]
        scored, split = gallery == "closed", replace(split, probes=np.intersect1d(split.probes, arm.rows))
        return Fold(split, seed, () if scored and arm.walks else plays, scored, gallery)

    # A split that never changes is fitted and scored once. A gallery of one is always right, and is not scored.
    closed = plan.closed[: 1 if plan.is_fixed else None] if plan.n_people > 1 else []
    n_closed_games = ceil(plan.n_closed_games / max(len(closed), 1))
    folds = [fold_of(split, seed, "closed", n_closed_games) for split, seed in zip(closed, plan.seeds, strict=False)]
    folds += [fold_of(split, seed, "open", plan.n_games) for split, seed in zip(plan.open, plan.seeds, strict=True)]
    title = "Scoring splits" * progress
    results = run(arm.methods, dataset, folds, change=change, action_known=action_known, jobs=jobs, progress=title)
    for each in results.values():
        each.probes.insert(3, "cue", dataset.cues[each.probes["clip"].to_numpy(int)])
        each.games.insert(3, "is_main", each.games.strategy == arm.strategies[0])
    return results


def _probing_sessions(dataset: Dataset, settings: Options, plan: Design) -> pd.DataFrame:
    """The chosen sessions but those that only enrol. One that gave no response is among them."""
    if dataset.sessions is None:
        return pd.DataFrame()
    enrolled, probed = (
        dataset.visits[np.concatenate([getattr(split, side) for split in plan.closed])]
        for side in ("enrolled", "probes")
    )
    sessions = dataset.sessions[dataset.sessions.visit.isin(probed) | ~dataset.sessions.visit.isin(enrolled)]
    for selection in (settings.where, settings.probe):
        sessions = sessions[select(sessions, columns_of(dataset, selection))]
    return sessions


def _write_comparisons(results: Results, kind: str, path: Path) -> None:
    """One of pyeer's files. A probe is called SPLIT-CLIP. Spaces part the fields, so names are spelt as in a URL."""

    def texts(values: Sequence[Any] | np.ndarray, form: Callable[[Any], str]) -> np.ndarray:
        codes, distinct = pd.factorize(np.ravel(values))  # There are millions of scores, but far fewer that differ.
        return np.array([*map(form, distinct.tolist()), ""], "S")[codes].reshape(np.shape(values))

    probes = texts(results.probes.split.astype(str) + "-" + results.probes["clip"].astype(str), "{} ".format)
    if kind == "mates":
        path.write_bytes(b"".join(probes + texts(results.probes.person, lambda name: f"{quote(name)}\n")))
        return
    mated, others = rates.comparisons(results)
    scores = {"genuine": mated[:, None], "impostor": others, "comparisons": results.scores.to_numpy()}[kind]
    cells, people = texts(scores, "{}\n".format), texts(results.scores.columns, lambda name: f"{quote(name)} ")
    with path.open("wb") as file:
        for rows in (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(cells), ROWS_AT_ONCE)):
            lines = probes[rows, None] + people + cells[rows] if kind == "comparisons" else cells[rows]
            file.write(lines[~np.isnan(scores[rows])].tobytes().replace(b"\0", b""))
