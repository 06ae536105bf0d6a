"""The interactive games behind Figs. 9 to 11, among real people or a crowd grown with virtual ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.games import Game, play_games
from cuedid_game.evaluation.reproduce.bench import Bench, describe_once, enrol, enrolled_per_cue, paper_split
from cuedid_game.evaluation.reproduce.methods import METHODS
from cuedid_game.evaluation.splits import hold_out_strangers
from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.paper.virtual import blend_responses, draw_virtual_people

N_CUES = 10
GAMES_A_SPLIT = 3
GAMES_A_STRANGER = 5
GROWN_SPLITS = 2
VIRTUAL_PROBES_PER_CUE = 3

Games = dict[tuple[str, Strategy], list[Game]]
"""By method and strategy."""


@dataclass(frozen=True)
class Crowd:
    """``n_real`` of a data set's people enrol, with ``n_virtual`` blends of them. The others play as strangers."""

    dataset: Dataset
    n_real: int
    n_virtual: int = 0

    @property
    def label(self) -> str:
        virtual = f" + {self.n_virtual} virtual" if self.n_virtual else ""
        return f"{self.dataset.name}: {self.n_real} {self.dataset.origin}{virtual}"


def play_all(bench: Bench, crowd: Crowd, methods: Sequence[str]) -> Games:
    """Every game of every split. Games that an earlier figure played are not played again."""
    games: Games = bench.shared.setdefault(crowd, defaultdict(list))
    if new := [method for method in methods if (method, Strategy.RANDOM) not in games]:
        describe_once([METHODS[method] for method in new], crowd.dataset)
        n_splits = GROWN_SPLITS if crowd.n_virtual else None
        for split in bench.over_splits(_play_split, crowd, new, description=crowd.label, at_most=n_splits):
            for case, played in split.items():
                games[case] += played
    return {(method, strategy): games[method, strategy] for method in methods for strategy in Strategy}


def gather(crowd: Crowd, seed: int) -> tuple[Dataset, Dataset]:
    """The gallery and the probes. No probe is blended into the gallery, and no stranger into anyone."""
    dataset, random = crowd.dataset, np.random.default_rng(seed)
    split = hold_out_strangers(dataset, paper_split(dataset, seed), crowd.n_real, seed)
    gallery, probes = dataset.take(split.enrolled), dataset.take(split.probes)
    virtual = draw_virtual_people(gallery.people.tolist(), crowd.n_virtual, random)

    def grow(real: Dataset, per_cue: int) -> Dataset:
        blends = blend_responses(virtual, real.clips, real.people.tolist(), real.cues.tolist(), per_cue, random)
        rows = [*zip(real.clips, real.people, real.cues, real.visits, strict=True)]
        rows += [(clip, person, cue, cue) for clip, person, cue in zip(*blends, strict=True)]
        return Dataset.of(real.name, [Instance(*row) for row in rows], simulated=real.simulated)

    gallery, probes = grow(gallery, enrolled_per_cue(dataset)), grow(probes, VIRTUAL_PROBES_PER_CUE)
    # The paper draws each response from all of a player's probes, whatever their visit.
    return gallery, replace(probes, visits=probes.cues)


def _play_split(crowd: Crowd, methods: Sequence[str], seed: int) -> Games:
    gallery, probes = gather(crowd, seed)
    is_enrolled = np.isin(probes.people, gallery.people)
    players = [
        (np.flatnonzero(is_enrolled), 1 if crowd.n_virtual else GAMES_A_SPLIT),
        (np.flatnonzero(~is_enrolled), GAMES_A_STRANGER),
    ]
    games: Games = defaultdict(list)
    for method in methods:
        model = enrol(METHODS[method], gallery)
        for strategy, (rows, n_games) in product(Strategy, players):
            games[method, strategy] += play_games(
                model, probes, rows, strategy=strategy, n_games=n_games, max_cues=N_CUES, seed=seed
            )
    return games
