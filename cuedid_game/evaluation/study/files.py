"""An evaluation's folder, and its scores as JSON and CSV."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.report.output import REPORT, check_writable, write_private
from cuedid_game.evaluation.study.scores import Played, Probe, Scores
from cuedid_game.storage.export.outputs import write_csv

SCORE_FILES = SUMMARY, RESPONSES, GAMES = "scores.json", "responses.csv", "games.csv"
OPTIONAL_PLOTS = ("one-response", "cue-by-cue", "misses-and-false-accepts", "errors-by-*", "confusions")
GAME_COLUMNS = (
    "evidence", "split", "gallery", "strategy", "person", "is_stranger",
    "outcome", "named", "probability", "n_cues", "seconds", "cues",
)  # fmt: skip


def check_destination(folder: Path | str) -> Path:
    """Refuse a folder that cannot be written, or where anything but an earlier evaluation would be replaced."""
    folder = check_writable(folder)
    taken = {name for name in (*SCORE_FILES, REPORT) if (folder / name).exists()}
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


def _game_row(played: Played) -> tuple[object, ...]:
    game, verdict = played.game, played.game.verdict
    return (
        *(played.split, played.gallery, played.strategy, game.person, game.is_stranger),
        *(verdict.outcome, verdict.person, verdict.probability),
        *(len(game.cues), round(game.seconds, 3), "; ".join(game.cues)),
    )
