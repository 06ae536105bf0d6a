"""Moved to `sessions`."""

from cuedid_game.storage.sessions import Ref, SessionInfo

__all__ = ["Ref", "SessionInfo"]
