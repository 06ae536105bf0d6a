"""Where the shipped assets and the user's data live."""

from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent
# A wheel carries the assets inside the package; a checkout keeps them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def data_folder(chosen: Path | None = None) -> Path:
    """The folder of the store: the chosen one, or the platform's usual place for this user."""
    return chosen.expanduser() if chosen else user_data_path("cuedid", appauthor=False)
