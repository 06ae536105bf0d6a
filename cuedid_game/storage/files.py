"""Moved to `database`."""

from cuedid_game.storage.database import private_file

__all__ = ["private_file"]
