"""When each pose was seen: its date, which column tells the time, and in what unit."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache, partial

import numpy as np
import pandas as pd
from dateutil import parser

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.tables.columns import NO_VALUE, Role, Sheet, as_label, called, is_number, squash
from cuedid_game.storage.tables.options import DateOrder, ReadOptions, TimeUnit

KINECT_FPS = 30.0
USUAL_FPS = (7, 65)  # microseconds and ticks are a factor of ten apart, so only one of them can give a usual rate
POSSIBLE_FPS = (0.9, 250)
LARGEST_COUNTER_STEP = 2
WRAP_PERIODS_S = (60, 3600, 12 * 3600, 24 * 3600)
UNIX_TIMES_S = (1.26e9, 4.1e9)  # 2010 to 2099

_SECONDS = dict(zip(TimeUnit, (86400, 1, 1e-3, 1e-6, 1e-7, 1e-9), strict=True))
_DAYS_TO_1970 = {TimeUnit.DAYS: 25569, TimeUnit.TICKS: 719162}  # spreadsheets and .NET count local time
_UNIT_WORDS = {
    TimeUnit.MILLISECONDS: "milli|(time|stamp|^t?)ms(ec)?$",
    TimeUnit.MICROSECONDS: "micro|(time|stamp|^t?)[uμ]s(ec)?$",
    TimeUnit.NANOSECONDS: "nano|(time|stamp|^t?)ns$",
    TimeUnit.TICKS: "tick",
    TimeUnit.SECONDS: "sec(ond)?s?$|(time|stamp|^t?)s$",
}
_WRITTEN_DAY = re.compile(r"(?i)\b\d{1,4}[-/. ]+(\d\d?|[a-z]{3,})[-/., ]+(\d\d?|\d{4})\b|[a-z]{3,} \d\d?,? \d{4}")
_FILE_STAMP = re.compile(r"^(20\d\d)-?([01]\d)-?([0-3]\d)[-_T ]?([0-2]\d)[-_.]?([0-5]\d)[-_.]?([0-5]\d)[-_.]?(\d*)$")
_TIME_OF_DAY = re.compile(r"(?i)T?(\d+):(\d+)(?::(\d+))?(?:[.,:](\d+))? ?(?:([ap])\.?m\.?)? ?(Z|UTC|[-+]\d\d:?\d\d)?")


@dataclass(frozen=True)
class FrameTimes:
    """Each pose's time in seconds, NaN where it has none. ``unit`` is a `TimeUnit`, "frames" or "clock"."""

    seconds: np.ndarray
    column: str | None
    unit: str


def read_dates(table: Sheet, order: DateOrder | None) -> tuple[np.ndarray, str | None]:
    """Each row's Unix time, NaN where it has no date; and why these cannot be relied on, if so."""
    doubt = None
    days = [name for name in table.columns(Role.TAKE) if re.search("day|visit", squash(name))]
    for name in [*table.columns(Role.DATE), *table.columns(Role.TIME), *days, *table.unnamed()]:
        example = as_label(next(iter(table.cells[name].dropna().head(1)), ""))
        is_date = table.meaning(name).role == Role.DATE
        try:
            if _WRITTEN_DAY.search(_split(example)[0]) or (is_date and re.fullmatch(r"20\d{6}|.*[^\d.,].*", example)):
                return _written_dates(table, name, order)
            if is_number(example) and (moments := _numbered_dates(table.numbers(name), is_date)) is not None:
                return moments, None
            if example and is_date and squash(name) == "date":
                doubt = f"{called(name)} has {example}, which is not a date. Give --date, or --column take=date."
        except CuedIdError as error:
            doubt = doubt or str(error)
    return np.full(len(table.cells), np.nan), doubt


def _numbered_dates(values: np.ndarray, is_date: bool) -> np.ndarray | None:
    """Unix time in any unit, .NET ticks or a spreadsheet's days. A clock since start-up steps too far for these."""
    values = np.where(np.isfinite(values), values, np.nan)
    steps = np.nan_to_num(np.abs(np.diff(values, prepend=values[0])))
    for unit, seconds in _SECONDS.items():
        moments = values * seconds - _DAYS_TO_1970.get(unit, 0) * 86400
        moved = steps[steps > 0] if unit == TimeUnit.DAYS else steps
        is_slow = is_date or (np.median(moved) * seconds < 1.2 if len(moved) else values[0] % 1)
        if is_slow and UNIX_TIMES_S[0] < np.nanmin(moments) and np.nanmax(moments) < UNIX_TIMES_S[1]:
            if unit not in _DAYS_TO_1970:
                return moments
            codes, hours = pd.factorize(moments // 3600)
            local = [(datetime(1970, 1, 1) + timedelta(hours=hour)).timestamp() for hour in hours]
            noon = 12 * 3600 * (not np.nansum(moments % 86400))
            return np.append(local, np.nan)[codes] + moments % 3600 + noon
    return None


def _written_dates(table: Sheet, name: str, order: DateOrder | None) -> tuple[np.ndarray, str | None]:
    """One order must fit the whole column, so 13/02/2024 also settles 03/02/2024."""
    days = {_split(as_label(cell))[0] for cell in table.cells[name].dropna().unique()} - {""}
    orders = [order] if order else [DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST]
    orders = [order for order in orders if all(_day(day, order) for day in days)] or orders[:1]
    moments = table.convert(name, partial(_moment, order=orders[0]), "a date, or not in the order of the others")
    for day in sorted(day for day in days if _day(day, orders[0]) != _day(day, orders[-1]))[:1]:
        readings = " or ".join(f"{_day(day, order):%d %B %Y}" for order in orders)
        return moments, f"{day} in {called(name)} could be {readings}. Say which with --date-order dmy or mdy."
    return moments, None


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    """A cell's date and its time of day."""
    text = _FILE_STAMP.sub(r"\1-\2-\3 \4:\5:\6.\g<7>0", text)
    time = _TIME_OF_DAY.search(text)
    day = text[: time.start()] + text[time.end() :] if time else text
    return "" if NO_VALUE.fullmatch(day.lower()) else day.strip(" ,_-"), time


@lru_cache(maxsize=4096)
def _day(text: str, order: DateOrder) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if numbers := re.fullmatch(r"(\d\d?)\D+(\d\d?)\D+(\d\d|\d{4})\.?", text):  # dateutil would swap these at will
            parts = dict(zip(order, map(int, numbers.groups()), strict=True))
            day = datetime(parts["y"] + 2000 * (parts["y"] < 100), parts["m"], parts["d"])
        else:
            day, other = (parser.parse(text, default=datetime(n, n, n), ignoretz=True) for n in (1, 3))
            if day != other:  # a part is missing
                return None
        return day if 1971 < day.year < 2100 else None
    return None


def _moment(cell: object, order: DateOrder) -> float:
    """A date without a time stands for local noon."""
    text, time = _split(as_label(cell))
    if not text:
        return np.nan
    if (day := _day(text, order)) is None:
        raise ValueError(text)
    hours, minutes, seconds, _, half, zone = time.groups("") if time else ("12", "0", "", "", "", "")
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    zone_info = datetime.strptime(zone.upper().replace("UTC", "Z"), "%z").tzinfo if zone else None
    return day.replace(hour=hour, minute=int(minutes), tzinfo=zone_info).timestamp() + int(seconds or 0)


def read_timing(table: Sheet, parts: list[np.ndarray], options: ReadOptions) -> FrameTimes:
    """``parts`` are the rows of each body and take."""
    if options.fps is not None:
        return _even_timing(table, parts, options.fps)
    timings: list[FrameTimes] = []
    faults = []
    names = table.columns(Role.TIME)
    if Role.TIME not in [held.role for held in table.stated.values()]:
        names += table.columns(Role.DATE, Role.FRAME) + table.unnamed()
    for name in names:
        try:
            timings += filter(None, [_read_column(table, name, parts, options.time_unit)])
        except CuedIdError as fault:
            faults.append(fault)
    if timed := [timing for timing in timings if timing.unit != "frames"]:
        return _steadiest(timed, parts)
    if faults:
        raise faults[0]
    table.notes.append(f"No column times each frame, so {KINECT_FPS:g} frames a second are assumed (see --fps).")
    return timings[0] if timings else _even_timing(table, parts, KINECT_FPS)


def _even_timing(table: Sheet, parts: list[np.ndarray], fps: float) -> FrameTimes:
    if not POSSIBLE_FPS[0] <= fps <= POSSIBLE_FPS[1]:
        raise CuedIdError(f"--fps must be between 1 and {POSSIBLE_FPS[1]}, not {fps:g}.")
    seconds = np.zeros(len(table.cells))
    for rows in parts:
        seconds[rows] = np.arange(len(rows)) / fps
    return FrameTimes(seconds, None, "frames")


def _steps(values: np.ndarray, parts: list[np.ndarray]) -> np.ndarray:
    steps = np.concatenate([np.diff(values[rows]) for rows in parts])
    return steps[np.isfinite(steps)]


def _read_column(table: Sheet, name: str, parts: list[np.ndarray], unit: TimeUnit | None) -> FrameTimes | None:
    """The times in one column, or None if it does not tell the frames apart."""
    codes = pd.factorize(table.cells[name])[0]
    if np.count_nonzero(_steps(codes, parts)) + 1 < max(2, sum(len(rows) for rows in parts if codes[rows[0]] >= 0) / 5):
        return None
    if any(is_number(str(cell)) for cell in table.cells[name].dropna().head(5)):
        timing = _read_numbers(table, name, parts, unit)
    else:
        timing = FrameTimes(table.convert(name, _to_seconds, "a time"), name, "clock")
    if timing is None or not _steps(timing.seconds, parts).any():
        return None
    seconds = timing.seconds
    for part in parts:  # carry times over the end of a minute, an hour or a day
        rows = part[np.isfinite(seconds[part])]
        steps = np.diff(seconds[rows])
        if (steps < 0).any():
            carried = sum(period * ((steps + period >= 0) & (steps + period < 1)) for period in WRAP_PERIODS_S)
            seconds[rows[1:]] += np.cumsum(carried)
    return timing


def _read_numbers(table: Sheet, name: str, parts: list[np.ndarray], unit: TimeUnit | None) -> FrameTimes | None:
    values = table.numbers(name)
    values[np.isinf(values)] = np.nan
    steps = np.abs(_steps(values, parts))
    if not (steps := steps[steps > 0]).size:
        return None
    step, role = float(np.median(steps)), table.meaning(name).role
    # A counter's steps are whole, and too small for milliseconds at a usual rate.
    is_small = unit is None and step < 1000 / USUAL_FPS[1] and steps.min() <= LARGEST_COUNTER_STEP
    if not (steps % 1).any() and (role == Role.FRAME or is_small):
        return FrameTimes((values - np.nanmin(values)) / KINECT_FPS, name, "frames")
    unit = unit or _find_unit(name, step, role == Role.TIME)
    # Times of day written as one number, such as 145959.97, show themselves by leaping from 59 to 00.
    packed = values * _SECONDS[unit]
    of_day = packed // 10_000 % 100 * 3600 + packed // 100 % 100 * 60 + packed % 100
    closed = _steps(of_day, parts)[_steps(packed, parts) > 40] % WRAP_PERIODS_S[-1] < 0.5
    if closed.any() and np.nanmax(packed % 100) < 60:
        return FrameTimes(of_day, name, "clock")
    return FrameTimes((values - np.nanmin(values)) * _SECONDS[unit], name, unit)


def _find_unit(name: str, step: float, is_time: bool) -> TimeUnit:
    """The unit in the column's name if it gives a possible frame rate, or else the only one that does."""
    rates = {unit: 1 / (step * seconds) for unit, seconds in _SECONDS.items()}
    possible = [unit for unit in TimeUnit if POSSIBLE_FPS[0] <= rates[unit] <= POSSIBLE_FPS[1]]
    named = [unit for unit in possible if re.search(_UNIT_WORDS.get(unit, "day"), squash(name))]
    units = named or [unit for unit in possible if USUAL_FPS[0] <= rates[unit] <= USUAL_FPS[1]] or possible * is_time
    if len(units) != 1:
        raise CuedIdError(
            f"{called(name)} steps by {step:g} a frame, which leaves its unit in doubt. "
            f"Give --time-unit ({', '.join(TimeUnit)}), another --time-column, or --fps."
        )
    return units[0]


def _to_seconds(cell: object) -> float:
    """A time of day, minutes and seconds, or a duration such as "33 ms"."""
    if not (found := _split(str(cell))[1]):
        return pd.Timedelta(str(cell).replace(",", ".")).total_seconds()
    *larger, seconds = filter(None, found.groups()[:3])
    minutes = int(larger[-1]) + 60 * sum(map(int, larger[:-1]))
    return minutes * 60 + float(f"{seconds}.{found[4] or 0}")


def _steadiest(timings: list[FrameTimes], parts: list[np.ndarray]) -> FrameTimes:
    """The best of several clocks, which must agree."""
    steps = {timing.column: _steps(timing.seconds, parts).clip(0, 1) for timing in timings}
    spans = [each.sum() for each in steps.values()]
    if max(spans) > 1.25 * min(spans) + 0.1:
        names = " and ".join(called(str(name)) for name in steps)
        raise CuedIdError(f"{names} give different times. Choose one with --time-column.")
    return min(timings, key=lambda timing: (round(steps[timing.column].std(), 6), timing.column))
