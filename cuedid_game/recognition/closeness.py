"""Is the player really that person? The distance between them answers that, with nobody else to compare.

Departures from a person's template are averaged over the responses. Chance departures cancel, and those of another
body's posture do not. The unit is physical, so a stranger lies about as far away in any gallery.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cuedid_game.recognition.arrays import dot, mean_seen, median_seen, ratio, share_seen, zero_unseen
from cuedid_game.recognition.cells import Column, Describe
from cuedid_game.recognition.features import has_depth, jitter, swings
from cuedid_game.recognition.templates import Templates
from cuedid_game.skeleton import Clip

RESOLUTION = 0.02
"""The least difference that tells people apart: about a degree of an angle, or 2% of a length."""
SATURATION = 2.5
"""No departure counts for more units than this, so that one mistracked limb cannot decide."""
HABIT_PRIOR = 0.2
"""A habit seen in n responses is believed by n / (n + this)."""
SWING_NOISE = 0.35
"""The share of a limb's swing in a response by which its posture is uncertain. Still limbs tell the most."""

NEAREST_STRANGER = 0.25
"""One stranger in 200 stays within this mean square of a person, however long they play..."""
CHANCE = 0.65
"""...and in one response, within this much more. It averages out, and it is smaller in a calm game."""
USUAL_SPREAD = 0.8
"""Where the enrolled differ by a smaller mean square than this, strangers are taken to come nearer in proportion."""
HALF_BODY = 0.7
"""Strangers also come nearer in proportion as less of the body is seen, down to this share for half a body."""
CLEAN_JITTER, HALVING_JITTER = 0.02, 0.2
"""Noise blurs people together. This much more jitter than a Kinect's brings strangers twice as near."""
NO_DEPTH = 0.35
"""In flat skeletons, strangers come to this share of their usual distance."""
MAX_NEARNESS = 3.0
FROZEN = 1e-3
"""No sensor reports a living body as steady as this."""


class Closeness:
    """Measures responses against each person's template, feature by feature. ``quality`` is `sensor_quality`.

    Attributes
    ----------
    unrest : (contexts, people)
        The mean square by which a context takes a person from their usual posture. The less, the more it tells.
    seen : (people,)
        The share of the features that each enrolment showed.
    sharpness : float
        The share of the usual distance that is allowed: less where the enrolled are alike or the sensor is poor.
    is_puppet : bool
        Whether everyone enrolled through one rigid figure, as with the pointer. A stranger would then look the same.
    """

    def __init__(self, columns: Sequence[Column], n_people: int, describe: Describe, quality: float) -> None:
        self._columns, self._describe = columns, describe
        cells = [column.means(describe(column.clips)) for column in columns]
        templates = Templates(columns, n_people, cells, people_first=True)
        self._centres, self._styles, self._habits = templates.centres, templates.styles, templates.habits
        for column, habits in zip(columns, self._habits, strict=True):
            habits *= column.cell_weights / (column.cell_weights + HABIT_PRIOR)
        self.seen, self._units = share_seen(self._styles), self._fit_units()
        self.unrest = np.array([self._unrest(strays, owners) for strays, owners in self._strays()])

        liveliness = np.fmin(mean_seen(np.log(self._units / RESOLUTION)), 1)
        spread = mean_seen(self._in_units(np.diff(self._styles, axis=0)).ravel() ** 2)  # NaN for one person
        self.sharpness = np.fmin(spread / USUAL_SPREAD, quality)
        self._lasting, self._passing = self.sharpness * NEAREST_STRANGER, self.sharpness * CHANCE * liveliness
        self.is_puppet = self._is_rigid() and not spread > USUAL_SPREAD / 2

    def departures(self, clips: Sequence[Clip], context: int | None) -> np.ndarray:
        """(2, clips, people, features): weighted departures, and their weights, which are 0 for what was not seen.

        Add these up over a player's responses for `nearness`. With no context, the clips are of a body at rest.
        """
        features = self._describe(clips)[:, None]
        centre = mean_seen(self._centres) if context is None else self._centres[context]
        templates = centre + self._styles
        if context is not None:
            templates[self._columns[context].people] += self._habits[context]
        departures = self._in_units(features - templates)
        noise = SWING_NOISE * swings((features + centre) / 2) / self._units
        weights = zero_unseen(1 / (1 + noise * noise)) * ~np.isnan(departures)
        return np.array([zero_unseen(departures) * weights, weights])

    def nearness(self, departures: np.ndarray, n_responses: float) -> np.ndarray:
        """(clips, people): 1 for a player as near as the nearest of 200 strangers, and more if they are nearer."""
        sums, weights = departures
        roots = np.sqrt(weights)  # Features that were measured well count for more.
        mean_squares = ratio(dot(sums, sums / (roots + 1e-9)), dot(weights, roots))
        nearest_stranger = (self._lasting + self._passing / n_responses) * np.maximum(coverage(departures), HALF_BODY)
        return zero_unseen(np.minimum(nearest_stranger / (mean_squares + 1e-3), MAX_NEARNESS))

    def has_double(self, person: int) -> bool:
        """Whether someone else's style is about as near to this person's as the nearest of strangers comes."""
        mean_squares = mean_seen(self._in_units(np.delete(self._styles, person, axis=0) - self._styles[person]).T ** 2)
        return bool((mean_squares < NEAREST_STRANGER + CHANCE / 2).any())

    def misfits(self, clips: Sequence[Clip]) -> np.ndarray:
        """(clips, contexts) the square distance from each clip to the nearest template in each context."""
        origin = mean_seen(self._centres)
        points = zero_unseen((self._describe(clips) - origin) / self._units)
        misfits = []
        for column, centre, habits in zip(self._columns, self._centres, self._habits, strict=True):
            templates = zero_unseen((centre - origin + self._styles[column.people] + habits) / self._units)
            misfits.append((dot(templates, templates) - 2 * points @ templates.T).min(axis=1))
        return np.transpose(misfits) + dot(points, points)[:, None]

    def _fit_units(self) -> np.ndarray:
        """(features,). One that ranges widely within a person's game must differ by more, though not in proportion."""
        ranges = 1.25 * mean_seen(np.array([mean_seen(np.abs(strays)) for strays, _ in self._strays()]))
        unshown = mean_seen(swings(self._centres)) / len(self._columns)  # Few cues show little of the range.
        return np.sqrt(RESOLUTION * np.sqrt(RESOLUTION**2 + ranges**2 + unshown**2))

    def _is_rigid(self) -> bool:
        """Most features stand still within a response, and some are even the same in every response."""
        unchanging = self._units < np.sqrt(RESOLUTION * np.hypot(RESOLUTION, FROZEN))
        return bool(median_seen(swings(self._centres).ravel()) < FROZEN and unchanging.mean() > 0.1)

    def _strays(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each context, how far responses lie from their person's mean over that play mode, and whose they are."""
        modes = np.array([column.mode for column in self._columns])
        usual = {mode: mean_seen(self._centres[modes == mode]) for mode in set(modes.tolist())}
        for column in self._columns:
            clips, owners = column.sample()
            yield self._describe(clips) - usual[column.mode] - self._styles[owners], owners

    def _unrest(self, strays: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """(people,) halfway between each person's own and everyone's; somewhat more for a person who has a gap."""
        squares, n_people = zero_unseen(mean_seen(self._in_units(strays).T ** 2)), len(self._styles)
        own = ratio(np.bincount(owners, squares, n_people), np.bincount(owners, minlength=n_people))
        return np.nan_to_num((own + squares.mean()) / 2, nan=1.3 * squares.mean())

    def _in_units(self, differences: np.ndarray) -> np.ndarray:
        scaled = differences / self._units
        return scaled / np.sqrt(1 + scaled * scaled / SATURATION**2)


def sensor_quality(clips: Sequence[Clip]) -> float:
    """How far apart the sensor shows people, as a share of how far a Kinect does."""
    clips = clips[:: len(clips) // 50 + 1]
    noise = np.fmax(median_seen(np.array([jitter(clip) for clip in clips])) - CLEAN_JITTER, 0)
    return (1 if has_depth(clips).any() else NO_DEPTH) / (1 + noise / HALVING_JITTER)


def coverage(departures: np.ndarray) -> np.ndarray:
    """(clips, people) the share of the features that were seen in both the player and the person."""
    return np.count_nonzero(departures[1], axis=-1) / departures.shape[-1]
