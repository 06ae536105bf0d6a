"""Moved to `common`."""

from cuedid_game.cli.common import agrees, as_columns, counted, open_store

__all__ = ["agrees", "as_columns", "counted", "open_store"]
