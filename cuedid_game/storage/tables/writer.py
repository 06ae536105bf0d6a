"""CSV files that open safely in a spreadsheet."""

import csv
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Rows = Iterable[Sequence[object]]

# Spreadsheets in East Asian locales also take the full-width signs as the start of a formula.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def write_csv(path: Path, columns: Sequence[str], rows: Rows) -> None:
    """Write one table; see `open_csv`."""
    with open_csv(path, columns) as add_rows:
        add_rows(rows)


@contextmanager
def open_csv(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Rows], None]]:
    """Start a table that only its owner can read, and give the function that adds rows to it.

    None and NaN become empty cells, and text that a spreadsheet would run as a formula gets a leading apostrophe.
    The byte-order mark makes Excel read names in any script.
    """
    with open(path, "w", encoding="utf-8-sig", newline="", opener=owner_only) as file:
        writer = csv.writer(file)

        def add_rows(rows: Rows) -> None:
            writer.writerows(map(_cell, row) for row in rows)

        add_rows([columns])
        yield add_rows


def owner_only(path: str, flags: int) -> int:
    """An ``opener`` for files that hold biometric data."""
    return os.open(path, flags, 0o600)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_SIGNS) else value
    return None if value != value else value
