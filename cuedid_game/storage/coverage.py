"""How much the store has of each person."""

from collections import defaultdict
from dataclasses import dataclass

from cuedid_game.game.records import Purpose
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.catalogue import SessionInfo
from cuedid_game.storage.store import Store


@dataclass(frozen=True)
class Coverage:
    """One person's part of one source's galleries.

    ``n_cues`` counts the cues with a usable response, among those of the last cue set that the person played;
    ``missing`` names the others.
    """

    source: SourceKind
    n_visits: int
    n_responses: int
    n_walks: int
    n_cues: int
    missing: tuple[str, ...]


def coverage(store: Store, sessions: list[SessionInfo]) -> list[Coverage]:
    """What one person's ``sessions`` cover, for each kind of source."""
    by_source = defaultdict(list)
    for info in sorted(sessions, key=lambda info: info.started):
        if info.in_gallery:
            by_source[info.source].append(info)
    return [_measure(store, source, infos) for source, infos in by_source.items()]


def _measure(store: Store, source: SourceKind, sessions: list[SessionInfo]) -> Coverage:
    games = [info for info in sessions if info.purpose != Purpose.WALK]
    query = "SELECT key FROM trials WHERE session = ? AND usable"
    keys = {key for info in games for (key,) in store.db.rows(query, info.number)}
    cue_set = next(filter(None, (store.recordings.header(info.id).cue_set for info in reversed(games))), None)
    missing = tuple(cue.id for cue in cue_set.cue if cue.key not in keys) if cue_set else ()
    return Coverage(
        source,
        n_visits=len({info.day for info in sessions}),
        n_responses=sum(info.n_responses for info in games),
        n_walks=sum(info.n_responses or 1 for info in sessions if info.purpose == Purpose.WALK),
        n_cues=len(cue_set.cue) - len(missing) if cue_set else len(keys),
        missing=missing,
    )
