"""Moved to `recordings`."""

from cuedid_game.storage.recordings import Copies

__all__ = ["Copies"]
