"""The recognisers of a store, fitted again only when their galleries change."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from cuedid_game.game.protocol import IdentificationSettings
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.store import Store

if TYPE_CHECKING:
    from cuedid_game.recognition.recognizer import Recognizer
    from cuedid_game.recognition.walk.recognizer import WalkRecognizer


class Models:
    """Each `get` may wait for the disk, so keep it off the frame loop. People go by their ids."""

    def __init__(self, store: Store, settings: IdentificationSettings) -> None:
        self._store, self.settings = store, settings
        self._fitted: dict[bool, tuple[object, Recognizer | WalkRecognizer | None]] = {}

    def get(
        self,
        kind: SourceKind,
        walks: bool = False,
        without: Collection[str] = (),
        method: Any = None,
        settings: IdentificationSettings | None = None,
    ) -> Any:
        """The `Recognizer` of one kind of source, or its `WalkRecognizer`; None while nobody is enrolled.

        ``without`` are sessions to leave out, so that none is compared with itself. ``method`` and ``settings``
        stand in for the usual ones.
        """
        settings = settings or self.settings
        state = kind, self._store.galleries.revision(), frozenset(without), method, settings
        if walks not in self._fitted or self._fitted[walks][0] != state:
            self._fitted[walks] = state, self._fit(kind, walks, without, method, settings)
        return self._fitted[walks][1]

    def _fit(
        self, kind: SourceKind, walks: bool, without: Collection[str], method: Any, settings: IdentificationSettings
    ) -> Any:
        from cuedid_game import WalkRecognizer

        gallery = self._store.galleries.walks(kind) if walks else self._store.galleries.responses(kind)
        rows = [row for row, session in enumerate(gallery.sessions) if session not in without]
        if not rows:
            return None
        clips = [gallery.clips[row] for row in rows]
        people, cues, visits = ([of[row] for row in rows] for of in (gallery.people, gallery.cues, gallery.visits))
        rule = settings.false_accept_rate, settings.threshold
        if walks:
            return WalkRecognizer(method or "cuedid", *rule).fit(clips, people)
        return settings.recognizer().fit(clips, people, cues, visits)
