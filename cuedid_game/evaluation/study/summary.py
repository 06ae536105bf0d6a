"""A study's figures: for each method, in all and by days, condition and attribute; and the differences between them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from cuedid_game.evaluation import metrics, rates
from cuedid_game.evaluation.datasets.dataset import DAYS
from cuedid_game.evaluation.metrics import Band, Difference, Estimate, TradeOff
from cuedid_game.evaluation.rates import AfterEachCue, Verdicts
from cuedid_game.evaluation.runner import Results
from cuedid_game.recognition.verdict import STRANGER

MOST_GROUPS = 6
NOT_GIVEN = {"": "not given", "mode": "standing", "condition": "none"}
DAY_EDGES = (1, 7, 30, 90, 365)
COMPARED = ("errors", "named_rightly", "cues", "strangers_named")

Figures = dict[str, Estimate]
"""By the keys of `rates.MEASURES`. What was not measured is absent."""


@dataclass(frozen=True)
class Groups:
    """For each factor, the group of each clip and of each probing session; missing where it is in none.

    The ``skipped`` factors would make too many groups, or one for each person.
    """

    clips: pd.DataFrame
    sessions: pd.DataFrame
    skipped: list[str]


@dataclass(frozen=True)
class Confusion:
    person: str
    taken_for: str
    count: int
    n: int


@dataclass(frozen=True)
class CalibrationBin:
    stated: float
    right: Estimate


@dataclass(frozen=True)
class OneResponse:
    """Closed-set results from single responses."""

    errors: Estimate
    calibration_error: Estimate
    calibration: list[CalibrationBin]
    errors_by_person: dict[str, Estimate]
    errors_by_cue: dict[str, Estimate]
    confusions: list[Confusion]


@dataclass(frozen=True)
class Measures:
    """Those of ISO/IEC 19795-1. ``det`` is FNMR against FMR, and ``trade_off`` FNIR against FPIR."""

    figures: Figures
    rank_curve: Band | None
    det: TradeOff | None
    trade_off: TradeOff | None


@dataclass(frozen=True)
class Summary(Measures):
    """One method's results. ``after_each_cue`` and ``verdicts`` are keyed by strategy, ``by`` by factor and group."""

    one_response: OneResponse | None
    after_each_cue: dict[str, AfterEachCue]
    verdicts: dict[str, Verdicts]
    by: dict[str, dict[str, Measures]]


@dataclass(frozen=True)
class Live:
    """What the game answered at the time, with the gallery of that day."""

    figures: Figures
    by: dict[str, dict[str, Figures]]


def group(clips: pd.DataFrame, sessions: pd.DataFrame, factors: Sequence[str], asked: Sequence[str]) -> Groups:
    """Each table has a column of text for each factor. One that was not ``asked`` for must make a few groups."""
    table, columns, skipped = pd.concat([clips, sessions], keys=["clips", "sessions"]).replace("", np.nan), {}, []
    table = table[table.person != STRANGER]
    for factor in (factor for factor in dict.fromkeys([DAYS, *factors, *asked]) if factor in table):
        cells, numbers = table[factor], pd.to_numeric(table[factor], errors="coerce")
        if numbers.count() == cells.count():
            cells = _spans(numbers, table.get("scheduled_day") if factor == DAYS else None, factor == DAYS)
        cells = cells.astype("category")
        if factor != DAYS and cells.hasnans and NOT_GIVEN.get(factor, NOT_GIVEN[""]) not in cells.cat.categories:
            cells = cells.cat.add_categories(blank := NOT_GIVEN.get(factor, NOT_GIVEN[""])).fillna(blank)
        n_groups = cells.nunique()
        is_a_name = 1 < n_groups == table.person.nunique() == len(set(zip(table.person, cells, strict=True)))
        if factor not in (*asked, DAYS, "condition", "mode") and (n_groups > MOST_GROUPS + 1 or is_a_name):
            skipped.append(factor)
        elif n_groups > 1 or (n_groups and (factor in asked or (factor == DAYS and numbers.max() > 0))):
            columns[factor] = cells
    grouped = pd.DataFrame(columns, index=table.index)
    parts = (grouped[grouped.index.get_level_values(0) == key].droplevel(0) for key in ("clips", "sessions"))
    return Groups(next(parts), next(parts).reindex(sessions.index), skipped)


def _spans(numbers: pd.Series, scheduled: pd.Series | None, are_days: bool) -> pd.Series:
    """Numbers as a few ordered groups, each called by the values that it really holds."""
    bins, has_schedule = numbers, scheduled is not None and scheduled[numbers.notna()].notna().all()
    if has_schedule:
        bins = pd.to_numeric(scheduled).where(numbers.notna())
    elif numbers.nunique() > MOST_GROUPS and are_days:
        bins = pd.cut(numbers, [-np.inf, *DAY_EDGES, np.inf], right=False, labels=False)
    elif numbers.nunique() > MOST_GROUPS:
        bins = pd.qcut(numbers, 3, labels=False, duplicates="drop")
    names = {}
    for key, low, high in numbers.groupby(bins).agg(["min", "max"]).itertuples():
        span = f"{low:g}" if low == high else f"{low:g} to {high:g}"
        names[key] = f"{key:g} ({span})" if has_schedule and not low == key == high else span
    return bins.map(names).astype(pd.CategoricalDtype(list(names.values())))


def summarise(results: Results, sessions: pd.DataFrame, groups: Groups, is_mixed: bool) -> Summary:
    """``sessions`` are those that probe. The games' column ``is_main`` marks those with the protocol's strategy.

    If the conditions ran different recognisers (``is_mixed``), their scores share no scale and so no threshold.
    """
    closed, held_out = (results.games[results.games.gallery == gallery] for gallery in ("closed", "open"))
    main = replace(results, games=main_games(results))
    everyone = None if is_mixed else main.games
    by: dict[str, dict[str, Measures]] = {factor: {} for factor in groups.clips}
    for factor, cells in groups.clips.items():
        for name in cells.cat.categories:
            among = _among(main, cells.index[cells == name])
            # A system has one threshold for all its users, but each condition is a system of its own.
            strangers = among.games if factor == "condition" else everyone
            by[factor][name] = _measures(among, sessions[groups.sessions[factor] == name], strangers)
    return Summary(
        **vars(_measures(main, sessions, everyone)),
        one_response=_one_response(results.probes) if len(results.probes) else None,
        after_each_cue={name: rates.after_each_cue(games) for name, games in closed.groupby("strategy")},
        verdicts={name: rates.verdicts(games) for name, games in held_out.groupby("strategy")},
        by=by,
    )


def main_games(results: Results) -> pd.DataFrame:
    return results.games[(results.games.gallery == "open") & results.games.is_main]


def live(sessions: pd.DataFrame, groups: Groups) -> Live | None:
    played = _identifications(sessions)
    if played.empty:
        return None
    by = {
        factor: {name: _verdicts(games) for name, games in played.groupby(cells, observed=True)}
        for factor, cells in groups.sessions.items()
    }
    if {"condition", DAYS} <= set(by):
        crossed = played.groupby([groups.sessions.condition, groups.sessions[DAYS]], observed=True)
        by["condition and day"] = {f"{condition}, {day}": _verdicts(games) for (condition, day), games in crossed}
    return Live(_verdicts(played), {factor: figures for factor, figures in by.items() if figures})


def differences(
    results: Mapping[str, Results], main: str, sessions: pd.DataFrame, groups: Groups, factors: list[str]
) -> dict[str, list[Difference]]:
    """By what is compared: each method against the ``main`` one, and under that the strategies and ``factors``."""
    everyone = {name: replace(each, games=main_games(each)) for name, each in results.items()}
    held_out = results[main].games[results[main].games.gallery == "open"]
    compared = {"methods": {name: _values(each) for name, each in ({main: everyone[main]} | everyone).items()}}
    for factor in (factor for factor in factors if factor in groups.clips):
        cells, played = groups.clips[factor], _identifications(sessions)
        by_group = played.groupby(groups.sessions[factor], observed=True) if len(played) else ()
        compared[f"{factor}, live"] = {name: rates.endings(games) for name, games in by_group}
        compared[factor] = {
            name: _values(_among(everyone[main], cells.index[cells == name])) for name in cells.cat.categories
        }
    compared["strategies"] = {name: rates.endings(games) for name, games in held_out.groupby("strategy")}
    found = {
        topic: list(_compare(values, only_first=topic.split(",")[0] in ("methods", DAYS)))
        for topic, values in compared.items()
    }
    return {topic: each for topic, each in found.items() if each}


def _compare(values: Mapping[str, Mapping[str, pd.Series]], only_first: bool) -> Iterator[Difference]:
    for against, of in list(combinations(values, 2))[: len(values) - 1 if only_first else None]:
        for measure in (
            measure for measure in COMPARED if all(len(values[name].get(measure, ())) for name in (of, against))
        ):
            yield metrics.difference(measure, {name: values[name][measure] for name in (of, against)}, of, against)


def _values(results: Results) -> dict[str, pd.Series]:
    return {"errors": results.probes.set_index("person")["rank"] > 1} | rates.endings(results.games)


def _identifications(sessions: pd.DataFrame) -> pd.DataFrame:
    return sessions[sessions.outcome != ""] if len(sessions) else sessions


def _among(results: Results, rows: pd.Index) -> Results:
    """The probes and games of ``rows``. If games mix those rows with others, as they do cues, there are none."""
    chosen, own = results.probes["clip"].isin(rows), set(rows)
    games = results.games[results.games["clip"].isin(own)]
    games = games if all(map(own.issuperset, games.rows)) else games[:0]
    return replace(results, probes=results.probes[chosen], scores=results.scores[chosen], games=games)


def _verdicts(games: pd.DataFrame) -> Figures:
    return {name: estimate for name, estimate in vars(rates.verdicts(games)).items() if estimate.n}


def _measures(results: Results, sessions: pd.DataFrame, strangers: pd.DataFrame | None) -> Measures:
    """The ``strangers`` of these games set the thresholds. With None, nothing is measured that needs one."""
    probes, figures, ranks, det = results.probes, {}, None, None
    if len(probes):
        ranks = metrics.rank_curve(probes["rank"], probes.person, results.scores.shape[1])
        ranks.low[-1] = 1  # Whoever comes is somewhere in the list.
        figures = {"errors": rates.errors(probes), "calibration_error": rates.calibration_error(probes)}
    if len(probes) and strangers is not None:
        det = rates.matching(results)
        figures["equal_error_rate"] = det.equal_error_rate
    figures |= _verdicts(results.games)
    if searches := None if strangers is None else rates.searching(results.games, strangers):
        figures |= {f"fnir_{fpir}": misses for fpir, misses in searches.misses_at.items()}
    if len(sessions):
        failed = np.concatenate([np.arange(row.n_attempts) < row.n_failed for row in sessions.itertuples()])
        figures["failure_to_acquire"] = metrics.rate(failed, sessions.person.repeat(sessions.n_attempts))
    return Measures(figures, ranks, det, searches)


def _one_response(probes: pd.DataFrame) -> OneResponse:
    bins, n_probes = probes.groupby(metrics.calibration_bins(probes.probability.to_numpy())), Counter(probes.person)
    mistakes = probes[probes["rank"] > 1].value_counts(["person", "predicted"])
    return OneResponse(
        errors=rates.errors(probes),
        calibration_error=rates.calibration_error(probes),
        calibration=[CalibrationBin(each.probability.mean(), rates.accuracy(each)) for _, each in bins],
        errors_by_person={person: rates.errors(each) for person, each in probes.groupby("person")},
        errors_by_cue={cue: rates.errors(each) for cue, each in probes.groupby("cue")},
        confusions=[Confusion(person, other, count, n_probes[person]) for (person, other), count in mistakes.items()],
    )
