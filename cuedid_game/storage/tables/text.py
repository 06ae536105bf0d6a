"""Finding the table in a text file: its separator, its header and its rows."""

import csv
import io
import re
import statistics
from collections.abc import Iterator
from itertools import accumulate, chain, pairwise
from typing import TextIO

import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.tables.columns import AXES, LABELS, Role, Sheet, decimal_mark, is_number, joint_name, meaning

SEPARATORS = "\t;,| "
MAX_COLUMNS = 2000
BLOCK_CHARACTERS = 2_000_000
HEAD_LINES = 100
HEADED, HEADERLESS = "with a header", "without a header"

Row = list[str]


def read_text(file: TextIO) -> Iterator[Sheet]:
    """The table of an open file, a block of rows at a time."""
    first = file.readlines(BLOCK_CHARACTERS)
    separator = find_separator(first[:HEAD_LINES])
    if separator is None:
        raise CuedIdError(
            "it holds no skeleton table. Expected rows of x, y and z values separated by commas, semicolons, tabs or "
            "spaces, or JSON, .xlsx, .npy, .mat or .skeleton."
        )
    rows = [_split(line, separator) for line in first[:HEAD_LINES]]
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
    spare = names[len(header) or width :]
    some = [cell for row in sample[:: len(sample) // 10 + 1] for cell in row]
    # Where no number has a fraction, a point can only be separating thousands.
    decimal = decimal_mark(some) or ("," if any("." in cell and is_number(cell) for cell in some) else ".")
    # As floats, the SDK's 17-digit tracking ids would merge.
    ids = {place for row in sample for place, cell in enumerate(row) if len(cell) > 16 and cell.isdigit()}
    texts = [name for place, name in enumerate(names) if meaning(name).role in (*LABELS, Role.JOINT) or place in ids]
    usual = min(statistics.mode(len(_trim(row)) for row in sample), len(names) - len(spare))
    notes = []
    if not header and any(map(any, rows[:start])):
        notes.append(f"The text above line {start + 1} names no joints, and was passed over.")

    blocks = _blocks(first[start:], file, separator)
    lines = next(blocks)
    for following in chain(blocks, [[]]):
        cells = _parse(lines, start, separator, decimal, names, texts)
        if (filled := cells[spare].notna().any(axis=1)).any():
            raise _too_long(filled.idxmax())
        dropped = []
        for number in cells.index[cells.iloc[:, usual - 1].isna()]:
            row = _split(lines[number - start - 1], separator)
            if len(row) >= usual and any(row):
                continue
            # Empty rows, remarks and a last line that was cut off go. Any other short row has its values out of place.
            dropped.append(number)
            if _holds_data(row) and (following or number < cells.index[-1]):
                raise CuedIdError(f"line {number} has {len(row)} values where the others have {usual}. Correct it.")
            if any(row) and len(notes) < 5:
                notes.append(f"Line {number} is not a whole row, and was left out.")
        yield Sheet(cells.drop(index=dropped, columns=spare), HEADED if header else HEADERLESS, notes, decimal)
        start, lines = start + len(lines), following


def find_separator(head: list[str]) -> str | None:
    """The first that makes a table of most lines. Commas and spaces come last, as they also occur inside values."""
    counts = {}
    for separator in SEPARATORS:
        rows = (_split(line, separator) for line in head if separator in line)
        counts[separator] = sum(len(row) >= len(AXES) and (_holds_data(row) or _is_header(row)) for row in rows)
    return next((separator for separator, count in counts.items() if 2 * count > max(counts.values())), None)


def _blocks(first: list[str], file: TextIO, separator: str) -> Iterator[list[str]]:
    """Blocks of rows. A row with a line break between quotation marks is one item."""
    for lines in chain([first], iter(lambda: file.readlines(BLOCK_CHARACTERS), [])):
        if any('"' in line and line.count('"') % 2 for line in lines):
            taken: list[str] = []
            source = (taken.append(line) or line for line in chain(lines, file))  # type: ignore[func-returns-value]
            reader, ends = csv.reader(source, delimiter=separator, skipinitialspace=True), [0]
            while ends[-1] < len(lines):
                next(reader)
                ends.append(len(taken))
            lines = ["".join(taken[start:end]) for start, end in pairwise(ends)]
        yield lines


def _parse(lines: list[str], start: int, separator: str, decimal: str, names: Row, texts: Row) -> pd.DataFrame:
    """Every row, empty ones too, by line number."""
    try:
        cells = pd.read_csv(
            io.BytesIO("".join(lines).encode()),
            sep=r"\s+" if separator == " " else separator,
            names=names,
            dtype=dict.fromkeys(texts, "category"),
            decimal=decimal,
            keep_default_na=False,  # NA and Null are also names
            na_values=["", "NaN", "nan"],
            skipinitialspace=True,
            skip_blank_lines=False,
            index_col=False,
            low_memory=False,
        )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        for number, line in enumerate(lines, start + 1):
            if line.count('"') % 2 and "inside string" in str(error):
                raise CuedIdError(f"line {number} opens a quotation mark that is never closed. Correct it.") from error
            if len(_split(line, separator)) > len(names):
                raise _too_long(number) from error
        raise CuedIdError(f"it cannot be read as a table ({str(error).strip()}).") from error
    cells.index += start + 1
    return cells


def _split(line: str, separator: str) -> Row:
    cells = next(csv.reader([line.strip(" \n").replace("\n", " ")], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _trim(row: Row) -> Row:
    return row[: max((place + 1 for place, cell in enumerate(row) if cell), default=0)]


def _holds_data(row: Row) -> bool:
    numbers = (cell for cell in row if is_number(cell))
    return all(next(numbers, None) for _ in AXES)


def _is_header(row: Row) -> bool:
    """Whether a row names coordinates, or is as wide as a skeleton and names a column that is known."""
    if _holds_data(row):
        return False
    roles = {meaning(cell).role for cell in row if len(cell) < 100}
    return roles >= {Role.X, Role.Y} or (len(_trim(row)) > 40 and roles != {Role.OTHER})


def _find_header(rows: list[Row]) -> tuple[Row, int]:
    """The names of the columns, if there are any, and the index of the first row of values."""
    headers = [at for at, row in enumerate(rows) if _is_header(row)]
    if not headers:
        # The first row that is mostly numbers, unless it only counts the columns, as pandas does for an array.
        counts = [sum(map(is_number, row)) for row in rows]
        usual = statistics.mode(count for count in counts if count >= len(AXES))
        at = next(at for at, count in enumerate(counts) if 2 * count > usual)
        return [], at + ([cell for cell in rows[at] if cell] == [str(place) for place in range(counts[at])])
    # A title may speak of x, y and z too.
    at = max(headers, key=lambda at: (sum(meaning(cell).role in AXES for cell in rows[at]), len(_trim(rows[at]))))
    start = next((below for below in range(at + 1, len(rows)) if any(map(is_number, rows[below]))), at + 1)
    header = rows[at]
    if start > at + 1 and not header[0] and len(_trim(rows[at + 1])) == 1:  # where pandas names an index
        header = [rows[at + 1][0], *header[1:]]
    return _trim(_join_headers(rows[at - 1], header) if at else header), start


def _join_headers(above: Row, header: Row) -> Row:
    """One header from two, if each joint's name stands once above its x, y and z."""
    firsts = [place for place, cell in enumerate(header) if meaning(cell).role == Role.X]
    joints = [name for cell in above for name in re.split("[\t;,|]", cell) if joint_name(name)]
    if len(firsts) < 2 or len(joints) < 2 or not all(re.fullmatch(r"\d*", meaning(cell).joint) for cell in header):
        return header
    if len(_trim(above)) == 1 and len(joints) == len(firsts):  # the two rows have different separators
        above = [joints[firsts.index(place)] if place in firsts else "" for place in range(len(header))]
    spread: Iterator[str] = accumulate(above + [""] * len(header), lambda left, cell: cell or left)
    return [
        f"{joint} {role}" if (role := meaning(cell).role) in (*AXES, Role.STATE, Role.CONFIDENCE) else cell or joint
        for joint, cell in zip(spread, header, strict=False)
    ]


def _name_columns(header: Row, width: int) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(header + [""] * (width - len(header)), start=1):
        if name in names and meaning(name).role in AXES:
            raise CuedIdError(f"there are two columns called {name!r}. Rename or remove one.")
        names.append(name if name and name not in names else f"column {number}")
    return names


def _refuse_decimal_commas(sample: list[Row], line: int) -> None:
    """A number cut in two at its comma leaves no points, and fractions such as 051 in many columns."""
    fractions = {place for row in sample for place, cell in enumerate(row) if re.fullmatch(r"0\d+", cell)}
    if len(fractions) >= len(AXES) and not any("." in cell for row in sample for cell in row[min(fractions) :]):
        raise CuedIdError(
            f"from line {line} on it has decimal commas in a comma-separated file, so its values cannot be told "
            "apart. Save it with semicolons between the values, or with decimal points."
        )


def _too_long(line: int) -> CuedIdError:
    return CuedIdError(
        f"line {line} has more values than the table has columns. If they have decimal commas, save the file with "
        "semicolons between the values; otherwise correct that line."
    )
