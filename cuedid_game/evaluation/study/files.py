"""An evaluation's folder, and its scores as JSON and CSV."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.metrics import Band
from cuedid_game.evaluation.report.document import write_private
from cuedid_game.evaluation.study.scores import Played, Probe, Scores
from cuedid_game.storage.tables.writer import write_csv

SCORE_FILES = SUMMARY, RESPONSES, GAMES = "scores.json", "responses.csv", "games.csv"
OPTIONAL_PLOTS = ("one-response", "cue-by-cue", "misses-and-false-accepts", "errors-by-*", "confusions")
GAME_COLUMNS = (
    "evidence", "split", "gallery", "strategy", "person", "is_stranger",
    "outcome", "named", "probability", "n_cues", "seconds", "cues",
)  # fmt: skip


def check_destination(folder: Path | str) -> Path:
    """Refuse a folder that cannot be written, or where anything but an earlier evaluation would be replaced."""
    folder = Path(folder).expanduser().absolute()
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise CuedIdError(f"Cannot write the report into {folder}. Give --out a folder that is writable.")
    taken = {name for name in (*SCORE_FILES, "report.html") if (folder / name).exists()}
    if taken and not taken >= set(SCORE_FILES):
        names = ", ".join(sorted(taken))
        raise CuedIdError(f"{folder} holds other files that would be replaced ({names}). Give --out another folder.")
    return folder


def write_scores(folder: Path, summary: dict[str, Any], scores: Mapping[str, Scores]) -> None:
    """Write the scores, and remove an earlier evaluation's plots so that none is taken for this one's."""
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / SUMMARY).exists():
        for path in (path for name in OPTIONAL_PLOTS for path in folder.glob(f"figures/{name}.*")):
            if path.suffix in (".svg", ".pdf"):
                path.unlink()
    write_private(folder / SUMMARY, json.dumps(summary, indent=1).encode())
    probes = ((evidence, *probe) for evidence, each in scores.items() for probe in each.probes)
    write_csv(folder / RESPONSES, ("evidence", *Probe._fields), probes)
    games = ((evidence, *_game_row(played)) for evidence, each in scores.items() for played in each.played)
    write_csv(folder / GAMES, GAME_COLUMNS, games)


def plain(value: Any) -> Any:
    """``value`` in JSON's own types, with None for NaN."""
    if is_dataclass(value):
        return plain(vars(value))
    if isinstance(value, Band):
        return plain(value._asdict())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value


def _game_row(played: Played) -> tuple[object, ...]:
    game, verdict = played.game, played.game.verdict
    return (
        *(played.split, played.gallery, played.strategy, game.person, game.is_stranger),
        *(verdict.outcome, verdict.person, verdict.probability),
        *(len(game.cues), round(game.seconds, 3), "; ".join(game.cues)),
    )
