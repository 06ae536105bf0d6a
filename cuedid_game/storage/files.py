"""Writing a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cuedid_game.errors import CuedIdError


@contextmanager
def private_file(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Give an empty draft that only its owner can read, and move it to ``path`` once it is complete."""
    if path.is_dir() or (path.exists() and not overwrite):
        raise CuedIdError(f"{path} exists already. Choose another name, or delete it first.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".cuedid-", dir=path.parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise CuedIdError(
            f"Cannot write {path} ({error.strerror or error}). Choose a folder that is writable and has room."
        ) from error
