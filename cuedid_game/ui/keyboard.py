"""A name being typed, with the keys on the screen or real ones."""

from collections.abc import Callable
from functools import partial

from cuedid_game.app.view import Choice
from cuedid_game.ui.buttons import Row

LONGEST_NAME = 80
N_LETTER_ROWS = 4
_ALPHABETS = {
    "ABC": "ABCDEFGHIJKLMNOPQRSTUVWXYZ-'",
    "Éñ 12": "ÁÀÄÃÅÆÇÉÈÊËÍÏŁÑÓÖØŠßÚÜ1234567890",
    "АБВ": "АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯІЇЄ",
}


class NameEntry:
    """``composing`` is what an input method has not yet settled on."""

    def __init__(self) -> None:
        self.name = ""
        self.composing = ""
        self._alphabet = 0

    def write(self, text: str) -> None:
        self.name = (self.name + "".join(text.splitlines())).lstrip()[:LONGEST_NAME]
        self.composing = ""

    def erase(self) -> None:
        self.name = self.name[:-1]

    def submit(self, on_name: Callable[[str], None]) -> None:
        if self.name:
            on_name(self.name.strip())

    def keys(self, on_name: Callable[[str], None]) -> list[Row]:
        """`N_LETTER_ROWS` rows of letters, a row for editing, and a row that holds Done."""
        names = list(_ALPHABETS)
        letters = [Choice(letter, partial(self._letter, letter)) for letter in _ALPHABETS[names[self._alphabet]]]
        n_across = len(letters) // N_LETTER_ROWS
        editing = [
            Choice(names[(self._alphabet + 1) % len(names)], self._next_alphabet),
            Choice("Space", partial(self.write, " ")),
            Choice("Delete", self.erase),
        ]
        rows = [letters[start : start + n_across] for start in range(0, len(letters), n_across)]
        return [*rows, editing, [Choice("Done", partial(self.submit, on_name))]]

    def _letter(self, letter: str) -> None:
        """There is no shift key: each part of a name starts with a capital."""
        self.write(letter if self.name[-1:] in {"", " ", "-"} else letter.lower())

    def _next_alphabet(self) -> None:
        self._alphabet = (self._alphabet + 1) % len(_ALPHABETS)
