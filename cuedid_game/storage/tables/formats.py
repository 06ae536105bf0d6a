"""The kinds of file that can be read, and those that are known but cannot. `FORMATS`, at the end, lists them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple, TextIO

import numpy as np
import pandas as pd
from pydantic_core import from_json

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import KINECT_V2, Clip
from cuedid_game.storage.tables.columns import Role, Sheet, joint_name, meaning
from cuedid_game.storage.tables.text import HEAD_LINES, HEADERLESS, find_separator, read_text

MAX_BYTES = 2 * 10**9  # over three hours in the wordiest form, lines of SDK bodies
BATCH_ROWS = 1000
LONGEST_LINE = 1_000_000
NTU_FPS = 30
FEWEST_JOINTS, MOST_JOINTS = 13, 33
PICTURE = "it holds positions in a picture, such as MediaPipe's landmarks, and not in a room. " \
    "`--source webcam:VIDEO` reads the video itself."  # fmt: skip

_CONTAINERS = {list, dict}
_REMARK = re.compile(r"\s*($|//|#|```)")
_JOINTS_KEY = re.compile("(?i)(?!.*(orient|rotat|2d|veloc)).*(joint|skeleton|position|keypoint|landmark)")
_CURE = "Export the joints' positions as CSV, with names such as HandLeft_X."


def read_tables(path: Path) -> Iterator[Sheet]:
    """A file's rows, a block at a time."""
    if path.is_dir():
        raise CuedIdError("it is a folder. Give the files in it.")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise CuedIdError(f"it has {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. Split it into parts.")
    try:
        with _as_text(_UNPACKERS.get(path.suffix.lower(), open)(path, "rb")) as file:
            head = file.buffer.read(4096).removeprefix(b"\xef\xbb\xbf")
            file.seek(0)
            known = next(known for known in FORMATS if re.match(known.opening, head, re.DOTALL))
            if isinstance(known.read, str):
                raise CuedIdError(f"it is {known.name}. {known.read}")
            yield from known.read(file)
    except UnicodeDecodeError as error:
        raise CuedIdError(f"it is {_NOT_UTF8.name}. {_NOT_UTF8.read}") from error
    except (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, csv.Error, RecursionError) as error:
        raise CuedIdError(f"it is damaged ({error}). Save or copy it again.") from error


def _only_member(path: Path, mode: str) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX", name)]
        if len(names) != 1 or archive.getinfo(names[0]).flag_bits & 1:
            raise CuedIdError("it is an archive of several files, or has a password. Unpack it, and give its files.")
        return archive.open(names[0])


def _as_text(file: IO[bytes]) -> TextIO:
    return io.TextIOWrapper(file, encoding="utf-8-sig")


def _read_workbook(file: TextIO) -> Iterator[Sheet]:
    """The first sheet that holds a table, by way of the text that it would be saved as."""
    import openpyxl

    try:
        with closing(openpyxl.load_workbook(file.buffer, read_only=True, data_only=True)) as book:
            texts = {sheet.title: _as_text(io.BytesIO()) for sheet in book.worksheets}
            for title, text in texts.items():
                book[title].reset_dimensions()  # some programs state a wrong size
                rows = book[title].iter_rows(values_only=True)
                csv.writer(text, delimiter="\t").writerows(_padded(rows))
                text.seek(0)
    except Exception as error:  # damage raises many kinds
        raise CuedIdError(
            f"it is damaged, or is no .xlsx workbook ({error}). Save it again, as .xlsx or CSV."
        ) from error
    titles = [title for title, text in texts.items() if find_separator(list(islice(text, HEAD_LINES)))] or list(texts)
    texts[titles[0]].seek(0)
    for place, table in enumerate(read_text(texts[titles[0]])):
        if titles[1:] and not place:
            table.notes.append(f"Only the sheet {titles[0]!r} was read, not {titles[1]!r}. Save each sheet as a file.")
        yield table


def _padded(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """A sheet leaves out the empty cells at the end of a row."""
    width = 0
    for row in rows:
        width = max(width, len(row))
        yield (*row, *[None] * (width - len(row)))


def _read_arrays(file: TextIO, kind: str) -> Iterator[Sheet]:
    """The one array in a file that could hold a skeleton. Nothing is unpickled."""
    from scipy.io.matlab import loadmat

    try:
        found = loadmat(file.buffer) if kind == "MATLAB" else np.load(file.buffer)
        arrays = {"": found} if isinstance(found, np.ndarray) else dict(found)
    except Exception as error:  # damage raises many kinds
        raise CuedIdError(f"it holds no plain {kind} array of numbers ({error}). {_CURE}") from error
    fitting = {name: cells for name, array in arrays.items() if (cells := _as_cells(np.asarray(array))) is not None}
    if len(fitting) != 1:
        raise CuedIdError(f"it holds {len(fitting)} arrays of the shape (frames, joints, 3). Save one to each file.")
    (cells,) = fitting.values()
    notes = ["Only the positions were read, not the file's other arrays."] * (sum(n[:2] != "__" for n in arrays) > 1)
    form = HEADERLESS if cells.columns[0] == "column 1" else f"from {kind}"
    yield from (Sheet(cells[at : at + 20 * BATCH_ROWS], form, notes) for at in range(0, len(cells), 20 * BATCH_ROWS))


def _as_cells(array: np.ndarray) -> pd.DataFrame | None:
    array = np.squeeze(array) if array.ndim > 3 else array
    if array.dtype.kind not in "fiu" or array.ndim not in (2, 3) or not array.size:
        return None
    # The usual order, then MATLAB's and those of neural networks.
    for order in [(0, 1, 2), (2, 0, 1), (2, 1, 0), (1, 2, 0), (0, 2, 1), (1, 0, 2)] * (array.ndim == 3):
        n_frames, n_joints, n_values = array.transpose(order).shape
        if n_values == 3 and FEWEST_JOINTS <= n_joints <= MOST_JOINTS:
            names = [f"joint {joint} {axis}" for joint in range(n_joints) for axis in "xyz"]
            return pd.DataFrame(array.transpose(order).reshape(n_frames, -1), range(1, n_frames + 1), names, copy=False)
    rows = array.reshape(len(array), -1)
    if not 3 * FEWEST_JOINTS <= rows.shape[1] <= 10 * MOST_JOINTS:
        return None
    return pd.DataFrame(rows, range(1, len(rows) + 1), [f"column {n + 1}" for n in range(rows.shape[1])], copy=False)


class _Points(NamedTuple):
    """One body's joints: their names, and x, y, z and state for each, in a row."""

    names: tuple[str, ...]
    values: Any


_BodyRow = tuple[int, dict[str, Any], _Points | None]
"""A body's line, its plain members and its joints."""


def _tabulate(rows: Iterator[_BodyRow], form: str, notes: list[str]) -> Iterator[Sheet]:
    while batch := list(islice(rows, BATCH_ROWS)):
        lines, plain, points = zip(*[row for row in batch if row[2]] or batch, strict=True)
        # As objects, so that a missing tracking id does not turn the others into floats.
        parts = [pd.DataFrame(list(plain), dtype=object)]
        for names in {body.names for body in points if body}:
            places = [place for place, body in enumerate(points) if body and body.names == names]
            columns = [f"{joint}.{member}" for joint in names for member in ("X", "Y", "Z", "TrackingState")]
            parts.append(pd.DataFrame(np.array([points[place].values for place in places]), places, columns))
        cells = pd.concat([parts[0], pd.concat(parts[1:])], axis=1) if parts[1:] else parts[0]
        yield Sheet(cells.loc[:, ~cells.columns.duplicated()].set_axis(list(lines)), form, notes)


def _read_json(file: TextIO) -> Iterator[Sheet]:
    """JSON lines or one JSON document. A body may stand alone, or anywhere within its frame."""
    notes: list[str] = []
    rows = (row for line, value in _json_values(file, notes) for row in _json_rows(value, {}, line))
    if (first := next(rows, None)) is None:
        raise CuedIdError("its JSON holds no bodies. Expected joints, each with a position of x, y and z.")
    yield from _tabulate(chain([first], rows), "from JSON", notes)


def _json_values(file: TextIO, notes: list[str]) -> Iterator[tuple[int, Any]]:
    lines = ((number, line) for number, line in enumerate(file, start=1) if not _REMARK.match(line))
    number, line = next((pair for pair in lines if pair[1].lstrip().startswith(("{", "["))), (1, ""))
    try:
        first = from_json(line[:LONGEST_LINE].rstrip(", \n"))  # three times as fast as the standard library
    except ValueError:
        line += file.read(MAX_BYTES)
        try:  # Joints are packed as they are parsed, or they would take ten times the document's size.
            first = json.loads(line, object_hook=_packed)
        except ValueError as error:
            raise CuedIdError(f"it is not valid JSON ({error}). Correct it, or export it again.") from error
    yield number, first
    for number, line in lines:
        try:
            yield number, from_json(line.rstrip(", \n"))
        except ValueError as error:
            if next(lines, None):
                raise CuedIdError(f"line {number} is not valid JSON ({error}). Correct that line.") from error
            notes.append(f"Line {number} is not a whole row, and was left out.")


def _json_rows(value: Any, inherited: dict[str, Any], line: int) -> Iterator[_BodyRow]:
    if isinstance(value, list):
        if FEWEST_JOINTS <= len(value) <= MOST_JOINTS and (points := _as_points(value)) and points.names[0].isdigit():
            yield line, inherited, points
        else:
            yield from (row for item in value for row in _json_rows(item, inherited, line))
    elif isinstance(value, dict):
        members = _packed(value)
        nested = [member for member in members.values() if isinstance(member, list | dict | _Points)]
        plain = {key: member for key, member in members.items() if not isinstance(member, list | dict | _Points)}
        points = next((member for member in nested if isinstance(member, _Points)), None)
        if points or ("W" not in map(str.upper, plain) and any(meaning(key).role == Role.Z for key in plain)):
            yield line, inherited | plain, points
        else:
            yield from _json_rows(nested, inherited | plain, line)


def _packed(members: dict[str, Any]) -> dict[str, Any]:
    """An object with its joints as `_Points`, whether they are its own members or lie within one of them."""
    if _CONTAINERS.isdisjoint(map(type, members.values())):
        return members
    nested = {key: member for key, member in members.items() if type(member) in _CONTAINERS}
    own = {key: member for key, member in nested.items() if joint_name(key)}
    candidates = [member for key, member in nested.items() if _JOINTS_KEY.match(key)] + [own] * (len(own) > 1)
    if points := next(filter(None, map(_as_points, candidates)), None):
        return {key: member for key, member in members.items() if key not in nested} | {"joints": points}
    return members


def _as_points(joints: Any) -> _Points | None:
    if isinstance(joints, dict) and list(joints) == ["joints"] and isinstance(joints["joints"], _Points):
        return joints["joints"]
    try:
        if isinstance(joints, list):
            names = tuple(str(_member(joint, "jointtype", "name", "joint", absent=n)) for n, joint in enumerate(joints))
            if len(joints) < FEWEST_JOINTS and not isinstance(joints[0], dict):
                return None
        else:
            names, joints = tuple(joints), list(joints.values())
        values = [value for joint in joints for value in _point(joint)]
    except (KeyError, TypeError, AttributeError, ValueError, IndexError):
        return None
    try:
        return _Points(names, np.array(values, float))
    except (ValueError, TypeError, OverflowError):  # text is left for `Sheet` to read or refuse
        return _Points(names, np.array([None if value is None else str(value) for value in values], object))


def _point(joint: Any) -> tuple[Any, ...]:
    if joint is None:
        return (None,) * 4
    if isinstance(joint, list):
        x, y, z = joint
        return x + 0, y, z, None
    if "Position" in joint and "TrackingState" in joint and "X" in (position := joint["Position"]):
        return position["X"], position["Y"], position["Z"], joint["TrackingState"]
    joint = {key.lower(): member for key, member in joint.items()}
    state = _member(joint, "trackingstate", "state", "confidencelevel", "confidence_level", absent=None)
    if "position" in joint:
        return *_point(joint["position"])[:3], state
    prefix = "camera" if "camerax" in joint else "w" if "w" in joint else ""  # a quaternion is no position
    return joint[prefix + "x"], joint[prefix + "y"], joint[prefix + "z"], state


def _member(joint: Any, *keys: str, absent: Any) -> Any:
    return next((joint[key] for key in joint if key.lower() in keys), absent) if isinstance(joint, dict) else absent


def read_ntu(path: Path) -> list[Clip]:
    """Each body in a .skeleton file of NTU RGB+D, exactly as it was recorded."""
    bodies = defaultdict(list)
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for _, body, frame, values in _ntu_bodies(file):
                bodies[body].append((frame / NTU_FPS, values))
    except CuedIdError as error:
        raise CuedIdError(f"{path}, {error}") from error
    timed = [map(np.array, zip(*frames, strict=True)) for frames in bodies.values()]
    return [Clip(values[..., :3], times - times[0], states=values[..., 3]) for times, values in timed]


def _read_ntu_table(file: TextIO) -> Iterator[Sheet]:
    names = tuple(map(str, range(KINECT_V2.n_joints)))
    rows = (
        (line, {"tracking id": body, "time_s": frame / NTU_FPS}, _Points(names, values.ravel()))
        for line, body, frame, values in _ntu_bodies(file)
    )
    return _tabulate(rows, "from NTU RGB+D", [])


def _ntu_bodies(file: TextIO) -> Iterator[tuple[int, str, int, np.ndarray]]:
    """Each body of each frame: its line, its id, the frame's number, and x, y, z and state for each joint."""
    lines = ((number, line.split()) for number, line in enumerate(file, start=1) if line.strip())
    number = 1

    def take(what: str, n_fields: int, parse: Callable[[list[str]], Any] = lambda fields: int(fields[0])) -> Any:
        nonlocal number
        number, fields = next(lines, (number, []))
        try:
            if len(fields) == n_fields:
                return parse(fields)
        except ValueError:
            pass
        fault = f"expected {what}" if fields else f"the file ends before {what}"
        raise CuedIdError(f"line {number}: {fault}. Unpack or download the file again.")

    def joint(fields: list[str]) -> list[float]:
        return [float(fields[0]), float(fields[1]), float(fields[2]), ("0", "1", "2").index(fields[-1])]

    for frame in range(take("the number of frames", 1)):
        for _ in range(take("the number of bodies", 1)):
            body, line = take("a body's 10 values", 10, lambda fields: fields[0]), number
            take("25 joints", 1, lambda fields: fields.index("25"))
            yield line, body, frame, np.array([take("a joint's 12 values", 12, joint) for _ in range(25)])


class FileFormat(NamedTuple):
    """``opening`` matches a file's first bytes. ``read`` gives its rows, or says what to do instead."""

    name: str
    opening: bytes
    read: Callable[[TextIO], Iterator[Sheet]] | str


_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _only_member}
_NOT_UTF8 = FileFormat("not UTF-8 text", rb"[^\n]*\0[^\n]*\0", "From a spreadsheet, save it as CSV UTF-8.")
FORMATS = [
    FileFormat("empty", rb"\s{0,4000}\Z", "Record or save it again."),
    FileFormat("NumPy", rb"\x93NUMPY|PK\x03\x04.{26}[^\0]{1,200}?\.npy", lambda file: _read_arrays(file, "NumPy")),
    FileFormat("an HDF5 file", rb"\x89HDF|MATLAB 7\.3", f"In MATLAB, save it with -v7. Otherwise: {_CURE}"),
    FileFormat("MATLAB", rb"MATLAB \d", lambda file: _read_arrays(file, "MATLAB")),
    FileFormat("an .xls or .ods workbook", rb"\xd0\xcf\x11\xe0|PK.{28}mimetype", "Save it as .xlsx or CSV UTF-8."),
    FileFormat("Excel", rb"PK\x03\x04", _read_workbook),
    FileFormat("a C3D file of motion-capture markers", rb"[\x01-\x08]\x50", _CURE),
    FileFormat("a TRC file of motion-capture markers", rb'\s*"?PathFileType', _CURE),
    FileFormat("a BVH animation, which holds angles", rb"\s*HIERARCHY\s", _CURE),
    FileFormat("an FBX or glTF animation", rb"Kaydara FBX|; FBX|glTF", _CURE),
    FileFormat("a video", rb".{4}ftyp|RIFF.{4}AVI|\x1a\x45\xdf\xa3", "`--source webcam:VIDEO` finds the body in it."),
    FileFormat("a pickle, which could run code", rb"\x80[\x02-\x05]", "Save the array with numpy.save."),
    FileFormat("a Parquet table", rb"PAR1", "Save it as CSV."),
    _NOT_UTF8,
    FileFormat("NTU RGB+D", rb"\s*\d+\s+(0\s+)*[1-9] *[\r\n]+(\S+ +){9}\S+\s+25\s", _read_ntu_table),
    FileFormat("JSON", rb'(.*?[\r\n])??[\s\[]*(\{\s*"|\[\s*\[\s*\[)', _read_json),
    FileFormat("text", rb"", read_text),
]
