"""Writing a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.database import unwritable


@contextmanager
def private_file(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Give an empty draft that only its owner can read, and move it to ``path`` once it is complete."""
    if path.is_dir():
        raise CuedIdError(f"{path} exists already, as a folder. Give the name of a file.")
    if path.exists() and not overwrite:
        raise CuedIdError(f"{path} exists already. Choose another name, or give --overwrite.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(prefix=f"{path.name}.", suffix=".unfinished", dir=path.parent)
        os.close(handle)
        draft = Path(name)
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error.strerror or error) from error
