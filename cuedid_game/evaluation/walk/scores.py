"""Another recogniser's answers on the second half of the walks, as a CSV file."""

import csv
import math
from pathlib import Path

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.walk.curves import Answers

COLUMNS = ("walk", "named", "score")


def read_scores(path: Path, owners: dict[str, str]) -> Answers:
    """A row is one probe of a ``walk`` in ``owners`` (walk to person). With nobody ``named``, it was declined."""
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    rows = csv.DictReader(lines, restval="")
    if not set(COLUMNS) <= set(rows.fieldnames or ()) or not any(lines[1:]):
        raise CuedIdError(f"{path} needs the header {','.join(COLUMNS)} and a row for each probe, as in answers.csv.")
    answers = []
    for row in rows:
        place = f"{path}, line {rows.line_num}"
        walk, named, score = (row[column].strip() for column in COLUMNS)
        if walk not in owners:
            raise CuedIdError(
                f"{place}: {walk!r} is not a walk of the second half. "
                "Run the experiments without --scores: answers.csv then lists those walks."
            )
        answers.append((owners[walk], named, _number(score, place) if named else math.nan))
    return Answers(*map(np.array, zip(*answers, strict=True)))


def _number(text: str, place: str) -> float:
    try:
        if math.isfinite(score := float(text)):
            return score
    except ValueError:
        pass
    raise CuedIdError(f"{place}: the score {text!r} is not a number. Give one that is higher for a surer answer.")
