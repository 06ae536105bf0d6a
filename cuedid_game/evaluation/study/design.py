"""What an evaluation measures: what enrols, what probes and who plays a stranger."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation import splits
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.splits import Split
from cuedid_game.recognition.verdict import STRANGER

STRANGER_SHARE = 0.3
STRANGER_GAMES, CURVE_GAMES = 100, 180
"""By default, at least about so many are played in all: by strangers, as a rate of 1% needs, and for each curve."""
FEW_PEOPLE, MANY_PEOPLE = 10, 60
NOTABLE_SHARE = 0.05

Selection = Mapping[str, Any]
"""For each column, its values: a list, or text such as "a,b", "1..3" or "2026-03-01.."."""


@dataclass(frozen=True)
class Options:
    """The options of `evaluate`. Those left at None follow the store's protocol, or else the game's defaults.

    Parameters
    ----------
    method
        What `Recognizer` takes, "module:name", or an estimator. Several may be given, as a list or by their names.
    evidence
        One kind or several. By default each, for a single method whose protocol does not choose one.
    action_known
        False is the paper's Smart home scenario: the recogniser is not told which cue a response answers.
    walks
        Whether the clips are walks, for `WalkRecognizer`. By default they are if their only cue is "walk".
    split, per_cue
        A name in `SCHEMES`, columns with commas between them, or "auto" for the hardest that the data supports; and
        the most clips of a person and cue that enrol.
    where, enrol, probe
        The clips that are used at all, that may enrol, and that may probe.
    change, top_up
        Changes of set-up to apply to the probes, such as "tilt:15"; and how many probes of each visit enrol first.
    by
        Columns to break the results down by, besides the days since enrolment and the data's own factors.
    n_splits, n_games
        The games are for each person, split, gallery and strategy. Their defaults are smaller for many people.
    """

    method: Any = None
    evidence: str | Sequence[str] | None = None
    false_accept_rate: float | None = None
    max_cues: int | None = None
    action_known: bool = True
    walks: bool | None = None
    split: str = "auto"
    per_cue: int | None = None
    where: Selection = field(default_factory=dict)
    enrol: Selection = field(default_factory=dict)
    probe: Selection = field(default_factory=dict)
    change: str | Sequence[str] = ()
    top_up: int = 0
    by: str | Sequence[str] = ()
    n_splits: int | None = None
    n_games: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in {"per_cue": 1, "n_splits": 1, "n_games": 1, "max_cues": 1, "top_up": 0, "seed": 0}.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and value >= least):
                raise CuedIdError(f"{name} must be a whole number of at least {least}, not {value!r}.")
        for name in ("where", "enrol", "probe"):
            if not isinstance(getattr(self, name), Mapping):
                raise CuedIdError(f"Give {name} as columns with their values, such as {{'condition': 'A'}}.")


@dataclass(frozen=True)
class Scheme:
    """A kind of split. ``per_cue`` is its usual number of enrolled clips a person and cue; None takes all."""

    split: Callable[..., Split]
    per_cue: int | None
    description: str
    needs: str
    caveat: str = ""


SCHEMES = {
    "visits": Scheme(
        splits.first_visit,
        None,
        "Each person's first day of enrolment enrols, and all that they played later probes.",
        needs="someone who came back after enrolling",
    ),
    "days": Scheme(
        lambda dataset, **options: splits.by_time(dataset, np.floor(np.nan_to_num(dataset.days)), **options),
        None,
        "The earlier half of each person's days enrols, and their later days probe.",
        needs="someone recorded on two days",
    ),
    "sessions": Scheme(
        lambda dataset, **options: splits.by_time(dataset, np.nan_to_num(dataset.days), **options),
        None,
        "The earlier half of each person's sessions enrols, and their later sessions probe.",
        needs="someone with two dated sessions",
    ),
    "seated": Scheme(
        splits.standing_to_seated,
        4,
        "People enrol standing and are probed seated.",
        needs="someone recorded both standing and seated",
    ),
    "recordings": Scheme(
        splits.across_recordings,
        4,
        "One recording of each person and cue enrols, and their other recordings probe.",
        needs="two recordings of one person and cue",
    ),
    "one-visit": Scheme(
        splits.within_visit,
        None,
        "Two thirds of each person's responses enrol, and the rest probe.",
        needs="two responses of one person",
    ),
    "random": Scheme(
        splits.random_split,
        4,
        "The paper's split: clips of each person and cue are drawn at random to enrol, and the rest probe.",
        needs="more clips of a person and cue than enrol (try --per-cue 1)",
    ),
    "cameras": Scheme(
        splits.cross_view,
        None,
        "Cameras 2 and 3 enrol, and camera 1 probes.",
        needs="the three cameras of NTU RGB+D",
        caveat="Each probe's very movement is enrolled, as two other cameras saw it.",
    ),
}


@dataclass(frozen=True)
class Design:
    """Each split has everyone enrolled (``closed``), and has strangers held out (``open``).

    A person plays ``n_closed_games`` in all, and the other numbers of games in each open gallery. ``notes`` tell the
    reader who was left out, and what the data could not support.
    """

    split: str
    description: str
    seeds: range
    closed: list[Split]
    open: list[Split]
    n_games: int
    n_stranger_games: int
    n_closed_games: int
    n_people: int
    n_strangers: int
    notes: list[str]

    @property
    def is_fixed(self) -> bool:
        """Whether the splits differ only in who plays a stranger."""
        return all(np.array_equal(split.enrolled, self.closed[0].enrolled) for split in self.closed)


def design(dataset: Dataset, settings: Options) -> Design:
    where, enrol, probe = (columns_of(dataset, each) for each in (settings.where, settings.enrol, settings.probe))
    # An enrolment that belongs to no condition belongs to them all.
    rows = np.flatnonzero(select(dataset.table, where, blank=dataset.is_enrolment))
    may_enrol, may_probe = select(dataset.table, enrol), select(dataset.table, probe)
    for column in set(enrol) - set(probe):
        may_probe &= ~select(dataset.table, {column: enrol[column]})
    chosen = dataset.take(rows)
    name, scheme = _choose(chosen, settings, named={*where, *enrol, *probe})
    per_cue = settings.per_cue or scheme.per_cue

    def closed(seed: int) -> Split:
        split = scheme.split(chosen, per_cue=None if enrol else per_cue, seed=seed)
        enrolled, probes = rows[split.enrolled], rows[split.probes]
        if enrol:
            enrolled = splits.draw_per_cue(dataset, enrolled[may_enrol[enrolled]], per_cue, np.random.default_rng(seed))
        split = _closed(dataset, Split(enrolled, np.setdiff1d(probes[may_probe[probes]], enrolled)))
        split = splits.top_up(dataset, split, settings.top_up, seed) if settings.top_up else split
        if not len(split):
            raise CuedIdError(f"Nobody in {dataset.name} has both a clip to enrol and one to probe. Choose more clips.")
        return split

    is_large = len(set(chosen.people)) > MANY_PEOPLE
    n_splits, n_games = settings.n_splits or (3 if is_large else 6), settings.n_games or (1 if is_large else 3)
    seeds = range(settings.seed * n_splits, (settings.seed + 1) * n_splits)
    all_in = [closed(seed) for seed in seeds]
    people = np.random.default_rng(settings.seed).permutation(np.unique(dataset.people[all_in[0].enrolled]))
    n_strangers = round(STRANGER_SHARE * len(people))
    outsiders = rows[may_probe[rows] & (chosen.people == STRANGER)]
    held_out = []
    for turn, split in enumerate(all_in):
        in_turn = np.roll(people, -turn * n_strangers)
        if is_large and not settings.n_games:  # Games take the time, so as many of the enrolled play as strangers do.
            resting = in_turn[2 * n_strangers :]
            split = replace(split, probes=split.probes[~np.isin(dataset.people[split.probes], resting)])
        held_out.append(_without(dataset, split, in_turn[:n_strangers], outsiders))
    clauses = {
        f"Only clips with {_words(where)} are used.": where,
        f"Only clips with {_words(enrol)} enrol.": enrol,
        f"Only clips with {_words(probe)} probe.": probe,
        f"At most {per_cue} of a person's responses to each cue enrol.": per_cue,
        f"Then {settings.top_up} responses of each probing visit enrol too, and probe no more.": settings.top_up,
    }
    description = " ".join([scheme.description, *(clause for clause, applies in clauses.items() if applies)]).strip()
    notes = [scheme.caveat] * bool(scheme.caveat) + list(_limits(dataset, rows, all_in))
    stranger_games = max(n_games, min(ceil(STRANGER_GAMES / n_splits / max(n_strangers, 1)), 6 * n_games))
    closed_games = min(ceil(CURVE_GAMES / len(people)), n_games * n_splits)
    counts = n_games, settings.n_games or stranger_games, n_games * n_splits if settings.n_games else closed_games
    return Design(name, description, seeds, all_in, held_out, *counts, len(people), n_strangers, notes)


def columns_of(dataset: Dataset, selection: Selection) -> dict[str, list[str]]:
    """``selection`` in the data set's own column names, with each value or range checked against the data."""
    checked = {}
    for name, given in selection.items():
        column = dataset.column_name(name)
        known = sorted(set(dataset.table[column]) - {""})
        if isinstance(given, str):
            given = [given] if given in known else given.split(",")
        checked[column] = [str(value).strip() for value in np.atleast_1d(given)]
        for value in checked[column]:
            if not _matches(pd.Series(known, dtype=str), value).any():
                some = ", ".join(known if len(known) <= 12 else [*known[:6], "...", *known[-3:]])
                raise CuedIdError(f"No clip of {dataset.name} has {column}={value}. That column holds {some}.")
    return checked


def select(table: pd.DataFrame, selection: Mapping[str, list[str]], blank: np.ndarray | bool = False) -> np.ndarray:
    """The rows that have one of the values in each column, or none where ``blank``. Absent columns are passed over."""
    chosen = np.ones(len(table), bool)
    for column in (column for column in selection if column in table):
        cells = table[column].fillna("")
        chosen &= np.any([_matches(cells, value) for value in selection[column]], axis=0) | (blank & (cells == ""))
    return chosen


def _matches(cells: pd.Series, value: str) -> np.ndarray:
    first, is_range, last = value.partition("..")
    if not is_range:
        return (cells.str.casefold() == value.casefold()).to_numpy()
    try:
        return pd.to_numeric(cells, errors="coerce").between(float(first or "-inf"), float(last or "inf")).to_numpy()
    except ValueError:  # ISO dates are in order as text.
        return ((cells != "") & (cells >= first) & ((cells <= last) | (not last))).to_numpy()


def _words(selection: Mapping[str, list[str]]) -> str:
    return " and ".join(f"{column} {' or '.join(values)}" for column, values in selection.items())


def _choose(dataset: Dataset, settings: Options, named: set[str]) -> tuple[str, Scheme]:
    """Cameras may have filmed one performance, so a split between set-ups also parts the repetitions."""
    varied = [column for column in dataset.labels if len(set(dataset.labels[column])) > 1 and column not in named]
    setups, repetitions = (
        [column for column in varied if test(column)] for test in (splits.is_setup, splits.is_repetition)
    )
    asked = [name.strip() for name in settings.split.split(",")]
    if settings.split in SCHEMES:
        options: list[str | list[str]] = [settings.split]
    elif settings.split != "auto" or settings.enrol:
        columns = [] if settings.split == "auto" else [_split_column(dataset, name) for name in asked]
        is_between_setups = any(splits.is_setup(column) for column in (*columns, *settings.enrol))
        options = [list(dict.fromkeys(columns + repetitions * is_between_setups))]
    else:
        by_columns = [setups + repetitions] * bool(setups)
        options = ["visits", "days", "sessions", "seated", *by_columns, "recordings", *([each] for each in repetitions)]
        options.append("one-visit")
    for option in options:
        name, scheme = (option, SCHEMES[option]) if isinstance(option, str) else _by_columns(option)
        if len(_closed(dataset, scheme.split(dataset, per_cue=settings.per_cue or scheme.per_cue, seed=0))):
            return name, scheme
    cure = "Record more" if len(options) > 1 else "Leave out --split to get the hardest one that the data supports"
    raise CuedIdError(f"Nothing is left to probe with in {dataset.name}: the split needs {scheme.needs}. {cure}.")


def _split_column(dataset: Dataset, name: str) -> str:
    try:
        return dataset.column_name(name)
    except CuedIdError as error:
        raise CuedIdError(f"Unknown split {name!r}. Use auto, {', '.join(SCHEMES)}, or columns. {error}") from None


def _by_columns(columns: list[str]) -> tuple[str, Scheme]:
    split, names = partial(splits.by_columns, columns=columns), " and another ".join(columns)
    if not columns:
        return "chosen", Scheme(split, None, "The clips that enrol were chosen, and the others probe.", "more clips")
    parts = [
        f"one {column} enrols, each in turn"
        if splits.is_setup(column)
        else f"a random half of the {column} values enrol"
        for column in columns
    ]
    description = f"Probes come from another {names} than their person enrolled with: {'; '.join(parts)}."
    return ",".join(columns), Scheme(split, None, description, f"someone who was also recorded with another {names}")


def _closed(dataset: Dataset, split: Split) -> Split:
    """Leave out the sessions that an operator marked as a stranger's, and probes of anyone who does not enrol."""
    enrolled = split.enrolled[dataset.people[split.enrolled] != STRANGER]
    return Split(enrolled, split.probes[np.isin(dataset.people[split.probes], dataset.people[enrolled])])


def _without(dataset: Dataset, split: Split, strangers: np.ndarray, outsiders: np.ndarray) -> Split:
    """Take ``strangers`` out of the gallery. Those who have no probes play with what they would have enrolled."""
    owners = dataset.people[split.enrolled]
    leaves = np.isin(owners, strangers)
    spare = split.enrolled[leaves & ~np.isin(owners, dataset.people[split.probes])]
    return Split(split.enrolled[~leaves], np.sort(np.concatenate([split.probes, spare, outsiders])), split.topped_up)


def _limits(dataset: Dataset, rows: np.ndarray, closed: Sequence[Split]) -> Iterator[str]:
    split, everyone = closed[0], set(dataset.people.tolist()) - {STRANGER}
    enrolled, probed = (
        {*dataset.people[np.concatenate([getattr(each, side) for each in closed])].tolist()}
        for side in ("enrolled", "probes")
    )
    pairs, days = np.char.add(dataset.people, dataset.cues), np.floor(dataset.days)
    enrolled_days = set(zip(dataset.people[split.enrolled], days[split.enrolled].tolist(), strict=True))
    if all(np.isnan(days[row]) or (dataset.people[row], days[row]) in enrolled_days for row in split.probes):
        yield "These figures say nothing of accuracy across days: no probe is known to come from a later day."
    if (share := np.isin(dataset.visits[split.probes], dataset.visits[split.enrolled]).mean()) >= NOTABLE_SHARE:
        yield f"{share:.0%} of the probes come from a recording that also enrolled, which flatters."
    if share := splits.is_filmed_twice(dataset, split).mean():
        yield f"{share:.0%} of the probes may be an enrolled performance seen by another camera, which flatters."
    if (share := np.isin(pairs[split.probes], pairs[split.enrolled], invert=True).mean()) >= NOTABLE_SHARE:
        yield (
            f"{share:.0%} of the probes answer a cue that their person did not enrol. That is harder than a real "
            "game, and the paper's method cannot use such probes at all."
        )
    chosen = set(dataset.people[rows].tolist()) - {STRANGER}
    for reason, people in {
        "People left out by the selection": everyone - chosen,
        "People left out because they have nothing to enrol with under this split": chosen - enrolled,
        "People who have no probes, and so only fill the gallery and play strangers": enrolled - probed,
    }.items():
        if people:
            yield f"{reason}: {', '.join(sorted(people))}."
    if len(enrolled) == 1:
        yield (
            "With one person there is nobody to mistake them for and nobody to hold out as a stranger, so only "
            "verdicts are measured. Enrol more people to measure errors and false accepts."
        )
    elif len(probed) < FEW_PEOPLE:
        yield f"With fewer than {FEW_PEOPLE} people probed, the intervals themselves are rough."
