"""The user's own store as a data set. The truth is who a session was filed under or vouched for, never its verdict."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.progress import track
from cuedid_game.game.protocol import Posture
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.catalogue import SessionInfo
from cuedid_game.storage.people import SHORT_ID
from cuedid_game.storage.store import Store

EPOCH = date(1970, 1, 1)


def read_store(store: Store, source: str | None = None, *, progress: bool = False) -> Dataset:
    """The usable responses from one kind of ``source``: by default the one with the most, real before simulated."""
    with store.db.reading():
        played = [info for info in store.sessions.all() if info.purpose != Purpose.WALK and info.n_responses]
        kind, others = _choose_source(store, [info for info in played if _is_labelled(info)], source)
        played = sorted((info for info in played if info.source == kind), key=lambda info: (info.started, info.number))
        used = [info for info in played if _is_labelled(info)]
        names = _names(store)
        instances = [
            instance
            for turn, info in enumerate(track(used, "Reading the store", len(used), progress))
            for instance in _responses(store, info, names[str(info.identity)], turn / len(used))
        ]
    notes = [*_left_out(played, others), *_live_verdicts(used)]
    return Dataset.of(f"Store ({kind})", _plain_cues(instances), simulated=kind == SourceKind.SIMULATED, notes=notes)


def _is_labelled(info: SessionInfo) -> bool:
    return info.identity is not None and not info.excluded


def _choose_source(store: Store, sessions: list[SessionInfo], chosen: str | None) -> tuple[str, list[str]]:
    """The kind of source to evaluate, and the others that the store holds."""
    counts: Counter[str] = Counter()
    for info in sessions:
        counts[info.source] += info.n_responses
    if not counts and store.sessions.all(purpose=Purpose.WALK):
        raise CuedIdError(f"{store.folder} holds walks and no games. Run `cuedid walk experiments` on it.")
    if not counts:
        raise CuedIdError(
            f"Nobody is enrolled in {store.folder}. Enrol people with `cuedid enroll`, give another store with --data, "
            "or give the folder of a public data set."
        )
    kind = chosen or max(counts, key=lambda kind: (kind != SourceKind.SIMULATED, counts[kind]))
    if kind not in counts:
        raise CuedIdError(f"{store.folder} holds no responses from {kind!r}. Use {' or '.join(counts)}.")
    return kind, [other for other in counts if other != kind]


def _names(store: Store) -> dict[str, str]:
    """Each person's name by id. Namesakes keep the start of their ids, so that they stay two people."""
    people = store.people.all()
    uses = Counter(person.name for person in people)
    return {STRANGER: STRANGER} | {
        person.id: person.name if uses[person.name] == 1 else f"{person.name} ({person.id[:SHORT_ID]})"
        for person in people
    }


def _responses(store: Store, info: SessionInfo, name: str, time_of_day: float) -> Iterator[Instance]:
    session = store.recordings.load(info.id)
    day = (date.fromisoformat(info.day) - EPOCH).days + time_of_day
    posture = "seated" if session.header.mode.posture == Posture.SEATED else "standing"
    for trial in session.trials:
        if trial.usable:
            yield Instance(session.response(trial), name, trial.key, f"session {info.number}", posture, day=day)


def _plain_cues(instances: list[Instance]) -> list[Instance]:
    """Call a cue by its id alone, unless it was edited and the store holds responses to both versions."""
    ids = {row.cue: row.cue.rpartition("@")[0] or row.cue for row in instances}
    versions = Counter(ids.values())
    return [row._replace(cue=ids[row.cue]) if versions[ids[row.cue]] == 1 else row for row in instances]


def _left_out(sessions: list[SessionInfo], other_sources: list[str]) -> Iterator[str]:
    if other_sources:
        yield f"Responses from another kind of source ({', '.join(other_sources)}) are left out; see --source."
    if n_excluded := sum(info.excluded for info in sessions):
        yield f"Sessions left out because they were excluded: {n_excluded}."
    if n_unlabelled := sum(info.identity is None and not info.excluded for info in sessions):
        yield (
            f"Sessions left out because nobody recorded who played: {n_unlabelled}. A verdict is never taken as the "
            "truth. If only the right verdicts get confirmed, the figures flatter."
        )


def _live_verdicts(sessions: list[SessionInfo]) -> Iterator[str]:
    """What the game answered at the time, with the gallery of that day."""
    answers = [(info.verdict.person, info.identity) for info in sessions if info.verdict]
    if answers:
        right = sum(named == truth for named, truth in answers)
        nobody = sum(named is None for named, _ in answers)
        yield (
            f"Live identifications whose player is known: {len(answers)}. At the time, {right} named the right "
            f"person, {len(answers) - right - nobody} a wrong one and {nobody} nobody."
        )
