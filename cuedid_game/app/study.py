"""Reading a study's protocol and cue set from their files."""

from dataclasses import dataclass
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.game.cues import CueSet
from cuedid_game.game.protocol import Protocol
from cuedid_game.paths import ASSETS

STANDARD_CUES = ASSETS / "cues.toml"
PROTOCOL_FILE = "protocol.toml"


@dataclass(frozen=True)
class Study:
    protocol: Protocol
    cue_set: CueSet


def read_study(path: Path | None = None, folder: Path | None = None) -> Study:
    """The protocol at ``path``; without one, the protocol.toml in the store's ``folder``, or else the defaults."""
    if path is None and folder and (folder / PROTOCOL_FILE).exists():
        path = folder / PROTOCOL_FILE
    if path is None:
        return Study(Protocol(), read_cues())
    protocol = Protocol.from_toml(_read(path), str(path))
    return Study(protocol, read_cues(path.parent / protocol.cues if protocol.cues else None))


def read_cues(path: Path | None = None) -> CueSet:
    path = path or STANDARD_CUES
    return CueSet.from_toml(_read(path), str(path))


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CuedIdError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise CuedIdError(f"Cannot read {path}: {error.strerror}.") from error
