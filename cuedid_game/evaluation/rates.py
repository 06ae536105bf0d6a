"""The runner's raw results as the rates and curves that reports and benchmarks show. Names follow ISO/IEC 19795-1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cuedid_game.evaluation import metrics
from cuedid_game.evaluation.metrics import Band, Estimate, TradeOff
from cuedid_game.evaluation.runner import RAN_OUT, Results
from cuedid_game.recognition.verdict import Outcome

FPIRS = (0.01, 0.05)
"""The shares of strangers named, at which the misses are reported."""

MEASURES = {
    "errors": "Errors from one response",
    "equal_error_rate": "Equal error rate",
    "calibration_error": "Calibration error",
    "named_rightly": "Enrolled, named rightly",
    "named_wrongly": "Enrolled, named wrongly",
    "called_stranger": "Enrolled, called a stranger",
    "undecided": "Enrolled, undecided",
    "ran_out": "Enrolled, ran out of responses",
    "cues": "Enrolled, cues to a verdict",
    "seconds": "Enrolled, seconds to a verdict",
    "strangers_told": "Strangers, rightly told so",
    "strangers_named": "Strangers, given a name",
    "strangers_undecided": "Strangers, undecided",
    "strangers_ran_out": "Strangers, ran out of responses",
    "stranger_cues": "Strangers, cues to a verdict",
    **{f"fnir_{fpir}": f"FNIR at {fpir:.0%} FPIR" for fpir in FPIRS},
    "failure_to_acquire": "Failure to acquire",
}
"""What a table calls each figure."""
MEANS = ("cues", "seconds", "stranger_cues")
"""Of the measures, these and the calibration error are no shares."""


@dataclass(frozen=True)
class Verdicts:
    """How games ended. Each side's shares add up to 1. A game that ran out has no length, and is in no mean."""

    named_rightly: Estimate
    named_wrongly: Estimate
    called_stranger: Estimate
    undecided: Estimate
    ran_out: Estimate
    cues: Estimate
    seconds: Estimate
    strangers_told: Estimate
    strangers_named: Estimate
    strangers_undecided: Estimate
    strangers_ran_out: Estimate
    stranger_cues: Estimate


@dataclass(frozen=True)
class AfterEachCue:
    """A point is the mean of the games that had so many responses to play."""

    n_games: int
    true_probability: Band
    hit_rate: Band


def cell(measure: str, estimate: Estimate) -> str:
    """A figure of `MEASURES`, as a table shows it."""
    if measure == "calibration_error":
        return estimate.number(3)
    return estimate.number() if measure in MEANS else estimate.percent()


def errors(probes: pd.DataFrame) -> Estimate:
    """The share of probes whose most probable person is not the true one."""
    return metrics.rate(probes["rank"] > 1, probes.person)


def accuracy(probes: pd.DataFrame) -> Estimate:
    return metrics.rate(probes["rank"] == 1, probes.person)


def calibration_error(probes: pd.DataFrame) -> Estimate:
    return metrics.calibration_error(probes.probability.to_numpy(), probes["rank"].to_numpy() == 1, probes.person)


def comparisons(results: Results) -> tuple[np.ndarray, np.ndarray]:
    """The mated score of each probe, and (probes, people) its non-mated ones, with NaN in the mated one's place."""
    others = results.scores.to_numpy(copy=True)
    mates = np.arange(len(others)), results.scores.columns.get_indexer(results.probes.person)
    mated = others[mates]
    others[mates] = np.nan
    return mated, others


def matching(results: Results) -> TradeOff:
    """FNMR against FMR, when one response is compared with one person."""
    mated, others = comparisons(results)
    return metrics.trade_off(mated, results.probes.person, others, results.probes.person)


def searching(games: pd.DataFrame, strangers: pd.DataFrame | None = None) -> TradeOff | None:
    """FNIR against FPIR, as the bar for a name varies. Other games' ``strangers`` may set that bar."""
    strangers = games if strangers is None else strangers
    enrolled, strangers = games[games.is_stranger.eq(False)], strangers[strangers.is_stranger.eq(True)]
    if enrolled.empty or strangers.empty:
        return None
    return metrics.trade_off(enrolled.score, enrolled.person, strangers.score, strangers.person, FPIRS)


def endings(games: pd.DataFrame) -> dict[str, pd.Series]:
    """For each field of `Verdicts`, its value in each game that it concerns, indexed by the player.

    ``games`` were played by the runner or live, and have those columns of `GameResult` that tell how they ended.
    """
    enrolled, strangers = (games[games.is_stranger.eq(side)].set_index("person") for side in (False, True))
    is_named, is_right = enrolled.outcome == Outcome.KNOWN, enrolled.named == enrolled.index
    return {
        "named_rightly": is_named & is_right,
        "named_wrongly": is_named & ~is_right,
        "called_stranger": enrolled.outcome == Outcome.STRANGER,
        "undecided": enrolled.outcome == Outcome.UNDECIDED,
        "ran_out": enrolled.outcome == RAN_OUT,
        "cues": enrolled.n_cues[enrolled.outcome != RAN_OUT],
        "seconds": enrolled.seconds[enrolled.outcome != RAN_OUT],
        "strangers_told": strangers.outcome == Outcome.STRANGER,
        "strangers_named": strangers.outcome == Outcome.KNOWN,
        "strangers_undecided": strangers.outcome == Outcome.UNDECIDED,
        "strangers_ran_out": strangers.outcome == RAN_OUT,
        "stranger_cues": strangers.n_cues[strangers.outcome != RAN_OUT],
    }


def verdicts(games: pd.DataFrame) -> Verdicts:
    cues = (1, games.max_cues.max())
    limits = dict(zip(MEANS, (cues, (0, np.inf), cues), strict=True))
    return Verdicts(
        **{
            name: metrics.mean(each, each.index, *limits[name]) if name in MEANS else metrics.rate(each, each.index)
            for name, each in endings(games).items()
        }
    )


def curves(games: pd.DataFrame, name: str) -> np.ndarray:
    """One of the games' curves as (games, cues), with NaN after a game's last response."""
    lengths = games[name].map(len).to_numpy()
    padded = np.full((len(games), lengths.max()), np.nan)
    padded[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(games[name].tolist())
    return padded


def after_each_cue(games: pd.DataFrame) -> AfterEachCue:
    return AfterEachCue(
        len(games), *(metrics.band(curves(games, n), games.person) for n in ("true_probability", "hit"))
    )
