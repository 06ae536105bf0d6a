"""The user's own data: a store, its export, or a table.

The truth is who a session was filed under or vouched for, never its verdict.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import DAYS, Dataset, Instance
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.parallel import track
from cuedid_game.evaluation.splits import is_setup
from cuedid_game.game.protocol import IdentificationSettings, Posture, Protocol
from cuedid_game.game.records import Flaw, Purpose, Result
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import Clip, Hit, Limb, SourceKind
from cuedid_game.storage.database import DamageError
from cuedid_game.storage.export.dataset import ARCHIVE_FILE
from cuedid_game.storage.export.dictionary import ARCHIVED_TABLES, TABLES
from cuedid_game.storage.export.outputs import FORMULA_SIGNS, JOINT_NAMES
from cuedid_game.storage.export.pseudonyms import Pseudonyms
from cuedid_game.storage.people import SHORT_ID
from cuedid_game.storage.store import FILE_NAME, Store
from cuedid_game.storage.tables.options import ReadOptions
from cuedid_game.storage.tables.reader import read_recording

EPOCH = date(1970, 1, 1)
SESSION_LABELS = ("date", "purpose", "mode", "condition", "scheduled_day")

Row = dict[str, Any]
"""A session, under the names of the export's columns."""


class Flown(NamedTuple):
    """An asteroid that was played to its end. ``clip`` is None if it gave no usable response."""

    cue: str
    clip: Clip | None
    decided: bool


def open_data(data: Dataset | Store | Path | str) -> Dataset | Store | Path:
    """``data``, with the folder of a store as that store."""
    if not isinstance(data, str | Path):
        return data
    path = Path(data).expanduser()
    folder = path.parent if path.name == FILE_NAME else path
    return Store(folder) if (folder / FILE_NAME).is_file() else path


def read_data(
    data: Dataset | Store | Path,
    source: str | None = None,
    reading: ReadOptions | None = None,
    pseudonyms: bool = False,
    progress: bool = False,
) -> Dataset:
    """Whatever `open_data` gave: a data set, a store, an export, a table, or the folder of a public data set."""
    if isinstance(data, Store):
        return read_store(data, source, pseudonyms=pseudonyms, progress=progress)
    if isinstance(data, Path):
        if data.suffix == ".npz" or (data / "trials.csv").is_file() or (data / ARCHIVE_FILE).is_file():
            return read_export(data, source, pseudonyms=pseudonyms)
        data = read_table(data, reading) if data.is_file() else read_dataset(data, progress=progress)
    if not pseudonyms:
        return data
    names, visits = _numbered(data.people.tolist()), pd.factorize(data.visits)[0] + 1
    people = np.array([names[person] for person in data.people])
    return replace(data, people=people, visits=np.char.add(np.char.add(people, "/visit "), visits.astype(str)))


def read_table(path: Path | str, reading: ReadOptions | None = None) -> Dataset:
    """A skeleton table with a person column. A clip is the rows that share all their labels."""
    recording = read_recording(path, reading)
    takes = recording.labelled()
    days = np.floor(takes.days)
    # The columns of the person, the cue and the date are known by those words, whatever the file calls them.
    labels = {
        name: values
        for name, values in takes.columns.items()
        if not any(np.array_equal(np.char.lower(values), np.char.lower(known)) for known in (takes.people, takes.cues))
    }
    labels = {"condition" if name.casefold() == "condition" else name: values for name, values in labels.items()}
    factors = tuple(name for name in labels if name.casefold() not in ("date", "day", DAYS))
    if not np.isnan(days).all():
        labels = {name: values for name, values in labels.items() if name.casefold() != "date"}
        labels["date"] = np.array(["" if np.isnan(day) else str(np.datetime64(int(day), "D")) for day in days])
    elif counted := [values for name, values in labels.items() if name.casefold() in ("day", DAYS)]:
        days = np.floor(pd.to_numeric(counted[0], errors="coerce"))
    # A replayed game keeps to one visit, and so to one set-up and condition.
    apart = [values for name, values in labels.items() if is_setup(name) or name.casefold() in ("condition", "session")]
    visits = ["/".join(dict.fromkeys(parts)) for parts in zip(takes.visits, *apart, strict=True)]
    rows = zip(takes.clips, takes.people, takes.cues, visits, days, strict=True)
    instances = [Instance(clip, person, cue, visit, day=day) for clip, person, cue, visit, day in rows]
    return replace(Dataset.of(Path(path).name, instances, factors=factors, notes=recording.notes), labels=labels)


def read_store(store: Store, source: str | None = None, *, pseudonyms: bool = False, progress: bool = False) -> Dataset:
    """The usable responses from one kind of ``source``: by default the one with the most, real before simulated."""

    def load(row: Row) -> list[Flown]:
        session = store.recordings.load(row["id"])
        header = session.header
        row |= {"scheduled_day": header.scheduled_day, "claim": header.claim, "verdict_after": session.verdict_after}
        row["settings"] = header.protocol.identification
        designs[_design(header.protocol, pseudonyms)] = None
        return [
            Flown(trial.key, session.response(trial) if trial.usable else None, trial.decided)
            for trial in session.trials
            if _is_attempt(trial.result, trial.flaw)
        ]

    designs: dict[str, None] = {}
    names, attributes, withheld = _distinct(store.people.names()), store.people.all_attributes(), set()
    if pseudonyms and store.sessions.count():
        hidden = Pseudonyms(store, store.people.all())
        names = {person: hidden.of(person) for person in names}
        for person, own in attributes.items():
            attributes[person] = {key: value for key, value in own.items() if hidden.is_safe_attribute(key, value)}
            withheld |= set(own) - set(attributes[person])
    with store.db.reading():
        sessions = [
            vars(info)
            | {"session": info.number, "person": info.identity, "date": info.day}
            | {"day": (date.fromisoformat(info.day) - EPOCH).days}
            | ({"outcome": info.verdict.outcome.value, "named": info.verdict.person} if info.verdict else {})
            for info in sorted(store.sessions.all(), key=lambda info: (info.started, info.number))
        ]
        dataset = _assemble("Store", store.folder, sessions, load, names, attributes, source, progress)
    hidden_note = f"Attributes with values that are withheld, as they could give someone away: {len(withheld)}."
    return replace(dataset, notes=(*filter(None, designs), *dataset.notes, *[hidden_note] * bool(withheld)))


def _design(protocol: Protocol, pseudonyms: bool) -> str:
    """A study's protocol in a sentence; nothing for one that plans no study."""
    conditions, days = ", ".join(one.name for one in protocol.condition), ", ".join(map(str, protocol.schedule.days))
    facts = [f"conditions {conditions}, {protocol.design} people"] * bool(conditions)
    facts += [f"visits on days {days}"] * bool(days)
    name, seed = (
        "" if pseudonyms else f" '{protocol.name}'",
        "no seed" if protocol.seed is None else f"seed {protocol.seed}",
    )
    return f"The protocol{name} had {'; '.join(facts)}; and {seed}." if facts else ""


def read_export(path: Path, source: str | None = None, *, pseudonyms: bool = False) -> Dataset:
    """What `cuedid export` wrote: its folder, or the archive alone."""
    try:
        tables, frames = (
            _read_archive(path) if path.is_file() or (path / ARCHIVE_FILE).is_file() else _read_csv_files(path)
        )
        people, sessions, trials = (tables[name] for name in ("people", "sessions", "trials"))
        by_session = dict(list(trials[trials.n_frames > 0].groupby("session")))
        sessions["n_responses"] = sessions.session.map(trials.groupby("session").usable.sum()).fillna(0)
        sessions = sessions.sort_values(["day", "started", "session"]).assign(date=sessions.started.str[:10])
    except (KeyError, AttributeError, ValueError, EOFError, OSError, BadZipFile) as error:
        raise CuedIdError(f"{path} is no whole export of CuedId ({error}). Export the store again.") from error

    def load(row: Row) -> list[Flown]:
        fields = {name: row[name] for name in IdentificationSettings.model_fields if _text(row.get(name))}
        row["settings"] = IdentificationSettings.from_table(fields, str(path))
        played = by_session.get(row["session"], trials[:0]).to_dict("records")
        return [
            Flown(each["cue_key"], _clip(frames, each, row) if each["usable"] else None, each.get("decided", False))
            for each in played
            if _is_attempt(each["result"], each["flaw"])
        ]

    attributes: dict[str, dict[str, str]] = {}
    for person, attribute, value in tables.get("attributes", pd.DataFrame()).itertuples(index=False):
        attributes.setdefault(person, {})[attribute] = value
    names = _distinct({row.person: row.name or row.person for row in people.itertuples()})
    names = _numbered(names) if pseudonyms and people.name.any() else names
    return _assemble(path.absolute().name, path, sessions.to_dict("records"), load, names, attributes, source, False)


def _read_archive(path: Path) -> tuple[dict[str, pd.DataFrame], dict[str, np.ndarray]]:
    with np.load(path if path.is_file() else path / ARCHIVE_FILE) as archive:
        tables = {
            table: pd.DataFrame({name: archive[key] for name in TABLES[table] if (key := f"{table}_{name}") in archive})
            for table in ARCHIVED_TABLES
        }
        return tables, {name: archive[name] for name in ("times", "poses_3d", "states")}


def _read_csv_files(folder: Path) -> tuple[dict[str, pd.DataFrame], dict[str, np.ndarray]]:
    tables = {}
    for table in (table for table in ARCHIVED_TABLES if (folder / f"{table}.csv").is_file()):
        texts = [name for name, column in TABLES[table].items() if column.type is str]
        blanks = {name: [""] for name in TABLES[table] if name not in texts}
        cells = pd.read_csv(
            folder / f"{table}.csv", dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values=blanks
        )
        # The apostrophe kept a spreadsheet from running the text as a formula.
        tables[table] = cells.replace(rf"^'(?=\s*[{re.escape(''.join(FORMULA_SIGNS))}])", "", regex=True)
    poses = pd.read_csv(folder / "poses.csv", usecols=["time_s", "joint", "state", "x_m", "y_m", "z_m"])
    joints = pd.Index(JOINT_NAMES).get_indexer(poses.joint)
    places = np.cumsum(joints == 0) - 1, joints
    points, states = np.full((places[0][-1] + 1, 25, 3), np.nan), np.zeros((places[0][-1] + 1, 25), np.uint8)
    points[places], states[places] = poses[["x_m", "y_m", "z_m"]], poses.state
    return tables, {"times": poses.time_s[joints == 0].to_numpy(), "poses_3d": points, "states": states}


def _clip(frames: Mapping[str, np.ndarray], trial: Row, session: Row) -> Clip:
    is_v1 = session.get("n_joints") == 20 or session["source"] == SourceKind.KINECT_V1
    part = slice(trial["first_frame"], trial["first_frame"] + trial["n_frames"]), slice(20 if is_v1 else None)
    hit = Hit(Limb(trial["limb"]), (trial["hit_right"], trial["hit_up"])) if trial["limb"] else None
    layout, times = "kinect-v1" if is_v1 else "kinect-v2", frames["times"][part[0]]
    return Clip(frames["poses_3d"][part], times, layout, frames["states"][part], hit=hit, mode=session["mode"])


def _is_attempt(result: str, flaw: str | None) -> bool:
    return result != Result.VOID and flaw != Flaw.REDONE


def _assemble(
    title: str,
    place: Path,
    sessions: list[Row],
    load: Callable[[Row], list[Flown]],
    names: Mapping[str, str],
    attributes: Mapping[str, Mapping[str, str]],
    source: str | None,
    progress: bool,
) -> Dataset:
    """``sessions`` come oldest first. ``load`` gives one's attempts, and adds the recording's header to its row."""
    names, kind = {STRANGER: STRANGER, **names}, _choose_source(place, sessions, source)
    instances, enrolled = [], set()
    rows: list[Row] = []
    left_out: dict[str, list[str]] = {}
    for turn, row in enumerate(track(sessions, "Reading the sessions", len(sessions), progress)):
        person = names.get(row["person"], _text(row["person"]))
        try:
            reason = _why_left_out(row, kind)
            attempts = [] if reason else load(row)
        except DamageError:
            reason = "they are damaged"
        if reason:
            left_out.setdefault(reason, []).append(f"{row['session']} ({person})" if person else str(row["session"]))
            continue
        labels = {name: _text(row.get(name)) for name in SESSION_LABELS}
        labels |= {_attribute(key): value for key, value in attributes.get(row["person"], {}).items()}
        visit, day = f"session {row['session']}", row["day"] + turn / len(sessions)
        posture = "seated" if Posture.SEATED in row["mode"] else "standing"
        instances += [Instance(clip, person, cue, visit, posture, "", day, labels) for cue, clip, _ in attempts if clip]
        n_before = next((count for count, attempt in enumerate(attempts, 1) if attempt.decided), None)
        rows.append(
            labels
            | {"visit": f"{person}/{visit}", "person": person, "day": row["day"], "settings": row["settings"]}
            | {"max_cues": row["settings"].max_cues}
            | {"n_attempts": len(attempts), "n_failed": sum(attempt.clip is None for attempt in attempts)}
            | {"outcome": "" if row.get("claim") else _text(row.get("outcome")), "is_stranger": person not in enrolled}
            | {"named": names.get(row.get("named") or ""), "n_cues": row.get("verdict_after", len(attempts))}
            | {"seconds": sum(attempt.clip.duration_s for attempt in attempts[:n_before] if attempt.clip)}
        )
        if row["purpose"] != Purpose.IDENTIFICATION:
            enrolled.add(person)
    notes = [f"Sessions left out because {reason}: {', '.join(which)}." for reason, which in left_out.items()]
    if absent := sorted(set(names.values()) - {STRANGER} - {instance.person for instance in instances}):
        notes.append(f"People left out because no usable response of theirs remains: {', '.join(absent)}.")
    if any(row["settings"].prior for row in rows):
        notes.append("The protocol's prior weighed the live verdicts. In the replays, everyone is equally likely.")
    factors = ("condition", "mode", *sorted({_attribute(key) for each in attributes.values() for key in each}))
    details: Row = {"factors": factors, "simulated": kind == SourceKind.SIMULATED, "notes": tuple(notes)}
    return Dataset.of(f"{title} ({kind})", _plain_cues(instances), sessions=_with_days(pd.DataFrame(rows)), **details)


def _why_left_out(session: Row, source: str | None = None) -> str:
    reasons = {
        "they are walks, which `cuedid walk experiments` takes": session["purpose"] == Purpose.WALK,
        "they come from another kind of source (see --source)": source not in (None, session["source"]),
        "they were excluded": session["excluded"],
        "they are held until an operator approves them": session.get("held") and not session["person"],
        "they checked a claim, and nobody recorded who played": session.get("claim") and not session["person"],
        "nobody recorded who played (if only right verdicts get confirmed, the figures flatter)": not session["person"],
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def _choose_source(place: Path, sessions: list[Row], chosen: str | None) -> str:
    counts: Counter[str] = Counter()
    for row in sessions:
        counts.update({str(row["source"]): 0 if _why_left_out(row) else row["n_responses"]})
    if not (counts := +counts) and any(row["purpose"] == Purpose.WALK for row in sessions):
        raise CuedIdError(f"{place} holds walks and no games. Run `cuedid walk experiments` on the store.")
    if not counts:
        raise CuedIdError(
            f"Nobody is enrolled in {place}. Enrol people with `cuedid enroll`, give another store with --data, "
            "or give a table, an export or the folder of a public data set."
        )
    kind = chosen or max(counts, key=lambda kind: (kind != SourceKind.SIMULATED, counts[kind]))
    if kind not in counts:
        raise CuedIdError(f"{place} holds no responses from {kind!r}. Use {' or '.join(counts)}.")
    return kind


def _with_days(sessions: pd.DataFrame) -> pd.DataFrame:
    first = sessions.day.where(sessions.purpose != Purpose.IDENTIFICATION).groupby(sessions.person).transform("min")
    return sessions.assign(**{DAYS: (sessions.day - first).map(_text)})


def _plain_cues(instances: list[Instance]) -> list[Instance]:
    """Call a cue by its id alone, unless it was edited and there are responses to both versions."""
    ids = {row.cue: row.cue.rpartition("@")[0] or row.cue for row in instances}
    versions = Counter(ids.values())
    return [row._replace(cue=ids[row.cue]) if versions[ids[row.cue]] == 1 else row for row in instances]


def _attribute(key: str) -> str:
    """An attribute's column, which must not take the place of one of a session's own."""
    taken = (
        *SESSION_LABELS,
        DAYS,
        "day",
        "visit",
        "person",
        "cue",
        "posture",
        "camera",
        "settings",
        "outcome",
        "named",
    )
    return f"attribute {key}" if key.casefold() in (*taken, "seconds") else key


def _text(value: object) -> str:
    return "" if pd.isna(value) else f"{value:g}" if isinstance(value, float) else str(value)


def _distinct(names: Mapping[str, str]) -> dict[str, str]:
    """Namesakes keep the start of their ids, so that they stay two people."""
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 else f"{name} ({key[:SHORT_ID]})" for key, name in names.items()}


def _numbered(people: Iterable[str]) -> dict[str, str]:
    """Pseudonyms in the order of first appearance, so that they stay the same when rows are added."""
    names = dict.fromkeys(person for person in people if person != STRANGER)
    return {STRANGER: STRANGER} | {person: f"P{number:03}" for number, person in enumerate(names, 1)}
