"""Text in any script, shaped, wrapped and shrunk to fit."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import pygame
from fontTools.unicodedata import script

from cuedid_game.ui import fonts
from cuedid_game.ui.theme import Colour

LINE_HEIGHT = 1.3
_BASELINE = 1.0
_SMALLEST_PX = 8
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_AFTER_CYRILLIC = "\u0530"
_NO_SCRIPT = {"Zyyy", "Zinh", "Zzzz"}


class Run(NamedTuple):
    """Characters that are shaped together. Odd ``level`` means right to left, as in Unicode's bidi algorithm."""

    text: str
    face: str
    script: str
    level: int

    def font(self, size_px: int) -> pygame.Font:
        font = fonts.sized(self.face, size_px)
        font.set_script(self.script)
        font.set_direction(pygame.DIRECTION_RTL if self.level % 2 else pygame.DIRECTION_LTR)
        return font


@lru_cache(maxsize=256)
def render(text: str, size_px: int, colour: Colour, bold: bool, box: tuple[int, int], centred: bool) -> pygame.Surface:
    """``text`` at ``size_px``, or as much smaller as it takes to fit a ``box`` of pixels."""
    lines, size_px = fit(text, size_px, bold, box)
    pitch = round(size_px * LINE_HEIGHT)
    widths = [_width(line, size_px, bold) for line in lines]
    overhang = size_px // (
        8 if max(text, default="") < _AFTER_CYRILLIC else 3
    )  # Arabic and others descend far below their line.
    block = pygame.Surface((max(widths) + 2, pitch * len(lines) + overhang), pygame.SRCALPHA)
    block.fill((*colour, 0))
    indent = 0.5 if centred else float(_reads_leftwards(text))
    for row, (line, width) in enumerate(zip(lines, widths, strict=True)):
        x = round((max(widths) - width) * indent)
        for run in runs(line, bold):
            font = run.font(size_px)
            if font.size(run.text)[0]:
                picture = font.render(run.text, True, colour)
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
def runs(line: str, bold: bool) -> list[Run]:
    """The runs of one line, from left to right."""
    if line.isascii():
        return [Run(line, fonts.face_for(" ", bold), "Latn", 0)]
    found: list[Run] = []
    for character, level in zip(line, _levels(line), strict=True):
        own = script(character)
        last = found[-1] if found and found[-1].level == level else None
        if last and own in {last.script, *_NO_SCRIPT} and (_is_mark(character) or fonts.covers(last.face, character)):
            found[-1] = last._replace(text=last.text + character)
        else:
            found.append(Run(character, fonts.face_for(character, bold), own, level))
    return _turn(_turn(found, 2), 1)


def _turn(line: list[Run], level: int) -> list[Run]:
    """Reverse each span of runs that are at ``level`` or above."""
    spans = groupby(line, lambda run: run.level >= level)
    return [run for is_turned, span in spans for run in (reversed(list(span)) if is_turned else span)]


def _levels(line: str) -> list[int]:
    """Each character's bidi level, by the implicit rules alone: names and plain sentences need no more."""
    base = int(_reads_leftwards(line))
    kinds = [unicodedata.bidirectional(character) for character in line]
    levels: list[int | None] = []
    leftwards = bool(base)
    for kind in kinds:
        if kind in {"L", "R", "AL"}:
            leftwards = kind != "L"
            levels.append(1 if leftwards else 2 * base)
        elif kind in {"EN", "AN"}:
            levels.append(2 if leftwards or base else 0)
        else:
            levels.append(levels[-1] if kind == "NSM" and levels else None)
    settled: list[int] = []
    for index, level in enumerate(levels):
        if level is None:  # Spaces and punctuation go with their neighbours, if those agree.
            level = min(settled[-1] if settled else base, next((n for n in levels[index:] if n is not None), base))
        settled.append(level)
    return settled


def _reads_leftwards(text: str) -> bool:
    return next((kind for kind in map(unicodedata.bidirectional, text) if kind in {"L", "R", "AL"}), "L") != "L"


def _is_mark(character: str) -> bool:
    return unicodedata.category(character) in {"Mn", "Mc", "Me", "Cf"}


@lru_cache(maxsize=2048)
def _width(line: str, size_px: int, bold: bool) -> int:
    return sum(run.font(size_px).size(run.text)[0] for run in runs(line, bold))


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
