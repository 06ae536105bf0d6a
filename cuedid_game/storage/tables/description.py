"""What a file holds, for `cuedid inspect`. Every description has ``kind`` and ``frames``."""

from pathlib import Path
from typing import Any

from cuedid_game.storage.backup import is_backup, open_backup
from cuedid_game.storage.session_file import is_session_file, read_session
from cuedid_game.storage.tables.options import ReadOptions


def describe_file(path: Path, options: ReadOptions) -> dict[str, Any]:
    if is_backup(path):
        return _describe_backup(path)
    return _describe_session(path) if is_session_file(path) else _describe_table(path, options)


def _describe_table(path: Path, options: ReadOptions) -> dict[str, Any]:
    from cuedid_game.storage.tables.reader import read_recording  # pandas is slow to import

    recording = read_recording(path, options, lenient=True)
    takes = [
        {"body": take.body, "cue": take.cue, "frames": len(take.clip), "duration_s": round(take.clip.duration_s, 3)}
        for take in recording.takes
    ]
    return {
        "kind": "table",
        "frames": recording.n_frames,
        "duration_s": round(recording.duration_s, 3),
        "fps": recording.fps and round(recording.fps, 1),
        "shape": recording.shape,
        "layout": recording.layout,
        "joints": [joint.name.lower() for joint in recording.joints],
        "unit": recording.unit,
        "time_column": recording.time_column,
        "time_unit": recording.time_unit,
        "started": recording.started,
        "mean_position_m": recording.mean_position_m.round(3).tolist(),
        "takes": takes,
        "notes": recording.notes,
        "doubts": recording.doubts,
    }


def _describe_session(path: Path) -> dict[str, Any]:
    file = read_session(path)
    header, track, verdict = file.session.header, file.session.track, file.session.verdict
    return {
        "kind": "session",
        "frames": len(track),
        "duration_s": round(float(track.times[-1] - track.times[0]), 3) if len(track) else 0.0,
        "layout": track.layout,
        "session": header.id,
        "started": header.started,
        "purpose": header.purpose,
        "source": header.source,
        "person": file.player and file.names[file.player],
        "trials": len(file.session.trials),
        "outcome": verdict and verdict.outcome,
    }


def _describe_backup(path: Path) -> dict[str, Any]:
    backup = open_backup(path)
    sessions = backup.sessions.all()
    return {
        "kind": "backup",
        "frames": sum(info.n_frames for info in sessions),
        "people": [person.name for person in backup.people.all()],
        "sessions": len(sessions),
        "responses": sum(info.n_responses for info in sessions),
        "last_day": max((info.day for info in sessions), default=None),
    }
