"""Finding the table in a text file: its separator, its header and its rows."""

import csv
import re
import statistics
from collections.abc import Iterable
from itertools import accumulate
from typing import TextIO

import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.tables.cells import Form, Table, decimal_mark, is_number
from cuedid_game.storage.tables.names import AXES, Meaning, Role, meaning

SEPARATORS = "\t;,| "
MAX_COLUMNS = 2000
MAX_CELLS = 200_000_000

Row = list[str]


def read_delimited(file: TextIO, head: list[str]) -> Table:
    """Read the table of an open file whose first lines are ``head``."""
    separator = _find_separator(head)
    rows = [_split(line, separator) for line in head]
    header, start = _find_header(rows)
    sample = [row for row in rows[start:] if _holds_data(row)] or list(filter(any, rows[start:]))
    if not sample:
        raise CuedIdError(f"there are no rows below the header in line {start}.")
    if separator == ",":
        _refuse_decimal_commas(sample, start + 1)
    width = max(map(len, [header, *sample]))
    if width > MAX_COLUMNS:
        raise CuedIdError(f"it has {width} columns; a skeleton table has a row a frame and at most {MAX_COLUMNS}.")
    names = _name_columns(header, width + 1)  # the spare column takes a separator at the end of a line
    decimal = _find_decimal(sample)
    cells = _read_rows(file, start, separator, decimal, names, _label_columns(names, sample))
    spare = names[len(header) or width :]
    _refuse_long_rows(cells[spare])
    table = Table(cells.drop(columns=spare), Form.HEADED if header else Form.HEADERLESS, decimal)
    _drop_short_rows(table, file, separator, statistics.mode(len(_trim(row)) for row in sample))
    if not header and any(map(any, rows[:start])):
        table.notes.append(f"The text above line {start + 1} names no joints, and was passed over.")
    return table


def _read_rows(
    file: TextIO, start: int, separator: str, decimal: str, names: list[str], labels: list[str]
) -> pd.DataFrame:
    """Every row from ``start`` on, empty ones too, by line number."""
    file.seek(0)
    for _ in range(start):
        file.readline()
    try:
        cells = pd.read_csv(
            file,
            sep=r"\s+" if separator == " " else separator,
            names=names,
            dtype=dict.fromkeys(labels, "category"),
            decimal=decimal,
            skipinitialspace=True,
            skip_blank_lines=False,
            index_col=False,
            nrows=MAX_CELLS // len(names) + 1,
        )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise CuedIdError(_explain(str(error), start)) from error
    if cells.size > MAX_CELLS:
        raise CuedIdError(f"it has more cells than the limit of {MAX_CELLS:,}. Split it into parts.")
    cells.index += start + 1
    return cells


def _split(line: str, separator: str) -> Row:
    cells = next(csv.reader([line.strip(" \n")], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _trim(row: Row) -> Row:
    return row[: max((place + 1 for place, cell in enumerate(row) if cell), default=0)]


def _holds_data(row: Row) -> bool:
    numbers = (cell for cell in row if is_number(cell))
    return all(next(numbers, None) for _ in AXES)


def _is_header(row: Row) -> bool:
    return not _holds_data(row) and {meaning(cell).role for cell in row if len(cell) < 100} >= set(AXES)


def _find_separator(head: list[str]) -> str:
    """The first that makes a table of most lines. Commas and spaces come last, as they also occur inside values."""
    counts = {}
    for separator in SEPARATORS:
        rows = (_split(line, separator) for line in head)
        counts[separator] = sum(len(row) >= len(AXES) and (_holds_data(row) or _is_header(row)) for row in rows)
    if not any(counts.values()):
        raise CuedIdError(
            "it holds no skeleton table. Expected rows of x, y and z values separated by commas, semicolons, tabs or "
            "spaces, or lines of JSON."
        )
    return next(separator for separator, count in counts.items() if 2 * count > max(counts.values()))


def _find_header(rows: list[Row]) -> tuple[Row, int]:
    """The names of the columns, if there are any, and the index of the first row of values."""
    headers = [at for at, row in enumerate(rows) if _is_header(row)]
    if not headers:
        return [], _find_first_values(rows)
    at = max(headers, key=lambda at: len(_trim(rows[at])))  # a title may speak of x, y and z too
    start = next((below for below in range(at + 1, len(rows)) if any(map(is_number, rows[below]))), at + 1)
    header = rows[at]
    if start > at + 1 and not header[0] and len(_trim(rows[at + 1])) == 1:  # where pandas names an index
        header = [rows[at + 1][0], *header[1:]]
    if at and [meaning(cell) for cell in header].count(Meaning(Role.X)) > 1:
        header = _join_headers(rows[at - 1], header)
    return _trim(header), start


def _find_first_values(rows: list[Row]) -> int:
    """The first row that is mostly numbers, unless it only counts the columns, as pandas does for an array."""
    counts = [sum(map(is_number, row)) for row in rows]
    usual = statistics.mode(count for count in counts if count >= len(AXES))
    at = next(at for at, count in enumerate(counts) if 2 * count > usual)
    return at + ([cell for cell in rows[at] if cell] == [str(place) for place in range(counts[at])])


def _join_headers(joints: Row, axes: Row) -> Row:
    """One header from two, where a joint's name stands once above its x, y and z."""
    above: Iterable[str] = accumulate(joints + [""] * len(axes), lambda left, cell: cell or left)
    of_joint = (*AXES, Role.STATE)
    return [
        f"{joint} {cell}" if meaning(cell).role in of_joint else cell or joint
        for joint, cell in zip(above, axes, strict=False)
    ]


def _name_columns(header: Row, width: int) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(header + [""] * (width - len(header)), start=1):
        if name in names and meaning(name).role in AXES:
            raise CuedIdError(f"there are two columns called {name!r}. Rename or remove one.")
        names.append(name if name and name not in names else f"column {number}")
    return names


def _label_columns(names: list[str], sample: list[Row]) -> list[str]:
    """The columns to keep as text. As floats, the SDK's 17-digit tracking ids would merge."""
    long_numbers = {place for row in sample for place, cell in enumerate(row) if len(cell) > 16 and cell.isdigit()}
    labels = (Role.JOINT, Role.BODY, Role.CUE, Role.SESSION, Role.TAKE)
    return [name for place, name in enumerate(names) if meaning(name).role in labels or place in long_numbers]


def _find_decimal(sample: list[Row]) -> str:
    cells = [cell for row in sample[:: len(sample) // 10 + 1] for cell in row]
    # Where no number has a fraction, a point can only be separating thousands.
    return decimal_mark(cells) or ("," if any("." in cell and is_number(cell) for cell in cells) else ".")


def _refuse_decimal_commas(sample: list[Row], line: int) -> None:
    """A number cut in two at its comma leaves no points, and fractions such as 051 in many columns."""
    fractions = {place for row in sample for place, cell in enumerate(row) if re.fullmatch(r"0\d+", cell)}
    if len(fractions) >= len(AXES) and not any("." in cell for row in sample for cell in row[min(fractions) :]):
        raise CuedIdError(
            f"from line {line} on it has decimal commas in a comma-separated file, so its values cannot be told "
            "apart. Save it with semicolons between the values, or with decimal points."
        )


def _too_long(line: int) -> str:
    return (
        f"line {line} has more values than the table has columns. If they have decimal commas, save the file with "
        "semicolons between the values; otherwise correct that line."
    )


def _explain(error: str, start: int) -> str:
    """Restate a fault that pandas found, whose lines count from the first row of values."""
    if found := re.search(r"fields in line (\d+)", error):
        return _too_long(start + int(found[1]))
    if found := re.search(r"inside string starting at row (\d+)", error):
        return f"line {start + int(found[1]) + 1} opens a quotation mark that is never closed. Correct that line."
    return f"it cannot be read as a table ({error.strip()})."


def _refuse_long_rows(beyond: pd.DataFrame) -> None:
    filled = beyond.notna().any(axis=1)
    if filled.any():
        raise CuedIdError(_too_long(filled.idxmax()))


def _drop_short_rows(table: Table, file: TextIO, separator: str, width: int) -> None:
    """Drop empty rows, remarks and a last line that was cut off. Any other short row has its values out of place."""
    cells = table.cells
    suspects = set(cells.index[cells.iloc[:, min(width, cells.shape[1]) - 1].isna()])
    if not suspects:
        return
    file.seek(0)
    dropped = []
    for number, row in enumerate(csv.reader(file, delimiter=separator, skipinitialspace=True), start=1):
        if number not in suspects or (len(row) >= width and any(row)):
            continue
        dropped.append(number)
        if _holds_data(row) and number < cells.index[-1]:
            raise CuedIdError(f"line {number} has {len(row)} values where the others have {width}. Correct that line.")
        if any(row) and len(table.notes) < 5:
            table.notes.append(f"Line {number} is not a whole row, and was left out.")
    table.cells = cells.drop(index=dropped)
