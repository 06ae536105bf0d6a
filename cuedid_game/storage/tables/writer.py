"""CSV files that open safely in a spreadsheet."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

# Spreadsheets in East Asian locales also take the full-width signs as the start of a formula.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


class CsvFile:
    """A table being written."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def add_rows(self, rows: Iterable[Sequence[object]]) -> None:
        """None and NaN become empty cells. Text that a spreadsheet would run as a formula gets an apostrophe."""
        csv.writer(self._file).writerows(map(_cell, row) for row in rows)

    def add_numbers(self, template: str, numbers: np.ndarray) -> None:
        """Fill ``template``, some lines of our own with % fields, once for each of ``numbers``' first axis.

        Several times as fast as `add_rows`.
        """
        text = template * len(numbers) % tuple(numbers.ravel().tolist())
        self._file.write(text.replace(",nan", ",").replace("\n", "\r\n"))


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with open_csv(path, columns) as table:
        table.add_rows(rows)


@contextmanager
def open_csv(path: Path, columns: Sequence[str]) -> Iterator[CsvFile]:
    """Start a table that only its owner can read. The byte-order mark makes Excel read names in any script."""
    with open(path, "w", encoding="utf-8-sig", newline="", opener=owner_only) as file:
        table = CsvFile(file)
        table.add_rows([columns])
        yield table


def owner_only(path: str, flags: int) -> int:
    """An ``opener`` for files that hold biometric data."""
    return os.open(path, flags, 0o600)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_SIGNS) else value
    return None if value != value else value
