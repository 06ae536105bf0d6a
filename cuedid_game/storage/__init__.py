"""The store, session files, import and export."""
