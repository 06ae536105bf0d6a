"""Fit the calibration of the game and of the walk-by mode again.

python -m tools.tune FOLDER               writes assets/calibration.npz, from all the data
python -m tools.tune FOLDER --folds DIR   writes one file for each data set, from which that data set was left out

FOLDER holds the unpacked data sets and the four tables of docs/datasets.md.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from joblib import Memory

from cuedid_game.recognition.calibration import FILE, Calibration, Population
from cuedid_game.recognition.features import GROUPS_OF, N_SETUP, Features, mean_seen, means_by
from cuedid_game.recognition.style.features import RESPONSE
from cuedid_game.recognition.templates import liveliness
from cuedid_game.recognition.walk.features import WALK
from tools.tune.corpora import NAMES, Corpus, read_corpora
from tools.tune.episodes import Episode, Examples
from tools.tune.network import fit_network, with_doubt, with_sureness

N_GALLERIES = {"both": 300, "motion": 200, "body": 150}
"""For each corpus. Those of walks, being fewer, have twice as many."""


def fit(corpora: Sequence[Corpus], evidence: Sequence[str]) -> Calibration:
    """The game and the walk-by mode share the match of a network. Each has its own doubt and sureness."""
    real = [corpus for corpus in corpora if corpus.is_as_recorded]
    populations, networks = {features.name: fit_population(real, features) for features in (RESPONSE, WALK)}, {}
    for kind in evidence:
        examples = draw_examples(corpora, kind, populations)
        network = fit_network(examples)
        for name in np.unique(examples.features):
            own = examples.take(examples.features == name)
            networks[f"{name} {kind}"] = with_sureness(with_doubt(network, own), own)
    return Calibration(populations, networks)


def fit_population(corpora: Sequence[Corpus], features: Features) -> Population:
    """Each variance is the median of the data sets', so that no one tracker sets it."""
    corpora = [corpus for corpus in corpora if corpus.features == features]

    def typical(variances: list[np.ndarray]) -> np.ndarray:
        logs = np.ma.median(np.ma.masked_invalid(np.log(np.array(variances)[:, : len(features)] + 1e-6)), axis=0)
        # What no data set has, such as the place of a hit, is taken to be like the rest of its group.
        usual = np.array([np.ma.median(logs[features.groups == group]) for group in range(features.groups.max() + 1)])
        return np.exp(logs.filled(usual[features.groups])).astype(np.float32)

    def shifts(corpus: Corpus, variants: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(
            [means_by(rows - corpus.rows, corpus.people, corpus.people.max() + 1) for rows in variants]
        )

    simulated = typical([_variance(shifts(corpus, corpus.by_sensors + corpus.by_stances)) for corpus in corpora])
    real = [
        _variance(np.concatenate(corpus.moves))
        for corpus in corpora
        if "setup" in corpus.labels.labels and corpus.moves
    ]
    return Population(
        between=typical([_variance(corpus.parts[0]) for corpus in corpora]),
        noise=typical(
            [
                np.square(1.48 * np.ma.median(np.ma.masked_invalid(np.abs(corpus.parts[1])), axis=0).filled(np.nan))
                for corpus in corpora
            ]
        ),
        drift=np.sqrt(simulated * typical(real)) if real else simulated,
        liveliness=typical(
            [
                liveliness(corpus.rows[:, :-N_SETUP], features.swings(corpus.rows), corpus.people)
                + 0 * mean_seen(corpus.rows[:, :-N_SETUP])
                for corpus in corpora
            ]
        ),
    )


def _variance(differences: np.ndarray) -> np.ndarray:
    """From the mean deviation, which outliers sway less than the mean square."""
    return np.square(1.25 * mean_seen(np.abs(differences)))


def draw_examples(corpora: Sequence[Corpus], evidence: str, populations: dict[str, Population]) -> Examples:
    """Walks are always judged on both kinds of evidence."""
    parts = []
    for corpus in (corpus for corpus in corpora if evidence == "both" or corpus.features == RESPONSE):
        rng = np.random.default_rng(list(f"{corpus.name} {corpus.kind} {corpus.is_as_recorded}".encode()))
        sources = [
            other.moves for other in corpora if other.kind == corpus.kind and other.is_as_recorded and other.moves
        ]
        for _ in range(N_GALLERIES[evidence] * (2 if corpus.features == WALK else 1)):
            moves = sources[rng.integers(len(sources))] if sources else []
            parts.append(Episode(corpus, moves, rng).examples(evidence, populations[corpus.features.name]))
    return Examples.join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--folds", type=Path, metavar="DIR")
    parser.add_argument("--without", nargs="+", choices=NAMES, default=NAMES, help="the folds to fit")
    parser.add_argument("--evidence", nargs="+", choices=GROUPS_OF, default=list(GROUPS_OF), help="of the folds")
    parser.add_argument("--cache", type=Path, help="keeps the features between runs; empty it when they change")
    args = parser.parse_args()
    corpora = Memory(args.cache, verbose=0).cache(read_corpora)(args.folder)
    if not args.folds:
        fit(corpora, list(GROUPS_OF)).save(FILE)
        return
    args.folds.mkdir(parents=True, exist_ok=True)
    for name in args.without:
        fit([corpus for corpus in corpora if corpus.name != name], args.evidence).save(args.folds / f"{name}.npz")
        print(f"Fitted without {name}", flush=True)


if __name__ == "__main__":
    main()
