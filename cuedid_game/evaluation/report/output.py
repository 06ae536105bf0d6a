"""Results on their way to files."""

import math
import os
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.files import private_file

REPORT, FIGURES = "report.html", "figures"


def check_writable(folder: Path | str) -> Path:
    """``folder`` as an absolute path. Call it before a long run, so that a refusal does not come after it."""
    folder = Path(folder).expanduser().absolute()
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise CuedIdError(f"Cannot write the report into {folder}. Give --out a folder that is writable.")
    return folder


def write_private(path: Path, content: bytes) -> Path:
    """Write a file that only its owner can read, since results name people."""
    with private_file(path, overwrite=True) as draft:
        draft.write_bytes(content)
    return path


def plain(value: Any) -> Any:
    """``value`` in JSON's own types. Dataclasses and named tuples become objects, and NaN becomes None."""
    if is_dataclass(value):
        return plain(vars(value))
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
