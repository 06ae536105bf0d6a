"""CuedId: a motion game that recognises who is playing from how they move."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cuedid_game.errors import CuedIdError
    from cuedid_game.evaluation.datasets.folders import read_dataset
    from cuedid_game.evaluation.reproduce.reproduction import reproduce
    from cuedid_game.evaluation.study.evaluate import evaluate
    from cuedid_game.recognition.paper.model import PaperModel
    from cuedid_game.recognition.recognizer import Recognizer
    from cuedid_game.recognition.walk.recognizer import WalkRecognizer
    from cuedid_game.skeleton import Clip, Hit, Limb
    from cuedid_game.sources.simulated.player import SimulatedPlayer
    from cuedid_game.sources.simulated.sensor import Sensor
    from cuedid_game.sources.source import Scene
    from cuedid_game.storage.tables.reader import read_recording

__version__ = "0.2.0"
__all__ = [
    "Clip",
    "CuedIdError",
    "Hit",
    "Limb",
    "PaperModel",
    "Recognizer",
    "Scene",
    "Sensor",
    "SimulatedPlayer",
    "WalkRecognizer",
    "evaluate",
    "read_dataset",
    "read_recording",
    "reproduce",
]

# Loaded on first use, so that the command line starts without numpy or scikit-learn.
_HOMES = {
    "Clip": "skeleton",
    "CuedIdError": "errors",
    "Hit": "skeleton",
    "Limb": "skeleton",
    "Scene": "sources.source",
    "Sensor": "sources.simulated.sensor",
    "SimulatedPlayer": "sources.simulated.player",
    "PaperModel": "recognition.paper.model",
    "Recognizer": "recognition.recognizer",
    "WalkRecognizer": "recognition.walk.recognizer",
    "evaluate": "evaluation.study.evaluate",
    "read_dataset": "evaluation.datasets.folders",
    "reproduce": "evaluation.reproduce.reproduction",
    "read_recording": "storage.tables.reader",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
