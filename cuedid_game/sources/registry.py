"""From the text of ``--source`` to a source. A driver is loaded only when its source is opened."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import ValidationError

from cuedid_game.skeleton import SourceKind
from cuedid_game.sources.kinect import KINECT
from cuedid_game.sources.pointer import POINTER
from cuedid_game.sources.recorded import FILE
from cuedid_game.sources.simulated.player import SIMULATOR
from cuedid_game.sources.source import Adapter, Request, Source, SourceError
from cuedid_game.sources.webcam.source import WEBCAM

ADAPTERS = {adapter.name: adapter for adapter in (POINTER, WEBCAM, KINECT, SIMULATOR, FILE)}


@dataclass(frozen=True)
class Spec:
    """A source's text in parts: ``NAME[:DETAIL][,OPTION=VALUE...]``. An option without a value is a yes."""

    adapter: Adapter
    detail: str = ""
    options: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "Spec":
        name = text.partition(":")[0].partition(",")[0]
        adapter = ADAPTERS.get(name.strip().lower())
        if adapter is None or (text != name and ":" not in adapter.usage):
            raise SourceError(f"Unknown source {text!r}. Use {_usages(list(ADAPTERS.values()))}.")
        # Options are taken from the end, and only by name, as a path may hold commas.
        parts, options = text[len(name) :].removeprefix(":").split(","), dict[str, str]()
        while parts:
            key, equals, value = (word.strip().lower() for word in parts[-1].partition("="))
            if key not in adapter.options.model_fields:
                break
            options = {key: value if equals else "yes"} | options
            parts.pop()
        return cls(adapter, ",".join(parts), options)

    def __str__(self) -> str:
        head = f"{self.adapter.name}:{self.detail}" if self.detail else self.adapter.name
        return ",".join([head, *(f"{key}={value}" for key, value in self.options.items())])

    def having(self, **options: int) -> "Spec":
        """The same with some options changed. Those that are 0 or False are left out."""
        changed = {**self.options, **{key: "yes" if value is True else str(value) for key, value in options.items()}}
        return replace(self, options={key: value for key, value in changed.items() if options.get(key, True)})

    def open(
        self, walkers: bool = False, rounds: int | None = 1, play_file: Callable[[Path], Source] | None = None
    ) -> Source:
        """Open the source, or raise `SourceError`. `Request` explains the arguments."""
        adapter = self.adapter
        if walkers and not adapter.sees_walkers:
            others = [other for other in ADAPTERS.values() if other.sees_walkers]
            raise SourceError(f"A {adapter.name} cannot walk. Use --source {_usages(others)}.")
        try:
            options = adapter.options.model_validate(self.options)
        except ValidationError as error:
            faults = "; ".join(f"{fault['loc'][0]}: {fault['msg'].lower()}" for fault in error.errors())
            raise SourceError(f"The source {str(self)!r} has a wrong setting ({faults}).") from None
        return adapter.open(Request(self.detail, options, walkers, rounds, play_file))


def offers(walkers: bool = False) -> list[Adapter]:
    """The adapters for a menu: those that can work on this computer."""
    return [
        adapter
        for adapter in ADAPTERS.values()
        if adapter.offered and (adapter.sees_walkers or not walkers) and adapter.obstacle() is None
    ]


def adapter_of(kind: SourceKind) -> Adapter:
    """The adapter whose skeletons are of this kind. Those of a Kinect v1 come only from files."""
    return next((adapter for adapter in ADAPTERS.values() if adapter.kind == kind), FILE)


def _usages(adapters: list[Adapter]) -> str:
    return f"{', '.join(adapter.usage for adapter in adapters[:-1])} or {adapters[-1].usage}"
