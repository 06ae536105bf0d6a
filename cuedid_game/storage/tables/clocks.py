"""When each pose was seen: which column tells the time, and in what unit."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.tables.cells import Table, is_number, label
from cuedid_game.storage.tables.names import Role, meaning, squash
from cuedid_game.storage.tables.options import ReadOptions, TimeUnit

KINECT_FPS = 30.0
# Microseconds and ticks are a factor of ten apart, so only one of them can give a usual rate.
USUAL_FPS = (7, 65)
POSSIBLE_FPS = (0.9, 250)
LARGEST_COUNTER_STEP = 2
WRAP_PERIODS_S = (60, 3600, 12 * 3600, 24 * 3600)
UNIX_TIMES_S = (1.26e9, 4.1e9)  # 2010 to 2099

_SECONDS = dict(zip(TimeUnit, (86400, 1, 1e-3, 1e-6, 1e-7, 1e-9), strict=True))
_UNIT_WORDS = {
    TimeUnit.MILLISECONDS: "milli|(time|stamp|^t?)ms(ec)?$",
    TimeUnit.MICROSECONDS: "micro|(time|stamp|^t?)[uμ]s(ec)?$",
    TimeUnit.NANOSECONDS: "nano|(time|stamp|^t?)ns$",
    TimeUnit.TICKS: "tick",
    TimeUnit.SECONDS: "sec(ond)?s?$|(time|stamp|^t?)s$",
}
_ISO_DAY = re.compile(r"2\d{3}[-/]\d\d[-/]\d\d")
_TIME_OF_DAY = re.compile(r"(?:(\d+):)?(\d+):(\d+)(?:[.,:](\d+))?")


@dataclass(frozen=True)
class Clock:
    """Each pose's time in seconds, NaN where it has none. ``unit`` is a `TimeUnit`, "frames" or "clock"."""

    seconds: np.ndarray
    column: str | None
    unit: str
    started: datetime | None = None


def read_clock(table: Table, parts: list[np.ndarray], options: ReadOptions) -> Clock:
    """``parts`` are the rows of each body and take, within which time has to advance."""
    if options.fps is not None:
        return _even_clock(table, parts, options.fps)
    clocks: list[Clock] = []
    faults = []
    candidates = table.columns(Role.TIME, Role.FRAME) + table.unnamed()
    for name in [table.column(options.time_column)] if options.time_column else candidates:
        try:
            clocks += filter(None, [_read_column(table, name, parts, options.time_unit)])
        except CuedIdError as fault:
            faults.append(fault)
    timed = [clock for clock in clocks if clock.unit != "frames"]
    if timed:
        best = _best(timed, parts)
        return replace(best, started=best.started or _day_of(table))
    if faults:
        raise faults[0]
    table.notes.append(f"No column times each frame, so {KINECT_FPS:g} frames a second are assumed (see --fps).")
    return replace(clocks[0] if clocks else _even_clock(table, parts, KINECT_FPS), started=_day_of(table))


def _day_of(table: Table) -> datetime | None:
    """Local noon of the first date in a column that is too coarse to time the frames."""
    cells = (str(cell) for name in table.columns(Role.TIME) for cell in table.cells[name].dropna().head(1))
    days = pd.to_datetime([found[0] for cell in cells if (found := _ISO_DAY.match(cell))], errors="coerce").dropna()
    return days[0].to_pydatetime().replace(hour=12).astimezone(UTC) if len(days) else None


def _even_clock(table: Table, parts: list[np.ndarray], fps: float) -> Clock:
    if not POSSIBLE_FPS[0] <= fps <= POSSIBLE_FPS[1]:
        raise CuedIdError(f"--fps must be between 1 and {POSSIBLE_FPS[1]}, not {fps:g}.")
    seconds = np.zeros(len(table.cells))
    for rows in parts:
        seconds[rows] = np.arange(len(rows)) / fps
    return Clock(seconds, None, "frames")


def _steps(values: np.ndarray, parts: list[np.ndarray]) -> np.ndarray:
    steps = np.concatenate([np.diff(values[rows]) for rows in parts])
    return steps[np.isfinite(steps)]


def _read_column(table: Table, name: str, parts: list[np.ndarray], unit: TimeUnit | None) -> Clock | None:
    """The times in one column, or None if it does not tell the frames apart."""
    cells = table.cells[name].dropna()
    if cells.ne(cells.shift()).sum() < max(2, max(map(len, parts)) / 5):
        return None
    if any(is_number(str(cell)) for cell in cells.head(5)):
        clock = _read_numbers(name, table.numbers(name), parts, unit)
    else:
        clock = _read_text(table, name, str(cells.iloc[0]))
    if clock is None or not _steps(clock.seconds, parts).any():
        return None
    return replace(clock, seconds=_advancing(clock, parts, table.cells.index))


def _read_numbers(name: str, values: np.ndarray, parts: list[np.ndarray], unit: TimeUnit | None) -> Clock | None:
    values = np.where(np.isfinite(values), values, np.nan)
    steps = np.abs(_steps(values, parts))
    if not steps.any():
        return None
    step = float(np.median(steps[steps > 0]))
    if _counts_frames(name, steps[steps > 0], unit):
        return Clock((values - np.nanmin(values)) / KINECT_FPS, name, "frames")
    unit = unit or _find_unit(name, step)
    if (of_day := _unpacked(values * _SECONDS[unit], parts)) is not None:
        return Clock(of_day, name, "clock")
    first_s = np.nanmin(values) * _SECONDS[unit]
    started = datetime.fromtimestamp(first_s, UTC) if UNIX_TIMES_S[0] < first_s < UNIX_TIMES_S[1] else None
    return Clock((values - np.nanmin(values)) * _SECONDS[unit], name, unit, started)


def _unpacked(seconds: np.ndarray, parts: list[np.ndarray]) -> np.ndarray | None:
    """Times of day written as one number, such as 145959.97, show themselves by leaping from 59 to 00."""
    of_day = seconds // 10_000 % 100 * 3600 + seconds // 100 % 100 * 60 + seconds % 100
    leaps = _steps(seconds, parts) > 40
    closed = _steps(of_day, parts)[leaps] % WRAP_PERIODS_S[-1] < 0.5
    return of_day if closed.any() and np.nanmax(seconds % 100) < 60 else None


def _counts_frames(name: str, steps: np.ndarray, unit: TimeUnit | None) -> bool:
    """Whether a column numbers the frames: its steps are whole, and too small for milliseconds at a usual rate."""
    if (steps % 1).any():
        return False
    if meaning(name).role == Role.FRAME:
        return True
    is_small = np.median(steps) < 1000 / USUAL_FPS[1] and steps.min() <= LARGEST_COUNTER_STEP
    return bool(is_small and unit is None)


def _find_unit(name: str, step: float) -> TimeUnit:
    """The unit in the column's name if it gives a possible frame rate, or else the only one that does."""
    rates = {unit: 1 / (step * seconds) for unit, seconds in _SECONDS.items()}
    possible = [unit for unit in TimeUnit if POSSIBLE_FPS[0] <= rates[unit] <= POSSIBLE_FPS[1]]
    named = [unit for unit in possible if re.search(_UNIT_WORDS.get(unit, "day"), squash(name))]
    units = named or [unit for unit in possible if USUAL_FPS[0] <= rates[unit] <= USUAL_FPS[1]]
    if not units and meaning(name).role == Role.TIME:
        units = possible
    if len(units) != 1:
        raise CuedIdError(
            f"{label(name)} steps by {step:g} a frame, which leaves its unit in doubt. "
            f"Give --time-unit ({', '.join(TimeUnit)}), another --time-column, or --fps."
        )
    return units[0]


def _read_text(table: Table, name: str, example: str) -> Clock:
    """Dates that begin with the year are read whole. Of others only the time is used, so 01/02 cannot mislead."""
    if re.match(r"\d{4}[-/]\d\d[-/]\d\d", example):
        dates = pd.to_datetime(table.cells[name].astype("string"), format="ISO8601", utc=True, errors="coerce")
        if dates.count() == table.cells[name].count():
            first = dates.min()
            started = first.floor("s").to_pydatetime()
            if pd.Timestamp(example).tz is None and UNIX_TIMES_S[0] < started.timestamp() < UNIX_TIMES_S[1]:
                started = started.replace(tzinfo=None).astimezone(UTC)  # with no zone, it was a local clock
            return Clock((dates - first).dt.total_seconds().to_numpy(), name, "clock", started)
    return Clock(table.convert(name, _to_seconds, "a time"), name, "clock")


def _to_seconds(cell: object) -> float:
    found = _TIME_OF_DAY.search(str(cell))
    if not found:
        return pd.Timedelta(str(cell).replace(",", ".")).total_seconds()
    hours, minutes, seconds, fraction = found.groups("0")
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def _advancing(clock: Clock, parts: list[np.ndarray], lines: pd.Index) -> np.ndarray:
    """Carry times over the end of a minute, an hour or a day, and refuse any other step back."""
    seconds = clock.seconds.copy()
    for part in parts:
        rows = part[np.isfinite(seconds[part])]
        steps = np.diff(seconds[rows])
        carried = sum(period * ((steps + period >= 0) & (steps + period < 1)) for period in WRAP_PERIODS_S)
        backwards = steps + carried < 0
        if backwards.any():
            raise CuedIdError(
                f"time runs backwards at line {lines[rows[backwards.argmax() + 1]]} ({label(str(clock.column))}). "
                "Sort the rows by time, split the file where a new recording begins, or give --fps to take the rows "
                "in their order."
            )
        seconds[rows[1:]] += np.cumsum(carried)
    return seconds


def _best(clocks: list[Clock], parts: list[np.ndarray]) -> Clock:
    """The steadiest of several clocks that agree, with the date that any of them gives."""
    spans = [_steps(clock.seconds, parts).sum() for clock in clocks]
    if max(spans) > 1.25 * min(spans) + 0.1:
        names = " and ".join(label(str(clock.column)) for clock in clocks)
        raise CuedIdError(f"{names} give different times. Choose one with --time-column.")
    steadiest = min(clocks, key=lambda clock: (round(_steps(clock.seconds, parts).std(), 6), clock.column))
    return replace(steadiest, started=next((clock.started for clock in clocks if clock.started), None))
