"""What each person is expected to do in each context, from a grid that may have gaps."""

from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.arrays import mean_seen, ratio, zero_unseen
from cuedid_game.recognition.cells import Column

GAP_ROUNDS = 3
"""With gaps, a context's centre and the styles of those seen in it depend on each other, and are fitted in turns."""


class Templates:
    """A response = the context's centre + the person's style + their habit in that context.

    ``cells`` gives each column's means (cells, features). It is overwritten, because a large gallery is mostly cells.

    Attributes
    ----------
    centres : (contexts, features)
    styles : (people, features)
        NaN for a feature never seen in that person.
    habits : list of (cells, features) float16
        What centre and style leave of each cell; 0 for a feature that was not seen there.
    """

    def __init__(self, columns: Sequence[Column], n_people: int, cells: list[np.ndarray]) -> None:
        self.centres = np.zeros((len(columns), cells[0].shape[1]), np.float32)
        self.styles = np.zeros((n_people, cells[0].shape[1]), np.float32)
        has_gaps = any(len(column.people) < n_people for column in columns)
        for _ in range(GAP_ROUNDS if has_gaps else 1):
            self._fit_in_turn(columns, cells)
        for context, column in enumerate(columns):
            cells[context][:] = zero_unseen(cells[context] - self.centres[context] - self.styles[column.people])
        self.habits = cells

    def _fit_in_turn(self, columns: Sequence[Column], cells: list[np.ndarray]) -> None:
        sums, weights = np.zeros_like(self.styles), np.zeros_like(self.styles)
        for context, column in enumerate(columns):
            means = cells[context].astype(np.float32)
            self.centres[context] = mean_seen(means - self.styles[column.people])
            weights[column.people] += column.cell_weights * ~np.isnan(means)
            sums[column.people] += column.cell_weights * zero_unseen(means - self.centres[context])
        self.styles = ratio(sums, weights)
