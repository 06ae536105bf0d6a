"""What a pseudonymous export calls people and days, and which of the researcher's own words may go with it."""

import re
from collections.abc import Iterable

from cuedid_game.storage.people import Person, name_key
from cuedid_game.storage.store import Store

FIRST_DAY_SETTING = "day 0 of pseudonymous exports"

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_TELLING = re.compile(
    "|".join(
        [
            r"\d+[-/.]\d+[-/.]\d+|\d{4}[-/]\d\d\b|\b\d\d?/\d\d?\b(?<!/5)(?<!/10)|\d\s*[年月]",  # a date, but not 3/5
            rf"\d(st|nd|rd|th|\.)?[ -]?(of )?{_MONTH}\b|\b{_MONTH}\.?[ -]?\d",
            r"(?<![\d.,])(\d[ ()/-]*){6}",  # a telephone or record number
            r"\b(?=[a-f]*\d)(?<!\d[.,])[0-9a-f]{8,}\b",  # an id
            r"\S@\S|://|www\.",
        ]
    )
)
_TELLING_ATTRIBUTE = re.compile(
    r"name|initials|mail|phone|mobile|contact|address|street|post.?code|birth|born|guardian"
    r"|(?<![a-z])(id|dob|zip|date|tel)(?![a-z])"
)


class Pseudonyms:
    """The same for every export of one store, so that an interim export and a later one can be joined.

    ``first_day`` is the ISO date from which days are counted. It stays when the first participant withdraws.
    """

    def __init__(self, store: Store, people: Iterable[Person]) -> None:
        with store.db.writing():
            everyone = store.people.pseudonyms()
            self.first_day = store.setting(FIRST_DAY_SETTING) or min(info.day for info in store.sessions.all())
            store.set_setting(FIRST_DAY_SETTING, self.first_day)
            names = list(store.people.names().values())
            names += [name for one in everyone for name in store.people.former_names(one)]
            names += [consent.guardian_name or "" for one in everyone for consent in store.people.consents(one)]
        self._by_id = {person.id: everyone[person.id] for person in people}
        self._names = {word for name in names for word in (name_key(name), *_words(name)) if len(word) > 1}

    def of(self, person_id: str) -> str:
        """Whoever is outside the export has a number within each session already, which they keep."""
        return self._by_id.get(person_id, person_id if person_id.startswith("Person ") else "unknown")

    def is_safe_attribute(self, name: str, value: str) -> bool:
        return not _TELLING_ATTRIBUTE.search(name_key(name)) and self._is_safe(name) and self._is_safe(value)

    def is_safe_note(self, note: str) -> bool:
        """A note may speak of someone who is not enrolled, so a capital within a sentence is taken for a name too."""
        inner_words = re.findall(r"(?<=[^\s.!?])\s+\W*(\w\w+)", note)
        return self._is_safe(note) and not any(word.istitle() for word in inner_words)

    def _is_safe(self, text: str) -> bool:
        """Whether a text is free of the store's names, and of ids, dates, addresses and long numbers."""
        key = name_key(text)
        # Many scripts put no space around a name.
        named = self._names & {key, *_words(text)} or any(name in key for name in self._names if not name.isascii())
        return not (named or _TELLING.search(key))


def _words(text: str) -> set[str]:
    """The words of a text, with and without the digits in them: "ada2" speaks of Ada, and "P01" of P01."""
    key = name_key(text)
    return {word for word in re.findall(r"[^\W_]+", key) + re.findall(r"[^\W\d_]+", key) if not word.isdecimal()}
