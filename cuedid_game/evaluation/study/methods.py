"""Which recognisers an evaluation compares, and with which of the protocol's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cuedid_game import Recognizer, WalkRecognizer
from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.splits import group_rows
from cuedid_game.evaluation.study.design import Options
from cuedid_game.game.protocol import IdentificationSettings, Protocol
from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.own_model import load_method, names_code
from cuedid_game.recognition.paper.model import PaperModel
from cuedid_game.recognition.recognizer import EVIDENCE

AS_PLAYED = "protocol"
"""What the results are called whose method or evidence differs between conditions."""


@dataclass(frozen=True)
class Arm:
    """The probes (``rows``) of the ``conditions`` that share their ``settings``, and the estimators that score them.

    ``ran`` is what those said of themselves, once fitted.
    """

    rows: np.ndarray
    conditions: list[str]
    settings: IdentificationSettings
    methods: dict[str, Any]
    main: str
    strategies: list[str]
    walks: bool
    ran: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def method_name(self, name: str) -> str:
        return _name(getattr(self.methods[name], "method", self.methods[name]))

    @property
    def evidence(self) -> dict[str, str]:
        return {name: getattr(estimator, "evidence", "") for name, estimator in self.methods.items()}

    def as_json(self) -> dict[str, Any]:
        methods = dict.fromkeys(map(self.method_name, self.methods))
        figures = self.settings.model_dump(include={"max_cues", "false_accept_rate", "threshold"})
        evidence = list(dict.fromkeys(self.evidence.values()))
        return figures | {"method": ", ".join(methods), "evidence": evidence, "strategy": self.strategies[0]}


def listed(given: Any) -> list[Any]:
    """None, one or several, as a list."""
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def arms_of(dataset: Dataset, probes: np.ndarray, settings: Options, protocol: Protocol | None) -> list[Arm]:
    """What the caller gives comes first, then the ``protocol``, then what each session was played with."""
    given = {name: getattr(settings, name) for name in ("max_cues", "false_accept_rate")}
    given = {name: value for name, value in given.items() if value is not None}
    given |= {"prior": None, "full_set": None} | ({"threshold": None} if "false_accept_rate" in given else {})
    played = {} if dataset.sessions is None else dict(dataset.sessions[["visit", "settings"]].itertuples(index=False))
    conditions = dataset.labels.get("condition", np.full(len(dataset), ""))
    arms: list[IdentificationSettings] = []
    places = np.full(len(dataset), -1)
    for rows in group_rows(probes, dataset.visits, conditions):
        own, condition = played.get(dataset.visits[rows[0]]), conditions[rows[0]]
        if protocol and condition in [each.name for each in protocol.condition]:
            own = protocol.under(condition).identification
        elif protocol and not (own and condition):
            own = protocol.identification
        own = (own or IdentificationSettings()).model_copy(update=given)
        arms += [own] * (own not in arms)
        places[rows] = arms.index(own)

    walks = set(dataset.cues) == {"walk"} if settings.walks is None else settings.walks
    cases = _cases(settings, arms, walks)
    if any(method is None for method, _ in cases.values()):
        arms = [arm.with_method(arm.method) if arm.method in listed(settings.method) else arm for arm in arms]
    found = [
        Arm(
            rows=np.flatnonzero(places == place),
            conditions=sorted(set(conditions[places == place].tolist()) - {""}),
            settings=arm,
            methods={name: _estimator(arm, *case, walks, settings.seed) for name, case in cases.items()},
            main=arm.evidence if arm.evidence in cases else next(iter(cases)),
            strategies=_strategies(arm, settings.action_known, walks),
            walks=walks,
        )
        for place, arm in enumerate(arms)
    ]
    return sorted(found, key=lambda arm: (not arm.conditions, arm.conditions))


def are_mixed(arms: Sequence[Arm]) -> bool:
    """Whether one column of results comes from several recognisers."""
    return len({(arm.method_name(arm.main), arm.evidence[arms[0].main]) for arm in arms}) > 1


def _cases(settings: Options, arms: Sequence[IdentificationSettings], walks: bool) -> dict[str, tuple[Any, Any]]:
    """What each column of the report is called, with its method and its evidence. None is each arm's own."""
    methods, kinds = settings.method, listed(settings.evidence)
    if not isinstance(methods, Mapping):
        methods = {_name(method): method for method in listed(methods)}
        if len(methods) < len(listed(settings.method)):
            raise CuedIdError("A method is given twice. Give each once or, from Python, a dictionary of names.")
    if unknown := [kind for kind in kinds if kind not in EVIDENCE]:
        raise CuedIdError(f"Unknown evidence {unknown[0]!r}. Use {', '.join(EVIDENCE)}.")
    own_methods, own_kinds = {arm.method for arm in arms}, {arm.evidence for arm in arms}
    if len(own_methods) > 1 and len(methods) == 1 and set(methods) <= set(filter(names_code, own_methods)):
        methods = {}  # It was named only so that its condition may run it.
    loaded = {name: load_method(each) if isinstance(each, str) else each for name, each in methods.items()}
    if not loaded and (len(own_methods) > 1 or len(own_kinds) > 1) and not kinds:
        return {AS_PLAYED: (None, None)}
    if len(loaded) > 1 or walks or any(map(_is_estimator, loaded.values())):
        return {
            f"{name}, {kind}" if len(kinds) > 1 else name: (method, kind)
            for name, method in (loaded or {"cuedid": "cuedid"}).items()
            for kind in ([None] if walks else kinds or [None])
        }
    kinds = kinds or (list(EVIDENCE) if own_kinds == {"both"} else [kind for kind in EVIDENCE if kind in own_kinds])
    return {kind: (next(iter(loaded.values()), None), kind) for kind in kinds}


def _estimator(arm: IdentificationSettings, method: Any, evidence: str | None, walks: bool, seed: int) -> Any:
    if _is_estimator(method):
        return method
    if walks:
        return WalkRecognizer(method, false_accept_rate=arm.false_accept_rate, threshold=arm.threshold)
    if isinstance(method, str) or method is None:
        estimator = arm.model_copy(update={"method": method or arm.method}).recognizer()
    else:
        estimator = arm.model_copy(update={"method": "cuedid"}).recognizer().set_params(method=method)
    return estimator.set_params(evidence=evidence or arm.evidence, random_state=seed)


def _is_estimator(method: Any) -> bool:
    return isinstance(method, Recognizer | WalkRecognizer)


def _name(method: Any) -> str:
    if isinstance(method, PaperModel):  # Its defaults are left out: `Arm.ran` says which of them could be used.
        chosen = [f"{key}={value}" for key, value in vars(method).items() if value != getattr(PaperModel(), key, value)]
        return f"paper ({', '.join(chosen)})" if chosen else "paper"
    return method if isinstance(method, str) else " ".join(repr(method).split())


def _strategies(arm: IdentificationSettings, action_known: bool, walks: bool) -> list[str]:
    """The ways to choose cues, the protocol's first. Unknown actions cannot be chosen, and walks have no cues."""
    if walks or not action_known:
        return [Strategy.RANDOM.value]
    return sorted((strategy.value for strategy in Strategy), key=lambda strategy: strategy != arm.strategy)
