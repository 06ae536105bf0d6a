"""Which public data set a folder holds, told from the names of its files."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.public import READERS
from cuedid_game.evaluation.parallel import track

MAX_DEPTH = 4

Files = dict[Path, dict[str, str]]


def find_datasets(folder: str | Path) -> dict[str, Path]:
    """The name of each data set in or below ``folder``, with the folder that holds its files."""
    return {name: Path(os.path.commonpath([path.parent for path in files])) for name, files in _find(folder).items()}


def read_dataset(folder: str | Path, name: str | None = None, *, progress: bool = False) -> Dataset:
    """Read the data set in or below ``folder``, unpacked as its makers ship it. ``name`` chooses among several."""
    found = _find(folder)
    if name is None and len(found) > 1:
        choices = "; ".join(f"{name} in {path}" for name, path in find_datasets(folder).items())
        raise CuedIdError(f"{folder} holds several data sets. Give one of their folders: {choices}.")
    name = name or next(iter(found), None)
    if name not in found:
        wanted = name or f"data set that CuedId reads ({', '.join(READERS)})"
        raise CuedIdError(f"{folder} holds no {wanted}. Unpack its archive and give the folder that results.")
    reader, files = READERS[name], found[name]
    _refuse_copies(files)
    paths = track(files, f"Reading {name}", len(files), progress)
    instances = (row for path in paths for row in reader.read(path, **files[path]))
    dataset = Dataset.of(
        name, instances, reader.credit, notes=(f"Left out: {reader.left_out}.",) * bool(reader.left_out)
    )
    if not len(dataset):
        raise CuedIdError(f"{folder} holds files of {name}, but no usable clip. Unpack the whole data set.")
    return dataset


def _find(folder: str | Path) -> dict[str, Files]:
    root = Path(folder).expanduser().resolve()
    if not root.is_dir():
        fault = "is a file. Unpack it and give the folder" if root.exists() else "does not exist. Check the path"
        raise CuedIdError(f"{folder} {fault}.")
    patterns = {name: re.compile(reader.files, re.IGNORECASE) for name, reader in READERS.items()}
    found: dict[str, Files] = defaultdict(dict)
    for path in _files_below(root, MAX_DEPTH):
        for name, pattern in patterns.items():
            if match := pattern.fullmatch(f"{path.parent.name}/{path.name}"):
                found[name][path] = match.groupdict()
    return dict(found)


def _files_below(folder: Path, depth: int) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not path.is_dir():
            yield path
        elif depth and not path.name.startswith(".") and os.access(path, os.R_OK):
            yield from _files_below(path, depth - 1)


def _refuse_copies(files: Files) -> None:
    """A second copy would put each probe's twin in the gallery."""
    first: dict[tuple[str, ...], Path] = {}
    for path, labels in files.items():
        twin = first.setdefault((path.name, *labels.values()), path)
        if twin != path:
            raise CuedIdError(f"{twin} and {path} are the same recording. Give a folder that holds one copy.")
