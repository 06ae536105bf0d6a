"""Precision against recall, for recognisers that may decline to answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cuedid_game.evaluation.metrics import Estimate, PrecisionRecall, precision_recall, rate
from cuedid_game.evaluation.walk.runs import Run
from cuedid_game.recognition.walk.limbs import Mixture
from cuedid_game.recognition.walk.recognizer import WalkRecognizer
from cuedid_game.skeleton import Clip

N_FOLDS = 10
MOST_POINTS = 200
THRESHOLDS = np.concatenate([np.geomspace(500, 0.1, 120), np.linspace(0, -5, 11)])
"""Of the sequential test, in log odds. Its posteriors soon round to 1."""


class Trial(NamedTuple):
    """The runs to learn from and those to test on."""

    learnt: list[Run]
    tested: list[Run]


class Answers(NamedTuple):
    """Of each probe: whose it is, who was named and how surely. A score of NaN means that it was declined."""

    people: np.ndarray
    named: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Curve:
    """``right`` is the share of the ``probes`` ("frames" or "runs") named rightly when none need be declined."""

    label: str
    probes: str
    right: Estimate
    points: PrecisionRecall

    def precision_at(self, answered: float) -> float:
        """At the strictest threshold that answers this share; NaN if none does."""
        enough = self.points.precision[self.points.answered >= answered]
        return float(enough[0]) if len(enough) else np.nan


def cross_validation(runs: list[Run]) -> Iterator[Trial]:
    """Each of ten spans of time is tested on what the other nine teach."""
    folds = _folds(runs, N_FOLDS)
    for k, fold in enumerate(folds):
        yield _trial(folds[:k] + folds[k + 1 :], fold)


def online(runs: list[Run]) -> Iterator[Trial]:
    """Each span is tested on what those before it teach."""
    folds = _folds(runs, N_FOLDS)
    for k in range(1, len(folds)):
        yield _trial(folds[:k], folds[k])


def half_and_half(runs: list[Run]) -> Trial:
    *first, second = _folds(runs, 2)
    return _trial(first, second)


def mixture_curve(label: str, trials: Sequence[Trial]) -> Curve:
    """Each frame is a probe."""
    people, named, scores = [], [], []
    for names, mixture, run in _with_mixtures(trials):
        leaders, log_odds = _leaders(mixture.log_prior + mixture.log_likelihoods(run.lengths))
        people += [run.person] * len(leaders)
        named += names[leaders].tolist()
        scores += log_odds.tolist()
    return curve_of(label, "frames", Answers(np.array(people), np.array(named), np.array(scores)))


def sequential_curve(label: str, trials: Sequence[Trial]) -> Curve:
    """Each run is a probe. It is answered at the first frame that reaches the threshold, or else declined."""
    people, right_at_end = [], []
    n_answered, n_right = np.zeros((2, len(THRESHOLDS)))
    for names, mixture, run in _with_mixtures(trials):
        leaders, log_odds = _leaders(mixture.log_prior + mixture.log_likelihoods(run.lengths).cumsum(axis=0))
        is_right = names[leaders] == run.person
        stops = np.searchsorted(np.maximum.accumulate(log_odds), THRESHOLDS)
        n_answered += stops < len(leaders)
        n_right += np.append(is_right, False)[stops]
        people.append(run.person)
        right_at_end.append(is_right[-1])
    used = n_answered > 0
    n_answered, n_right = n_answered[used], n_right[used]
    points = PrecisionRecall(n_right / n_answered, n_right / len(people), n_answered / len(people), THRESHOLDS[used])
    return Curve(label, "runs", rate(right_at_end, people), points)


def our_answers(trials: Sequence[Trial], walks: Sequence[Clip]) -> Answers:
    """CuedId's method on each tested run. It learns from the whole ``walks`` that the other runs were cut from."""
    people, named, scores = [], [], []
    for learnt, tested in (trial for trial in trials if trial.tested):
        owners = {run.walk: run.person for run in learnt}
        recognizer = WalkRecognizer().fit([walks[row] for row in owners], owners.values())
        probabilities = recognizer.predict_proba([run.clip for run in tested])
        people += [run.person for run in tested]
        named += recognizer.classes_[probabilities.argmax(axis=1)].tolist()
        scores += probabilities.max(axis=1).tolist()
    return Answers(np.array(people), np.array(named), np.array(scores))


def curve_of(label: str, probes: str, answers: Answers) -> Curve:
    given = ~np.isnan(answers.scores)
    is_right = given & (answers.named == answers.people)
    precision, recall, answered, threshold = precision_recall(answers.scores[given], is_right[given])
    shown = np.unique(np.linspace(0, len(threshold) - 1, min(MOST_POINTS, len(threshold))).astype(int))
    share = given.sum() / max(len(given), 1)
    points = PrecisionRecall(precision[shown], recall[shown] * share, answered[shown] * share, threshold[shown])
    return Curve(label, probes, rate(is_right, answers.people), points)


def _folds(runs: list[Run], n_folds: int) -> list[list[Run]]:
    """Spans of equally many walks, in time order. No walk is split, as its parts are near copies."""
    walks = np.unique([run.walk for run in runs])
    spans = [set(span.tolist()) for span in np.array_split(walks, n_folds) if len(span)]
    return [[run for run in runs if run.walk in span] for span in spans] or [[]]


def _trial(learnt_folds: list[list[Run]], tested: list[Run]) -> Trial:
    """Runs of people who are not known yet are left out: a closed set has no answer for them."""
    learnt = [run for fold in learnt_folds for run in fold]
    known = {run.person for run in learnt}
    return Trial(learnt, [run for run in tested if run.person in known])


def _with_mixtures(trials: Sequence[Trial]) -> Iterator[tuple[np.ndarray, Mixture, Run]]:
    """Each tested run, with the people whom its trial has learnt and their mixture."""
    for learnt, tested in (trial for trial in trials if trial.tested):
        frames: dict[str, list[np.ndarray]] = {}
        for run in learnt:
            frames.setdefault(run.person, []).append(run.lengths)
        names, mixture = np.array(list(frames)), Mixture([np.concatenate(parts) for parts in frames.values()])
        yield from ((names, mixture, run) for run in tested)


def _leaders(log_posteriors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (frames, people) up to a constant a row: each frame's most probable person, and their log odds."""
    frames, leaders = np.arange(len(log_posteriors)), log_posteriors.argmax(axis=1)
    rivals = np.exp(np.maximum(log_posteriors - log_posteriors[frames, leaders, None], -700))
    rivals[frames, leaders] = 0
    return leaders, -np.log(rivals.sum(axis=1) + 1e-305)
