"""The recognisers of a store, fitted again only when their galleries change.

CuedId's own models need only each response's features. The store keeps those beside the frames, so that a start reads
no frame, and a new game costs only its own description.
"""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from cuedid_game.game.protocol import IdentificationSettings
from cuedid_game.recognition.features import N_SETUP, Features
from cuedid_game.recognition.gallery import DescribedClip
from cuedid_game.recognition.style.features import RESPONSE
from cuedid_game.recognition.walk.features import WALK
from cuedid_game.recognition.walk.recognizer import WalkRecognizer
from cuedid_game.skeleton import Clip, SourceKind
from cuedid_game.storage.galleries import GalleryEntry
from cuedid_game.storage.store import Store

MOST_RESPONSES, LEAST_A_PERSON = 30_000, 30
"""A larger gallery is fitted to each person's fullest game and their latest, so that a start does not grow with it."""
MOST_FITTED = 3
SESSIONS_A_COMMIT = 200

Responses = list[tuple[Clip, str]]
"""One session's clips, each with its cue."""


class Models:
    """Each `get` may wait for the disk, so keep it off the frame loop. People go by their ids."""

    def __init__(self, store: Store, settings: IdentificationSettings) -> None:
        self._store, self.settings = store, settings
        self._revision: int | None = None
        self._fitted: dict[tuple, Any] = {}
        self._described: dict[GalleryEntry, Responses] = {}

    def get(
        self,
        kind: SourceKind,
        walks: bool = False,
        without: Collection[str] = (),
        method: str | None = None,
        settings: IdentificationSettings | None = None,
    ) -> Any:
        """The `Recognizer` of one kind of source, or its `WalkRecognizer` by ``method``; None while nobody is enrolled.

        ``without`` are sessions to leave out, so that none is compared with itself.
        """
        settings, revision = settings or self.settings, self._store.galleries.revision()
        if revision != self._revision:
            self._revision, self._fitted = revision, {}
        key = kind, walks, frozenset(without), method, settings.model_key
        if key not in self._fitted:
            rule = settings.false_accept_rate, settings.threshold
            recognizer = WalkRecognizer(method or "cuedid", *rule) if walks else settings.recognizer()
            entries = [entry for entry in self._store.galleries.entries(kind, walks) if entry.id not in without]
            self._fitted = dict(list(self._fitted.items())[1 - MOST_FITTED :])
            self._fitted[key] = self._fit(recognizer, _within_bounds(entries), WALK if walks else RESPONSE)
        return self._fitted[key]

    def _fit(self, recognizer: Any, entries: list[GalleryEntry], features: Features) -> Any:
        sessions = self._describe(entries, features) if recognizer.method == "cuedid" else self._read(entries)
        rows = [(clip, entry.person, cue, entry.day) for entry in entries for clip, cue in sessions.get(entry, ())]
        return recognizer.fit(*zip(*rows, strict=True)) if rows else None

    def _read(self, entries: Sequence[GalleryEntry]) -> dict[GalleryEntry, Responses]:
        stored, by_id = self._store.galleries.clips(entries), {entry.id: entry for entry in entries}
        rows = zip(stored.sessions.tolist(), stored.clips, stored.cues.tolist(), strict=True)
        return {by_id[session]: [row[1:] for row in own] for session, own in groupby(rows, itemgetter(0))}

    def _describe(self, entries: list[GalleryEntry], features: Features) -> dict[GalleryEntry, Responses]:
        """From memory, else from the store's blobs, else from the frames. What is not asked for is let go."""
        key, fresh = features.key, [entry for entry in entries if entry not in self._described]
        blobs = self._store.derived.read(key, [entry.id for entry in fresh])
        missing = [entry for entry in fresh if entry.id not in blobs]
        for start in range(0, len(missing), SESSIONS_A_COMMIT):
            made = {
                entry: _pack(responses, features)
                for one in missing[start : start + SESSIONS_A_COMMIT]
                for entry, responses in self._read([one]).items()
            }
            self._store.derived.write(key, made)
            blobs |= {entry.id: blob for entry, blob in made.items()}
        self._described = {
            entry: self._described.get(entry) or _unpack(blobs[entry.id], entry.mode, features)
            for entry in entries
            if entry in self._described or entry.id in blobs
        }
        return self._described


def _within_bounds(entries: list[GalleryEntry]) -> list[GalleryEntry]:
    """Each person's fullest game in each play mode, then their latest games until their share is reached."""
    share = max(MOST_RESPONSES // max(len({entry.person for entry in entries}), 1), LEAST_A_PERSON)
    fullest = {(entry.person, entry.mode): entry for entry in sorted(entries, key=attrgetter("n_responses"))}
    kept: set[GalleryEntry] = set(fullest.values())
    counts: Counter[str] = Counter()
    for entry in [*fullest.values(), *(entry for entry in reversed(entries) if entry not in kept)]:
        if entry in kept or counts[entry.person] < share:
            kept.add(entry)
            counts[entry.person] += max(entry.n_responses, 1)
    return [entry for entry in entries if entry in kept]


def _pack(responses: Responses, features: Features) -> bytes:
    """A line of JSON with each response's cue and shape, then all their rows at half precision."""
    described = features.describe([clip for clip, _ in responses])
    header = json.dumps([[cue, rows.shape] for (_, cue), rows in zip(responses, described, strict=True)])
    return b"\n".join([header.encode(), b"".join(rows.astype("<f2").tobytes() for rows in described)])


def _unpack(blob: bytes, mode: str, features: Features) -> Responses:
    end, width = blob.index(b"\n"), len(features) + N_SETUP
    rows = np.frombuffer(blob, "<f2", offset=end + 1).reshape(-1, width)
    responses: Responses = []
    for cue, shape in json.loads(blob[:end]):
        n_rows = shape[0] if len(shape) > 1 else 1
        responses.append((DescribedClip(features.name, rows[:n_rows].reshape(shape), mode), cue))
        rows = rows[n_rows:]
    return responses
