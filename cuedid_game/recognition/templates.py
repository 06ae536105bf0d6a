"""What each person is expected to do in each context, from a grid that may have gaps."""

from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.arrays import mean_seen, ratio, zero_unseen
from cuedid_game.recognition.cells import Column, has_gaps

GAP_ROUNDS = 3
"""With gaps, a context's centre and the styles of those seen in it depend on each other, and are fitted in turns."""


class Templates:
    """A response = the context's centre + the person's style + their habit in that context.

    Parameters
    ----------
    cells : list of (cells, features) float16
        Each column's means. They are overwritten, because a large gallery is mostly cells.
    people_first : bool
        Where people share no context, as when one always sits and one always stands, the grid cannot say whether they
        or their contexts differ. This puts the difference down to the people.

    Attributes
    ----------
    centres : (contexts, features)
    styles : (people, features)
        NaN for a feature never seen in that person.
    habits : list of (cells, features) float16
        What centre and style leave of each cell; 0 for a feature that was not seen there.
    """

    def __init__(self, columns: Sequence[Column], n_people: int, cells: list[np.ndarray], people_first: bool) -> None:
        self._columns, self._cells = columns, cells
        self.centres = np.zeros((len(columns), cells[0].shape[1]), np.float32)
        self.styles = np.zeros((n_people, cells[0].shape[1]), np.float32)
        is_gappy = has_gaps(columns, n_people)
        if is_gappy and people_first:
            self._fit_styles()
            self.styles -= mean_seen(self.styles)
        for _ in range(GAP_ROUNDS if is_gappy else 1):
            self._fit_centres()
            self._fit_styles()
        for column, means, centre in zip(columns, cells, self.centres, strict=True):
            means[:] = zero_unseen(means - centre - self.styles[column.people])
        self.habits = cells

    def _fit_centres(self) -> None:
        for context, column in enumerate(self._columns):
            self.centres[context] = mean_seen(self._cells[context] - self.styles[column.people])

    def _fit_styles(self) -> None:
        sums, weights = np.zeros_like(self.styles), np.zeros_like(self.styles)
        for column, means, centre in zip(self._columns, self._cells, self.centres, strict=True):
            offsets = means - centre
            weights[column.people] += column.cell_weights * ~np.isnan(offsets)
            sums[column.people] += column.cell_weights * zero_unseen(offsets)
        self.styles = ratio(sums, weights)
