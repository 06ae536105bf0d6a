"""The one place where estimators are fitted and probed: response by response, and in whole identifications.

An estimator has ``fit(clips, people)``, ``predict_proba(clips)`` and ``classes_``. It is given cues and visits if it
takes them, and plays games if it has the ``start`` of either recogniser.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from inspect import signature
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import clone

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.metrics import NEVER, log_odds, ranks
from cuedid_game.evaluation.parallel import run_all
from cuedid_game.evaluation.splits import Split, group_rows
from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.recognizer import MAX_CUES
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.recognition.walk.recognizer import WalkRecognizer
from cuedid_game.skeleton import Clip

RAN_OUT = "ran-out"
"""The outcome of a game whose recorded responses ended before its verdict and before the cue limit."""


@dataclass(frozen=True)
class Play:
    """How each probed person is identified, ``n_games`` times. A walker's game is one clip.

    Attributes
    ----------
    n_stranger_games
        For those who are not enrolled, if it differs.
    claims
        With "true", the enrolled claim their own name. Strangers, and with "false" everyone, claim someone else's.
    """

    strategy: str = Strategy.INFORMATION_GAIN
    n_games: int = 3
    n_stranger_games: int | None = None
    max_cues: int = MAX_CUES
    stop_at_verdict: bool = True
    claims: Literal["", "true", "false"] = ""


@dataclass(frozen=True)
class Fold:
    """One fit. If ``scored``, every probe of an enrolled person is also scored on its own.

    Folds with consecutive seeds take a person's visits in turn. ``gallery`` is a label for the games.
    """

    split: Split
    seed: int = 0
    plays: Sequence[Play] = ()
    scored: bool = True
    gallery: str = ""


@dataclass(frozen=True)
class GameResult:
    """One identification. The curves have an entry for each response that was played.

    Attributes
    ----------
    rows, seconds
        Of the responses up to the verdict: their rows in the data set, and their length in all.
    score
        The highest log odds that any enrolled person reached, or `NEVER` if that was not the enrolled player.
    true_probability
        The posterior of the truth: the player, or "a stranger" if they are not enrolled.
    best_log_odds, hit
        Of the most probable enrolled person, and whether that is the player.
    """

    split: int
    gallery: str
    strategy: str
    clip: int
    person: str
    is_stranger: bool
    outcome: str
    named: str | None
    probability: float
    n_cues: int
    max_cues: int
    seconds: float
    score: float
    rows: tuple[int, ...]
    true_probability: np.ndarray
    best_log_odds: np.ndarray
    hit: np.ndarray


@dataclass(frozen=True)
class Results:
    """One method's raw results.

    Attributes
    ----------
    probes
        A row for each scored probe: split, clip (its row in the data set), person, predicted, probability,
        true_probability and rank.
    scores
        The same rows, with a column for each enrolled person: the log odds that it is them.
    games
        A row for each `GameResult`.
    ran
        What the fitted models said of themselves.
    """

    probes: pd.DataFrame
    scores: pd.DataFrame
    games: pd.DataFrame
    ran: tuple[str, ...]

    @classmethod
    def join(cls, parts: Sequence["Results"]) -> "Results":
        def table(name: str) -> pd.DataFrame:
            tables = [getattr(part, name) for part in parts]
            return pd.concat([each for each in tables if len(each)] or tables[:1], ignore_index=True)

        ran = tuple(dict.fromkeys(text for part in parts for text in part.ran))
        return cls(table("probes"), table("scores"), table("games"), ran)


class _Sitting(NamedTuple):
    """What one game may draw on: a player's responses, in random order."""

    person: str
    rows: np.ndarray
    cues: list[str]
    clips: list[Clip]
    seed: int


class _Task(NamedTuple):
    """A fold with only the clips that it needs, since they travel to another process."""

    fold: Fold
    gallery: Dataset
    rows: np.ndarray
    probes: Dataset
    sittings: list[tuple[Play, _Sitting]]


def run(
    methods: Mapping[str, Any],
    dataset: Dataset,
    folds: Iterable[Fold],
    *,
    change: Callable[[Clip], Clip] | None = None,
    action_known: bool = True,
    jobs: int = -1,
    progress: str = "",
) -> dict[str, Results]:
    """The results of each of the unfitted ``methods``, all on the same probes and the same draws.

    ``change`` is applied to the probes and to a top-up, not to the enrolment. Unless ``action_known``, no method is
    told which cue a probe answers. ``jobs`` and ``progress`` are those of `run_all`.
    """
    folds, probed = list(folds), dataset
    if change:
        rows = {row for each in folds for row in (*each.split.probes.tolist(), *each.split.topped_up)}
        probed = replace(dataset, clips=[change(clip) if k in rows else clip for k, clip in enumerate(dataset.clips)])
    work, parts, scored = partial(_run_fold, methods, action_known), [], [each for each in folds if each.scored]
    if len(scored) == 1:  # Its clips would take longer to send to another process than to score here.
        parts.append(work(_task(replace(scored[0], plays=()), dataset, probed)))
        folds = [replace(each, scored=False) for each in folds if each.plays]
    tasks = [_task(each, dataset, probed) for each in folds]
    if len(scored) > effective_n_jobs(jobs) > 1:
        _describe_once(methods, tasks)
    parts += run_all(work, tasks, jobs, progress)
    return {name: Results.join([part[name] for part in parts]) for name in methods}


def enrol(method: Any, gallery: Dataset) -> Any:
    """A fitted copy of ``method``. As in the game, dated sessions of one day make one visit."""
    undated = np.isnan(gallery.days).any()
    visits = gallery.visits if undated else gallery.days.astype(int).astype("datetime64[D]").astype(str)
    labels = {"cues": gallery.cues.tolist(), "visits": visits.tolist()}
    model = clone(method, safe=False)
    _call(model.fit, gallery.clips, gallery.people.tolist(), **labels)
    return model


def _call(function: Callable[..., Any], *arguments: Any, **labels: Any) -> Any:
    taken = signature(function).parameters
    return function(*arguments, **{name: value for name, value in labels.items() if name in taken})


def _task(fold: Fold, dataset: Dataset, probed: Dataset) -> _Task:
    gallery, probes = dataset.take(fold.split.enrolled), fold.split.probes
    topped_up = set(fold.split.topped_up)
    gallery.clips[:] = [(probed if row in topped_up else dataset).clips[row] for row in fold.split.enrolled.tolist()]
    rows = probes[np.isin(dataset.people[probes], gallery.people) & fold.scored]
    sittings = [(play, each) for play in fold.plays for each in _draw(probed, fold, play, set(gallery.people))]
    return _Task(fold, gallery, rows, probed.take(rows), sittings)


def _draw(dataset: Dataset, fold: Fold, play: Play, enrolled: set[str]) -> Iterator[_Sitting]:
    """A game keeps to one visit, unless each visit holds a single cue of several, as in MSRC-12."""
    rng, probes = np.random.default_rng(fold.seed), fold.split.probes
    by_visit = len(set(zip(dataset.visits[probes], dataset.cues[probes], strict=True))) > len(
        set(dataset.visits[probes])
    )
    by_visit |= len(set(dataset.cues[probes])) == 1
    for place, rows in enumerate(group_rows(probes, dataset.people)):
        person, visits = str(dataset.people[rows[0]]), group_rows(rows, dataset.visits) if by_visit else [rows]
        n_games = play.n_games if person in enrolled or play.n_stranger_games is None else play.n_stranger_games
        for turn in range(n_games):
            drawn = rng.permutation(visits[(place + fold.seed * n_games + turn) % len(visits)])
            drawn = np.concatenate([each[: play.max_cues] for each in group_rows(drawn, dataset.cues)])
            clips = [dataset.clips[row] for row in drawn]
            yield _Sitting(person, drawn, dataset.cues[drawn].tolist(), clips, int(rng.integers(2**32)))


def _describe_once(methods: Mapping[str, Any], tasks: Sequence[_Task]) -> None:
    """Leave each method's features on the clips that several folds use, so that they travel ready made."""
    uses: dict[Clip, list[str]] = defaultdict(list)
    for part in (part for task in tasks for part in (task.gallery, task.probes)):
        for clip, cue in zip(part.clips, part.cues.tolist(), strict=True):
            uses[clip].append(cue)
    shared, gallery = {clip: cues[0] for clip, cues in uses.items() if len(cues) > 1}, tasks[0].gallery
    for method in methods.values() if shared else ():
        model = enrol(method, gallery.take(np.isin(gallery.people, np.unique(gallery.people)[:2])))
        _call(model.predict_proba, list(shared), cues=list(shared.values()))


def _run_fold(methods: Mapping[str, Any], action_known: bool, task: _Task) -> dict[str, Results]:
    results = {}
    for name, method in methods.items():
        model = enrol(method, task.gallery)
        sittings = task.sittings if hasattr(model, "start") else []
        games = [vars(_play(model, task.fold, *each, action_known)) for each in sittings]
        results[name] = Results(
            *_score(model, task, action_known),
            pd.DataFrame(games, columns=[field.name for field in fields(GameResult)]),
            (model.describe() if hasattr(model, "describe") else repr(method),),
        )
    return results


def _score(model: Any, task: _Task, action_known: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    probes, people = task.probes, np.asarray(model.classes_)
    probabilities = np.empty((0, len(people)))
    if len(probes):
        probabilities = _call(model.predict_proba, probes.clips, cues=probes.cues.tolist() if action_known else None)
    truth = pd.Index(people).get_indexer(probes.people)
    columns = {
        "split": task.fold.seed,
        "clip": task.rows,
        "person": probes.people,
        "predicted": people[probabilities.argmax(axis=1)],
        "probability": probabilities.max(axis=1),
        "true_probability": probabilities[np.arange(len(probes)), truth],
        "rank": ranks(probabilities, truth),
    }
    return pd.DataFrame(columns), pd.DataFrame(log_odds(probabilities), columns=people)


def _play(model: Any, fold: Fold, play: Play, sitting: _Sitting, action_known: bool) -> GameResult:
    person, people = sitting.person, model.classes_.tolist()
    is_stranger, claim = person not in people, None
    if play.claims:
        others = [other for other in people if other != person] or [person]
        claim = person if play.claims == "true" and not is_stranger else others[sitting.seed % len(others)]
    looks = (
        _walk(model, sitting, claim)
        if isinstance(model, WalkRecognizer)
        else _answer(model, sitting, claim, play, action_known)
    )
    used, posteriors, verdict = [], [], None
    for place, posterior, reached in looks:
        used += [place] * (verdict is None)
        posteriors.append([*(posterior.get(name, 0.0) for name in people), posterior[STRANGER]])
        verdict = reached
        if verdict and play.stop_at_verdict:
            break
    beliefs, truth = np.array(posteriors), -1 if is_stranger else people.index(person)
    leaders = beliefs[:, :-1].argmax(axis=1)
    odds = log_odds(beliefs)[np.arange(len(beliefs)), leaders]
    # Whoever is told that they are a stranger plays no further.
    peak = odds[: len(used) if verdict and verdict.outcome == Outcome.STRANGER else None].argmax()
    rows = tuple(sitting.rows[used].tolist())
    return GameResult(
        *(fold.seed, fold.gallery, str(play.strategy), rows[0], person, is_stranger),
        *((verdict.outcome.value, verdict.person, verdict.probability) if verdict else (RAN_OUT, None, np.nan)),
        n_cues=len(used),
        max_cues=play.max_cues,
        seconds=round(sum(sitting.clips[place].duration_s for place in used), 3),
        score=odds[peak] if is_stranger or leaders[peak] == truth else NEVER,
        rows=rows,
        true_probability=beliefs[:, truth],
        best_log_odds=odds,
        hit=leaders == truth,
    )


Looks = Iterator[tuple[int, dict[str, float], Verdict | None]]
"""After each response: its place in the sitting, the posterior, and the verdict if there is one by now."""


def _answer(model: Any, sitting: _Sitting, claim: str | None, play: Play, action_known: bool) -> Looks:
    """The live game's own engine chooses among the cues to which the player has an unused response."""
    unused = {cue: [k for k, each in enumerate(sitting.cues) if each == cue] for cue in sorted(set(sitting.cues))}
    engine = model.start(
        cues=list(unused), max_cues=play.max_cues, strategy=play.strategy, random_state=sitting.seed, claim=claim
    )
    for _ in range(min(play.max_cues, len(sitting.clips))):
        cue = engine.next_cue()
        place = unused[cue].pop()
        engine.observe(cue if action_known else None, sitting.clips[place])
        if not unused[cue]:
            engine.cues.remove(cue)
        yield place, engine.posterior, engine.verdict


def _walk(model: WalkRecognizer, sitting: _Sitting, claim: str | None) -> Looks:
    engine = model.start(claim=claim)
    engine.observe(sitting.clips[0])
    verdict = engine.finish()
    yield 0, engine.posterior, verdict
