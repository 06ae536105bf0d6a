"""The store and the fitted model, worked off the main thread so that neither ever stalls a frame."""

from collections.abc import Callable, Container
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, Self, TypeVar

from cuedid_game.app.study import Study
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import IdentificationSettings
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.store import Store

if TYPE_CHECKING:
    from cuedid_game.recognition.recognizer import Recognizer

P = ParamSpec("P")
T = TypeVar("T")


class Library:
    """One store under one study. Jobs on the store run in the order in which they were given."""

    def __init__(self, folder: Path, study: Study) -> None:
        self.study = study
        self.store = Store(folder)
        self._clerk = ThreadPoolExecutor(1, "store")
        self._fitter = ThreadPoolExecutor(1, "fit")
        self._fitted: tuple[object, Recognizer | None] = (None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._fitter.shutdown(cancel_futures=True)
        self._clerk.shutdown()
        self.store.close()

    def submit(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._clerk.submit(job, *args, **kwargs)

    def think(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """Run a job on a model. These take longer, so they have a thread of their own and never hold up saving."""
        return self._fitter.submit(job, *args, **kwargs)

    def model(self, kind: SourceKind) -> "Future[Recognizer | None]":
        """The recogniser of the gallery as it is now, whoever changed it; None while nobody is enrolled."""
        return self.think(self._refit, kind, self.submit(self.store.galleries.revision))

    def _refit(self, kind: SourceKind, revision: Future) -> "Recognizer | None":
        state = (kind, revision.result())
        if state != self._fitted[0]:
            self._fitted = (state, fit_gallery(self.store, kind, self.study.protocol.identification))
        return self._fitted[1]


def fit_gallery(
    store: Store, kind: SourceKind, settings: IdentificationSettings, without: Container[str] = ()
) -> "Recognizer | None":
    """A recogniser of the people enrolled with one kind of source, by id; None if there are none.

    ``without`` are sessions to leave out, so that none is compared with itself.
    """
    from cuedid_game.recognition.recognizer import Recognizer

    gallery = store.galleries.responses(kind)
    rows = [row for row, session in enumerate(gallery.sessions) if session not in without]
    if not rows:
        return None
    model = Recognizer(settings.method, settings.evidence, settings.false_accept_rate, settings.threshold, None)
    people, cues, visits = ([labels[row] for row in rows] for labels in (gallery.people, gallery.cues, gallery.visits))
    return model.fit([gallery.clips[row] for row in rows], people, cues=cues, visits=visits)


def nobody_enrolled(kind: SourceKind) -> CuedIdError:
    return CuedIdError(f"Nobody is enrolled with the source {kind.value!r}. Start with: cuedid enroll NAME")
