"""Text in any script: shaped, wrapped and shrunk to fit, in our font or else one of the system's."""

import re
import threading
import unicodedata
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pygame
import pygame.freetype
from bidi import algorithm as bidi
from fontTools.unicodedata import script, script_name

from cuedid_game.paths import ASSETS
from cuedid_game.ui.theme import Colour

LINE_HEIGHT = 1.3
_BASELINE = 1.0
_SMALLEST_PX = 8
# With the controls go the marks that override direction, by which a name could turn its whole sentence round.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_AFTER_CYRILLIC = "\u0530"
_NO_SCRIPT = {"Zyyy", "Zinh", "Zzzz"}
_OURS = {False: str(ASSETS / "fonts" / "Exo2-Medium.ttf"), True: str(ASSETS / "fonts" / "Exo2-Bold.ttf")}
# Good wide-ranging families of Linux, Windows and macOS, tried before the rest.
_FAVOURITES = (
    *("notosans", "notosanscjkjp", "notosanscjksc", "dejavusans"),
    *("segoeui", "microsoftyahei", "yugothic", "malgungothic", "nirmalaui", "leelawadeeui", "ebrima", "segoeuisymbol"),
    *("helveticaneue", "pingfang", "hiraginosansgb", "geezapro", "arialunicode"),
)
_listing = threading.Lock()


class Span(NamedTuple):
    """Characters that are shaped together. Odd ``level`` means right to left, as in Unicode's bidi algorithm."""

    text: str
    face: str
    script: str
    level: int

    def font(self, size_px: int) -> pygame.Font:
        font = sized(self.face, size_px)
        font.set_script(self.script)
        font.set_direction(pygame.DIRECTION_RTL if self.level % 2 else pygame.DIRECTION_LTR)
        return font


@lru_cache(maxsize=256)
def render(text: str, size_px: int, colour: Colour, bold: bool, box: tuple[int, int], centred: bool) -> pygame.Surface:
    """``text`` at ``size_px``, or as much smaller as it takes to fit a ``box`` of pixels."""
    lines, size_px = fit(text, size_px, bold, box)
    pitch = round(size_px * LINE_HEIGHT)
    widths = [_width(line, size_px, bold) for line in lines]
    # Arabic and others descend far below their line.
    overhang = size_px // (8 if max(text, default="") < _AFTER_CYRILLIC else 3)
    block = pygame.Surface((max(widths) + 2, pitch * len(lines) + overhang), pygame.SRCALPHA)
    block.fill((*colour, 0))
    indent = 0.5 if centred else float(bidi.get_base_level(text))
    for row, (line, width) in enumerate(zip(lines, widths, strict=True)):
        x = round((max(widths) - width) * indent)
        for span in spans(line, bold):
            font = span.font(size_px)
            if font.size(span.text)[0]:
                picture = font.render(span.text, True, colour)
                block.blit(picture, (x, row * pitch + size_px * _BASELINE - font.get_ascent()))
                x += picture.width
    return block


@lru_cache(maxsize=256)
def fit(text: str, size_px: int, bold: bool, box: tuple[int, int]) -> tuple[list[str], int]:
    """The lines and size at which ``text`` fits ``box``. What does not fit even in the smallest type is cut off."""
    paragraphs = [_UNPRINTABLE.sub(" ", line) for line in text.splitlines()] or [""]
    widest = max(_width(word, size_px, bold) for paragraph in paragraphs for word in paragraph.split(" "))
    if box[0] < widest < 1.8 * box[0]:  # Somewhat smaller type is better than a broken word.
        size_px = int(0.96 * size_px * box[0] / widest)
    size_px = max(size_px, _SMALLEST_PX)
    while True:
        lines = [line for paragraph in paragraphs for line in _wrap(paragraph, size_px, bold, box[0])]
        room = max(1, int(box[1] / (size_px * LINE_HEIGHT)))
        if len(lines) <= room:
            return lines, size_px
        if size_px == _SMALLEST_PX:
            return [*lines[: room - 1], lines[room - 1][:-1] + "…"], size_px
        size_px = max(_SMALLEST_PX, int(size_px * min(0.9, 1.1 * (room / len(lines)) ** 0.5)))


@lru_cache(maxsize=1024)
def spans(line: str, bold: bool) -> list[Span]:
    """The spans of one line, from left to right."""
    if line.isascii():
        return [Span(line, face_for(" ", bold), "Latn", 0)]
    found: list[Span] = []
    for level, letters in groupby(_in_visual_order(line), itemgetter("level")):
        step = -1 if level % 2 else 1  # Shaping needs the letters in the order of reading.
        found += _split([letter["ch"] for letter in letters][::step], level, bold)[::step]
    return found


def _in_visual_order(line: str) -> list[dict[str, Any]]:
    """The steps of `bidi.get_display`, which itself gives no levels. Mirroring is left to the shaper."""
    base = bidi.get_base_level(line)
    state = bidi.get_empty_storage() | {"base_level": base, "base_dir": "LR"[base]}
    bidi.get_embedding_levels(line, state)
    for letter in state["chars"]:  # It would drop the joiners that Persian needs, and refuse letters newer than Python.
        letter["type"] = {"BN": "NSM", "": "ON"}.get(letter["type"], letter["type"])
    bidi.explicit_embed_and_overrides(state, False)
    bidi.resolve_weak_types(state, False)
    bidi.resolve_neutral_types(state, False)
    bidi.resolve_implicit_levels(state, False)
    bidi.reorder_resolved_levels(state, False)
    return state["chars"]


def _split(characters: list[str], level: int, bold: bool) -> list[Span]:
    """Start a new span wherever the script or the font changes."""
    found: list[Span] = []
    for character in characters:
        own, last = script(character), found[-1] if found else None
        if last and own in {last.script, *_NO_SCRIPT} and (_is_mark(character) or covers(last.face, character)):
            found[-1] = last._replace(text=last.text + character)
        else:
            found.append(Span(character, face_for(character, bold), own, level))
    return found


def _is_mark(character: str) -> bool:
    return unicodedata.category(character) in {"Mn", "Mc", "Me", "Cf"}


@lru_cache(maxsize=2048)
def _width(line: str, size_px: int, bold: bool) -> int:
    return sum(span.font(size_px).size(span.text)[0] for span in spans(line, bold))


def _wrap(paragraph: str, size_px: int, bold: bool, width_px: int) -> list[str]:
    """As few lines as fit the width, evened out so that the last is not a lone word."""
    pieces = [
        (piece, _width(piece.rstrip(), size_px, bold), _width(piece, size_px, bold))
        for piece in _pieces(paragraph, size_px, bold, width_px)
    ]
    lines = _fill(pieces, width_px)
    for percent in range(95, 50, -5):
        if len(lines) == 1 or len(narrower := _fill(pieces, width_px * percent // 100)) > len(lines):
            break
        lines = narrower
    return lines


def _fill(pieces: list[tuple[str, int, int]], width_px: int) -> list[str]:
    """Fill lines with pieces, each given with its width at the end of a line and within one."""
    lines, used = [""], 0
    for piece, closing, inner in pieces:
        if used and used + closing > width_px:
            lines[-1:], used = [lines[-1].rstrip(), ""], 0
        lines[-1] += piece
        used += inner + 1  # Kerning and rounding make a line a little wider than its pieces.
    return lines


def _pieces(paragraph: str, size_px: int, bold: bool, width_px: int) -> Iterator[str]:
    """What may not be split between lines: words, or the letters of a word that is longer than a line."""
    *words, last = paragraph.split(" ")
    for word in (*(word + " " for word in words), last):
        if _width(word.rstrip(), size_px, bold) <= width_px:
            yield word
        else:
            starts = [index for index, character in enumerate(word) if index == 0 or not _is_mark(character)]
            yield from (word[start:end] for start, end in zip(starts, [*starts[1:], len(word)], strict=True))


def list_fonts_in_background() -> None:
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
