from cuedid_game.sources.registry import Spec
from cuedid_game.sources.source import Source


def open_source(spec: str) -> Source:
    return Spec.parse(spec).open()
