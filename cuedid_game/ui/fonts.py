"""A font for every character: ours where it has the glyph, otherwise one of the system's."""

import threading
import warnings
from functools import cache, lru_cache

import pygame
import pygame.freetype
from fontTools.unicodedata import script, script_name

from cuedid_game.paths import ASSETS

_OURS = {False: str(ASSETS / "fonts" / "Exo2-Medium.ttf"), True: str(ASSETS / "fonts" / "Exo2-Bold.ttf")}
# Good wide-ranging families of Linux, Windows and macOS, tried before the rest.
_FAVOURITES = (
    *("notosans", "notosanscjkjp", "notosanscjksc", "dejavusans"),
    *("segoeui", "microsoftyahei", "yugothic", "malgungothic", "nirmalaui", "leelawadeeui", "ebrima", "segoeuisymbol"),
    *("helveticaneue", "pingfang", "hiraginosansgb", "geezapro", "arialunicode"),
)
_listing = threading.Lock()


def list_in_background() -> None:
    """Start listing the system's fonts, so that neither the first screen nor the first foreign name waits."""
    threading.Thread(target=_families, daemon=True).start()


@lru_cache(maxsize=4096)
def face_for(character: str, bold: bool) -> str:
    """The file of the best font that has ``character``. If none has, ours draws a box."""
    if character.isascii() or covers(_OURS[bold], character):
        return _OURS[bold]
    families = _families()
    specialist = "notosans" + script_name(script(character)).lower().replace(" ", "")
    for family in (*(name for name in (specialist, *_FAVOURITES) if name in families), *families):
        face = pygame.font.match_font(family, bold)
        if face and covers(face, character):
            return face
    return _OURS[bold]


@lru_cache(maxsize=4096)
def covers(face: str, character: str) -> bool:
    try:
        font = _inspected(face)
        return font.scalable and font.get_metrics(character)[0] is not None
    except (OSError, pygame.error):
        return False


@lru_cache(maxsize=16)
def _inspected(face: str) -> pygame.freetype.Font:
    pygame.freetype.init()
    return pygame.freetype.Font(face, 12)


@lru_cache(maxsize=96)
def sized(face: str, size_px: int) -> pygame.Font:
    pygame.font.init()
    return pygame.Font(face, size_px)


def _families() -> list[str]:
    with _listing:
        return _listed()


@cache
def _listed() -> list[str]:
    warnings.filterwarnings("ignore", module="pygame.sysfont")  # A system without fonts is fine.
    return sorted(pygame.font.get_fonts(), key=lambda family: ("sans" not in family, family))
