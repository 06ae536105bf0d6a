"""The recordings that the calibration learns from, as they are and as other visits would have shown them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from cuedid_game import Clip, Sensor
from cuedid_game.app.simulation import simulated_responses
from cuedid_game.evaluation import splits
from cuedid_game.evaluation.datasets import public
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.datasets.own import read_table
from cuedid_game.game.protocol import PlayMode
from cuedid_game.recognition.changes import Change, at_rate, draw_stance, restanced, smoothed, tilted
from cuedid_game.recognition.features import Features, means_by
from cuedid_game.recognition.style.features import RESPONSE
from cuedid_game.recognition.templates import fit_centres
from cuedid_game.recognition.walk.features import WALK
from cuedid_game.sources.simulated.walkers import simulated_walk

ARCHIVES = {
    "msrc12": public.MSRC12,
    "intellirehabds": public.INTELLIREHAB,
    "msr-action3d": public.ACTION3D,
    "utkinect": public.UTKINECT,
    "kinect-gait": public.GAIT,
}
GESTURES = ("msrc12", "intellirehabds", "msr-action3d", "utkinect", "nucla", "kard", "smartfall", "gist-walks")
WALKS = ("kinect-gait", "gist-walks")
NAMES = (*GESTURES, "kinect-gait")

SIMULATED, SEEDS = "simulated", range(1000, 1040)
"""No test or demo uses these seeds."""
SIMULATED_SETUPS = {
    "usual": {},
    "elsewhere": {
        "place": (0.5, 3.4),
        "heading_deg": 15,
        "sensor": Sensor(height_m=1.4, tilt_deg=-10, finds_floor=False),
    },
    "slow, with one arm": {"mode": PlayMode(arms="left", slow=True)},
}

SENSORS = (lambda clip: tilted(at_rate(clip, 10), 12), partial(smoothed, seconds=0.2))
STANCES = ((0.4, 0.25, 0.0), (0.7, 0.3, 0.1), (0.5, 0.5, 0.0), (1.0, 0.4, 0.15))
"""For each new stance: the size of the shift that everyone shares, of each person's own, and the smoothing."""

Splitter = Callable[[Dataset, int], splits.Split]


def load(folder: Path, name: str) -> Dataset:
    """One of `NAMES`, without play modes, which would give the set-up away."""
    dataset = read_dataset(folder, ARCHIVES[name]) if name in ARCHIVES else read_table(folder / f"{name}.csv.xz")
    return replace(dataset, clips=[Clip(clip.joints, clip.times, clip.layout, clip.states) for clip in dataset.clips])


def setups_of(dataset: Dataset) -> np.ndarray:
    return dataset.labels.get("setup", dataset.postures)


def same_setup(dataset: Dataset, seed: int, per_cue: int | None) -> splits.Split:
    """Each set-up in its turn, or standing if anyone stood. Other repetitions probe, or else other recordings."""
    setups = setups_of(dataset)
    kinds = ["standing"] if "standing" in setups else np.unique(setups)
    rows = np.flatnonzero(setups == kinds[seed % len(kinds)])
    part = dataset.take(rows)
    if "repetition" in part.labels:
        split = splits.by_columns(part, ["repetition"], per_cue if len(set(part.cues)) > 1 else None, seed)
    elif len(set(part.visits)) > 1.5 * len(set(part.people)):
        split = splits.across_recordings(part, per_cue if len(set(part.cues)) > 1 else None, seed)
    else:
        split = splits.random_split(part, min(per_cue or 2, 2), seed)
    return splits.Split(rows[split.enrolled], rows[split.probes])


def other_setup(dataset: Dataset, seed: int) -> splits.Split:
    if "setup" in dataset.labels:
        return splits.by_columns(dataset, ["setup", "repetition"], None, seed)
    return splits.standing_to_seated(dataset, 2, seed, only_both=True)


def stepped_up(dataset: Dataset, shared: float, own: float, seed: int) -> list[Clip]:
    """Every clip with its person's stance for one more visit."""
    rng = np.random.default_rng(seed)
    everyones = draw_stance(shared, rng)
    stances = {person: everyones + draw_stance(own, rng) for person in np.unique(dataset.people)}
    return [restanced(clip, stances[person]) for clip, person in zip(dataset.clips, dataset.people, strict=True)]


@dataclass(frozen=True, eq=False)
class Corpus:
    """A data set's labels, and its rows (clips, values): as recorded, then through each of `SENSORS` and `STANCES`."""

    name: str
    kind: str
    is_as_recorded: bool
    labels: Dataset
    rows: np.ndarray
    by_sensors: list[np.ndarray]
    by_stances: list[np.ndarray]

    @property
    def features(self) -> Features:
        return WALK if self.kind == WALK.name else RESPONSE

    @cached_property
    def people(self) -> np.ndarray:
        return np.unique(self.labels.people, return_inverse=True)[1]

    @cached_property
    def setups(self) -> np.ndarray:
        return np.unique(setups_of(self.labels), return_inverse=True)[1]

    @cached_property
    def parts(self) -> tuple[np.ndarray, np.ndarray]:
        """Each person's style (people, values), and what it and the centre leave of each row."""
        contexts = np.unique(np.char.add(self.labels.cues, setups_of(self.labels)), return_inverse=True)[1]
        centres, styles = fit_centres(self.rows, self.people, contexts)
        return styles, self.rows - centres[contexts] - styles[self.people]

    @cached_property
    def moves(self) -> list[np.ndarray]:
        """For each pair of real set-ups, (people, values) how much each person's rows differ between them."""
        n_setups, n_people = self.setups.max() + 1, self.people.max() + 1
        means = means_by(self.rows, self.setups * n_people + self.people, n_setups * n_people)
        means = means.reshape(n_setups, n_people, -1)
        differences = (means[a] - means[b] for a in range(n_setups) for b in range(a))
        return [part[~np.isnan(part).all(axis=1)] for part in differences]


def read_corpora(folder: Path) -> list[Corpus]:
    """Besides the real trackers there are two more: the simulator, and one that sees no depth, like a poor webcam."""
    datasets = {name: load(folder, name) for name in NAMES}
    games, walks = _simulated_games(), _simulated_walks()
    wanted = [
        *((name, RESPONSE, datasets[name]) for name in GESTURES),
        *((name, WALK, _windows(datasets[name])) for name in WALKS),
        (SIMULATED, RESPONSE, games),
        (SIMULATED, WALK, _windows(walks)),
        (SIMULATED, RESPONSE, games, flattened),
        ("intellirehabds", RESPONSE, datasets["intellirehabds"], flattened),
    ]
    return Parallel(-1)(delayed(_corpus)(*arguments) for arguments in wanted)


def flattened(clip: Clip) -> Clip:
    return Clip(clip.joints * (1, 1, 0) + (0, 0, 3), clip.times, clip.layout, clip.states, hit=clip.hit)


def _corpus(name: str, features: Features, dataset: Dataset, tracker: Change | None = None) -> Corpus:
    def rows(clips: Iterable[Clip]) -> np.ndarray:
        described = features.describe(list(map(tracker, clips) if tracker else clips))
        return np.array([np.atleast_2d(own)[0] for own in described])

    by_stances = [
        rows(smoothed(clip, seconds) if seconds else clip for clip in stepped_up(dataset, shared, own, seed))
        for seed, (shared, own, seconds) in enumerate(STANCES, len(dataset))
    ]
    by_sensors = [rows(map(change, dataset.clips)) for change in SENSORS]
    labels, is_as_recorded = replace(dataset, clips=[None] * len(dataset)), name != SIMULATED and tracker is None
    return Corpus(name, features.name, is_as_recorded, labels, rows(dataset.clips), by_sensors, by_stances)


def _simulated_games() -> Dataset:
    instances = [
        Instance(clip, str(seed), cue, f"{setup} {day}", labels={"setup": setup, "repetition": str(day)})
        for seed, (number, (setup, options)), day in product(SEEDS, enumerate(SIMULATED_SETUPS.items()), range(2))
        for clip, cue in zip(*simulated_responses(seed, 2 * number + day, **options), strict=True)
    ]
    return Dataset.of(SIMULATED, instances)


def _simulated_walks() -> Dataset:
    instances = [
        Instance(simulated_walk(seed, walk), str(seed), "walk", str(walk), labels={"repetition": str(walk)})
        for seed, walk in product(SEEDS, range(10))
    ]
    return Dataset.of(SIMULATED, instances)


def _windows(walks: Dataset) -> Dataset:
    """Each walk as clips of 2 s, in order. Long walks overlap less, to bound the work."""
    starts = [
        (row, clip.times[0] + start_s)
        for row, clip in enumerate(walks.clips)
        for start_s in np.arange(0, max(clip.duration_s - 1.9, 0.1), 0.5 if clip.duration_s < 5 else 1.5)
    ]
    windows = [walks.clips[row].between(start_s, start_s + 2) for row, start_s in starts]
    return replace(walks.take([row for row, _ in starts]), clips=windows)
