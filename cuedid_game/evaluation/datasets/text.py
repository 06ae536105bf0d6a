"""Numbers from text files, with errors that name the file and the line."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cuedid_game.errors import CuedIdError

Lines = dict[int, str]
"""Lines of a file by their number, counted from 1."""


def damaged(path: Path, line: int, fault: str) -> CuedIdError:
    return CuedIdError(f"{path}, line {line}: {fault}. Unpack or download the data set again.")


def read_lines(path: Path) -> Lines:
    """The lines that are not blank. Bytes that are not text are kept as marks, so that their line can be named."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    if not lines:
        raise damaged(path, 1, "the file is empty")
    return lines


def parse_numbers(
    path: Path, lines: Lines, width: int, delimiter: str | None = None, columns: Sequence[int] | None = None
) -> np.ndarray:
    """An array (lines, columns) from lines of ``width`` fields each, split at ``delimiter`` or at white space."""
    n_columns = width if columns is None else len(columns)
    if not lines:
        return np.empty((0, n_columns))

    def parse(texts: list[str]) -> np.ndarray:
        if delimiter and any(text.count(delimiter) != width - 1 for text in texts):
            raise ValueError
        numbers = np.loadtxt(texts, delimiter=delimiter, usecols=columns, comments=None, ndmin=2)
        return numbers.reshape(len(texts), n_columns)

    try:
        return parse(list(lines.values()))
    except ValueError:
        for number, text in lines.items():
            try:
                parse([text])
            except ValueError:
                found = len(text.split(delimiter))
                fault = "a value is not a number" if found == width else f"expected {width} values but found {found}"
                raise damaged(path, number, fault) from None
        raise


def whole_frames(path: Path, lines: Lines, rows: np.ndarray, n_joints: int) -> np.ndarray:
    """Rows of one joint each as (frames, joints, columns)."""
    if len(rows) % n_joints:
        raise damaged(path, max(lines), f"the last frame has {len(rows) % n_joints} of its {n_joints} joints")
    return rows.reshape(-1, n_joints, rows.shape[1])


def check_times(path: Path, lines: Lines, times: np.ndarray) -> None:
    """Refuse ``times``, one a line, that are missing or run backwards."""
    wrong = ~np.isfinite(times) | np.append(False, times[1:] < times[:-1])
    if wrong.any():
        raise damaged(path, list(lines)[wrong.argmax()], "the time is missing or runs backwards")
