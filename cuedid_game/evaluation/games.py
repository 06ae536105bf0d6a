"""Interactive identifications of recorded people, through the engine that the game itself uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.splits import group_rows
from cuedid_game.recognition.identification import Identification, Strategy
from cuedid_game.recognition.recognizer import MAX_CUES
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict


class Identifier(Protocol):
    """A fitted recogniser."""

    def start(self, *, cues: list[str], max_cues: int, strategy: str, random_state: int) -> Identification: ...


@dataclass(frozen=True, eq=False)
class Game:
    """One identification. The curves have one entry for each cue up to the limit, and stay level once play stops.

    Attributes
    ----------
    cues, rows, seconds
        The cues shown up to the verdict, their responses' rows in the data set, and those responses' length in all.
    n_available
        The cue limit, or the number of the player's responses if that is less.
    true_probability
        The posterior of the truth: the player, or "a stranger" if they are not enrolled.
    best_probability, hit
        The posterior of the most probable enrolled person, and whether that is the player.
    stranger_probability
        The posterior of "a stranger".
    """

    person: str
    is_stranger: bool
    verdict: Verdict
    cues: tuple[str, ...]
    rows: tuple[int, ...]
    seconds: float
    n_available: int
    true_probability: np.ndarray
    best_probability: np.ndarray
    hit: np.ndarray
    stranger_probability: np.ndarray

    @property
    def is_right(self) -> bool:
        """Whether the verdict gave an enrolled player their name, or told a stranger so."""
        return self.verdict.outcome == Outcome.STRANGER if self.is_stranger else self.verdict.person == self.person


def play_games(
    model: Identifier,
    dataset: Dataset,
    probes: np.ndarray,
    *,
    strategy: str = Strategy.INFORMATION_GAIN,
    n_games: int = 10,
    max_cues: int = MAX_CUES,
    stop_at_verdict: bool = False,
    action_known: bool = True,
    seed: int = 0,
) -> list[Game]:
    """Identify each person among ``probes`` (rows of ``dataset``) ``n_games`` times.

    A cue is answered by one of the player's probes for it, drawn at random and never twice in a game. A game keeps to
    one visit, unless each visit holds a single cue, as in MSRC-12. The same seed gives each strategy the same draws.
    Unless ``action_known``, the engine is not told which cue a response answers.
    """
    rng = np.random.default_rng(seed)
    by_visit = len(group_rows(probes, dataset.visits, dataset.cues)) > len(group_rows(probes, dataset.visits))
    games = []
    for rows in group_rows(probes, dataset.people):
        sittings = group_rows(rows, dataset.visits) if by_visit else [rows]
        for turn in np.resize(rng.permutation(len(sittings)), n_games):
            responses = group_rows(rng.permutation(sittings[turn]), dataset.cues)
            unused = dict(sorted((str(dataset.cues[group[0]]), group.tolist()) for group in responses))
            limit = min(max_cues, len(sittings[turn]))
            engine = model.start(
                cues=list(unused), max_cues=limit, strategy=strategy, random_state=int(rng.integers(2**32))
            )
            games.append(_play(engine, dataset, unused, max_cues, stop_at_verdict, action_known))
    return games


def curves(games: Sequence[Game], name: str) -> tuple[np.ndarray, list[str]]:
    """One of the games' curves as (games, cues), with each game's player: the arguments of `metrics.band`."""
    return np.array([getattr(game, name) for game in games]), [game.person for game in games]


def _play(
    engine: Identification, dataset: Dataset, unused: dict[str, list[int]], n_steps: int, stop: bool, action_known: bool
) -> Game:
    person = str(dataset.people[unused[engine.cues[0]][0]])
    is_stranger = person == STRANGER or person not in engine.posterior
    steps: list[tuple[float, float, bool, float]] = []
    rows = []
    while len(steps) < engine.max_cues and not (stop and engine.verdict):
        cue = engine.next_cue()
        row = unused[cue].pop()
        if engine.verdict is None:
            rows.append(row)
        engine.observe(cue if action_known else None, dataset.clips[row])
        steps.append(_read(engine.posterior, person))
        if not unused[cue]:
            engine.cues.remove(cue)
    assert engine.verdict is not None
    cues, seconds = tuple(dataset.cues[rows].tolist()), sum(dataset.clips[row].duration_s for row in rows)
    true, best, hit, stranger = np.array(steps + steps[-1:] * (n_steps - len(steps))).T
    return Game(
        person, is_stranger, engine.verdict, cues, tuple(rows), seconds, engine.max_cues, true, best, hit > 0, stranger
    )


def _read(posterior: dict[str, float], person: str) -> tuple[float, float, bool, float]:
    stranger = posterior.pop(STRANGER)
    best = max(posterior, key=posterior.__getitem__)
    return posterior.get(person, stranger), posterior[best], best == person, stranger
