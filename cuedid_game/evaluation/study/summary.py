"""Raw scores reduced to the rates and curves that a report shows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cuedid_game.evaluation import metrics
from cuedid_game.evaluation.games import Game, curves
from cuedid_game.evaluation.metrics import Band, Estimate
from cuedid_game.evaluation.study.scores import Scores
from cuedid_game.recognition.verdict import Outcome

N_RANKS = 10
DAY_BINS = {"same day": 0, "1 to 6": 1, "7 to 29": 7, "30 to 89": 30, "90 or more": 90}
THRESHOLDS = 1 / (1 + np.exp(-np.arange(-12, 36.1, 0.25)))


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
    rank_curve: Band
    calibration: list[CalibrationBin]
    errors_by_person: dict[str, Estimate]
    errors_by_cue: dict[str, Estimate]
    errors_by_days: dict[str, Estimate]
    confusions: list[Confusion]


@dataclass(frozen=True)
class AfterEachCue:
    """With everyone enrolled, and play going on to the limit whatever the verdict."""

    n_games: int
    true_probability: Band
    hit_rate: Band


@dataclass(frozen=True)
class Verdicts:
    """With strangers held out. The first six concern enrolled players; cues and seconds count undecided games too."""

    named_rightly: Estimate
    named_wrongly: Estimate
    called_stranger: Estimate
    undecided: Estimate
    cues: Estimate
    seconds: Estimate
    strangers_named: Estimate
    strangers_told: Estimate
    strangers_undecided: Estimate
    stranger_cues: Estimate


@dataclass(frozen=True)
class TradeOff:
    """Were players named at each of ``thresholds``: the enrolled who are not named rightly, and strangers named."""

    thresholds: np.ndarray
    misses: Band
    false_accepts: Band


@dataclass(frozen=True)
class Summary:
    """The results for one kind of evidence. Dictionaries are keyed by strategy; what was not measured is empty."""

    one_response: OneResponse | None
    after_each_cue: dict[str, AfterEachCue]
    verdicts: dict[str, Verdicts]
    trade_off: TradeOff | None


def summarise(scores: Scores, n_people: int, strategies: Sequence[str]) -> Summary:
    closed = {strategy: scores.games("closed", strategy) for strategy in strategies}
    return Summary(
        _one_response(scores, n_people) if scores.probes else None,
        {strategy: _after_each_cue(games) for strategy, games in closed.items() if games},
        {strategy: _verdicts(scores.games("open", strategy)) for strategy in strategies},
        _trade_off(scores.games("open", strategies[0])),
    )


def _one_response(scores: Scores, n_people: int) -> OneResponse:
    people, cues, clips, places, stated, days = map(
        scores.column, ("person", "cue", "clip", "rank", "probability", "days_elapsed")
    )
    wrong = places > 1

    def rate(events: np.ndarray, chosen: np.ndarray) -> Estimate:
        return metrics.rate(events[chosen], people[chosen], n_distinct=len(set(clips[chosen])))

    bins = metrics.calibration_bins(stated)
    ages = np.where(np.isnan(days), 0, np.digitize(days, list(DAY_BINS.values())))
    n_probes = Counter(people.tolist())
    mistakes = Counter((probe.person, probe.predicted) for probe in scores.probes if probe.person != probe.predicted)
    return OneResponse(
        errors=rate(wrong, np.ones_like(wrong)),
        calibration_error=metrics.calibration_error(stated, ~wrong, people),
        rank_curve=metrics.rank_curve(places, people, min(N_RANKS, n_people)),
        calibration=[CalibrationBin(float(stated[bins == k].mean()), rate(~wrong, bins == k)) for k in np.unique(bins)],
        errors_by_person={person: rate(wrong, people == person) for person in sorted(n_probes)},
        errors_by_cue={cue: rate(wrong, cues == cue) for cue in np.unique(cues).tolist()},
        errors_by_days={name: rate(wrong, ages == k) for k, name in enumerate(DAY_BINS, 1) if k in ages},
        confusions=[Confusion(*pair, count, n_probes[pair[0]]) for pair, count in mistakes.most_common()],
    )


def _after_each_cue(games: Sequence[Game]) -> AfterEachCue:
    hits, people = curves(games, "hit")
    rates = [metrics.rate(step, people, _n_distinct(games)) for step in hits.T]
    hit_rate = Band(*np.array([(each.value, each.low, each.high) for each in rates]).T)
    return AfterEachCue(len(games), metrics.band(*curves(games, "true_probability")), hit_rate)


def _n_distinct(games: Sequence[Game]) -> int:
    """Games that open with the same response are close to being the same game."""
    return len({game.rows[0] for game in games})


def _verdicts(games: Sequence[Game]) -> Verdicts:
    enrolled, strangers = by_enrolment(games)

    def share(among: list[Game], event: Callable[[Game], bool]) -> Estimate:
        return metrics.rate([event(game) for game in among], [game.person for game in among], _n_distinct(among))

    def ending(among: list[Game], outcome: Outcome) -> Estimate:
        return share(among, lambda game: game.verdict.outcome == outcome)

    def mean(among: list[Game], measure: Callable[[Game], float]) -> Estimate:
        return metrics.mean([measure(game) for game in among], [game.person for game in among])

    return Verdicts(
        named_rightly=share(enrolled, lambda game: game.verdict.person == game.person),
        named_wrongly=share(enrolled, lambda game: game.verdict.person not in (None, game.person)),
        called_stranger=ending(enrolled, Outcome.STRANGER),
        undecided=ending(enrolled, Outcome.UNDECIDED),
        cues=mean(enrolled, lambda game: len(game.cues)),
        seconds=mean(enrolled, lambda game: game.seconds),
        strangers_named=ending(strangers, Outcome.KNOWN),
        strangers_told=ending(strangers, Outcome.STRANGER),
        strangers_undecided=ending(strangers, Outcome.UNDECIDED),
        stranger_cues=mean(strangers, lambda game: len(game.cues)),
    )


def by_enrolment(games: Sequence[Game]) -> tuple[list[Game], list[Game]]:
    """The games of enrolled players, and those of strangers."""
    return [game for game in games if not game.is_stranger], [game for game in games if game.is_stranger]


def _trade_off(games: Sequence[Game]) -> TradeOff | None:
    enrolled, strangers = by_enrolment(games)
    if not enrolled or not strangers:
        return None
    return TradeOff(
        THRESHOLDS,
        metrics.band([~_naming(game)[1] for game in enrolled], [game.person for game in enrolled]),
        metrics.band([_naming(game)[0] for game in strangers], [game.person for game in strangers]),
    )


def _naming(game: Game) -> tuple[np.ndarray, np.ndarray]:
    """For each threshold, whether the player would have been named, and named rightly, on first reaching it."""
    end = len(game.cues) if game.verdict.outcome == Outcome.STRANGER else None
    reached = game.best_probability[:end, None] >= THRESHOLDS
    named = reached.any(axis=0)
    return named, named & game.hit[reached.argmax(axis=0)]
