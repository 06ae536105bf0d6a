"""Fig. 4: three people's instances of two gestures, on the first two principal components."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.report.document import Plot
from cuedid_game.evaluation.report.style import COLOURS, MARKERS, panels, styled
from cuedid_game.evaluation.reproduce.bench import MSRC12, Bench, Finding
from cuedid_game.evaluation.reproduce.methods import GESTURE_POSES
from cuedid_game.recognition.features import motion_features
from cuedid_game.recognition.paper.poses import joint_positions

TITLE = "Three people's gestures (Fig. 4)"

GESTURES = ("lift arms", "duck")
N_PEOPLE = 3

Clouds = dict[str, dict[str, np.ndarray]]
"""Points (instances, 2), by panel and person."""


def run(bench: Bench) -> Finding:
    dataset = bench.dataset(MSRC12)
    people = np.random.default_rng(bench.seed).permutation(np.unique(dataset.people))[:N_PEOPLE]
    clouds: Clouds = {}
    for method, describe in (("Paper", _paper_vectors), ("Ours", _our_vectors)):
        for gesture in GESTURES:
            shown = dataset.take((dataset.cues == gesture) & np.isin(dataset.people, people))
            points = PCA(2, svd_solver="full").fit_transform(describe(shown))
            clouds[f"{method}: {gesture}"] = {str(person): points[shown.people == person] for person in sorted(people)}
    caption = (
        "Fig. 4. Three people of MSRC-12, drawn at random: the paper does not say which it shows. Above, its joint "
        "positions, with bone lengths kept. Below, our standardised motion features, without them."
    )
    return Finding([Plot("fig4-scatter", _draw(clouds), caption)], {"points": clouds})


def _paper_vectors(dataset: Dataset) -> np.ndarray:
    return joint_positions(dataset.clips, GESTURE_POSES, "both").reshape(len(dataset), -1)


def _our_vectors(dataset: Dataset) -> np.ndarray:
    return StandardScaler().fit_transform(np.nan_to_num(motion_features(dataset.clips)))


@styled
def _draw(clouds: Clouds) -> Figure:
    figure, grid = panels(len(GESTURES), len(clouds) // len(GESTURES), inches=(3.5, 2.3))
    for axes, (title, by_person) in zip(grid, clouds.items(), strict=True):
        for index, (person, points) in enumerate(by_person.items()):
            axes.plot(*points.T, MARKERS[index], color=COLOURS[index], alpha=0.8, label=person)
        axes.set(title=title, xlabel="First component", ylabel="Second component")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=N_PEOPLE)
    return figure
