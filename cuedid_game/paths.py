"""Where the shipped assets, the user's data and a study's own files live."""

from pathlib import Path

from platformdirs import user_data_path

from cuedid_game.errors import CuedIdError

_PACKAGE = Path(__file__).parent
# A wheel carries the assets inside the package; a checkout keeps them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"
PROTOCOL_FILE = "protocol.toml"


def data_folder(chosen: Path | None = None) -> Path:
    """The folder of the store: the chosen one, or the platform's usual place for this user."""
    return chosen.expanduser() if chosen else user_data_path("cuedid", appauthor=False)


def read_toml_text(path: Path) -> str:
    """The text of a protocol or a cue file, as any editor saves it."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CuedIdError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise CuedIdError(f"{str(path)!r} cannot be the name of a file.") from error
    except OSError as error:
        raise CuedIdError(f"Cannot read {path}: {error.strerror}.") from error
