"""The enrolled people, their consent and their best scores."""

import sqlite3
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import uuid4

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.database import Database

LONGEST_NAME = 100
SHORT_ID = 8
"""How much of an id is shown in lists, and is enough to refer to a person."""

# Byte-order marks, zero-width spaces and direction overrides come along with pasted text. The joiners U+200C and
# U+200D stay: Persian and the Indic scripts spell with them.
_INVISIBLE = dict.fromkeys([0xFEFF, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    added: datetime


@dataclass(frozen=True)
class Consent:
    """The ``wording`` that someone, or their ``guardian``, agreed to."""

    wording: str
    given: datetime
    guardian: bool = False
    guardian_name: str | None = None


def clean_name(text: str) -> str:
    """A name as it is stored: composed Unicode, with single spaces."""
    name = unicodedata.normalize("NFC", " ".join(text.translate(_INVISIBLE).split()))
    categories = {unicodedata.category(character) for character in name}
    if categories & {"Cc", "Cs"}:
        raise CuedIdError(f"The name {name!r} holds a control character or broken text. Type it again.")
    if not any(category[0] in "LNS" for category in categories):
        raise CuedIdError("A name needs at least one letter or digit.")
    if len(name) > LONGEST_NAME:
        raise CuedIdError(f"A name has at most {LONGEST_NAME} characters, and this one has {len(name)}. Shorten it.")
    if name_key(name) == STRANGER:
        raise CuedIdError(f"{name!r} stands for anyone who is not enrolled. Choose another name.")
    return name


def name_key(name: str) -> str:
    """What two spellings of one name share, whatever their case, Unicode form and spacing."""
    folded = unicodedata.normalize("NFKD", name.translate(_INVISIBLE)).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())


def utc_text(moment: datetime) -> str:
    """A time as it is stored. Such texts sort in time order."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


class People:
    """The part of the store that knows who is enrolled."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Person]:
        """Everyone, in the order in which they were added."""
        return [self._as_person(row) for row in self._db.rows("SELECT * FROM people ORDER BY rowid")]

    def names(self) -> dict[str, str]:
        """Everyone's name by their id."""
        return {person.id: person.name for person in self.all()}

    def named(self, name: str) -> list[Person]:
        key = name_key(name)
        return [person for person in self.all() if name_key(person.name) == key]

    def get(self, name_or_id: str) -> Person:
        """As `find`, but someone who is not enrolled is refused."""
        if person := self.find(name_or_id):
            return person
        raise CuedIdError(f"Nobody called {name_or_id!r} is enrolled. `cuedid people list` shows who is.")

    def find(self, name_or_id: str) -> Person | None:
        """The one person with this id, this name, or an id that starts so. Namesakes are refused."""
        if name_or_id.isascii() and (rows := self._db.rows("SELECT * FROM people WHERE id = ?", name_or_id)):
            return self._as_person(rows[0])
        matches = self.named(name_or_id)
        if not matches and len(name_or_id) >= SHORT_ID:
            matches = [person for person in self.all() if person.id.startswith(name_or_id.lower())]
        if len(matches) > 1:
            choices = ", ".join(f"{p.id[:SHORT_ID]} (added {p.added.astimezone():%Y-%m-%d})" for p in matches)
            raise CuedIdError(f"{len(matches)} people are called {name_or_id!r}. Give an id instead: {choices}.")
        return matches[0] if matches else None

    def add(self, name: str, consent: Consent) -> Person:
        """Enrol someone new, even if the name is taken."""
        person = Person(uuid4().hex, clean_name(name), datetime.now(UTC))
        with self._db.writing():
            self.admit(person)
            self.record_consent(person.id, consent)
        return person

    def admit(self, person: Person) -> bool:
        """Take in a person from another store under their own id. False if they are here already."""
        values = person.id, clean_name(person.name), utc_text(person.added)
        return bool(self._db.change("INSERT OR IGNORE INTO people (id, name, added) VALUES (?, ?, ?)", *values))

    def rename(self, person_id: str, name: str) -> Person:
        with self._db.writing():
            self._db.change("UPDATE people SET name = ? WHERE id = ?", clean_name(name), self.get(person_id).id)
            return self.get(person_id)

    def record_consent(self, person_id: str, consent: Consent) -> None:
        guardian_name = clean_name(consent.guardian_name) if consent.guardian_name else None
        values = utc_text(consent.given), consent.wording, consent.guardian, guardian_name
        with self._db.writing():
            self._db.change("INSERT OR IGNORE INTO consents VALUES (?, ?, ?, ?, ?)", self.get(person_id).id, *values)

    def consents(self, person_id: str) -> list[Consent]:
        """Everything that a person has agreed to, oldest first."""
        rows = self._db.rows("SELECT * FROM consents WHERE person = ? ORDER BY given", person_id)
        with self._db.decoding():
            return [
                Consent(wording, datetime.fromisoformat(given), bool(guardian), guardian_name)
                for _, given, wording, guardian, guardian_name in rows
            ]

    def has_consented(self, person_id: str, wording: str) -> bool:
        """Whether they agreed to these very words. Line breaks and spacing do not count as a change."""
        return any(consent.wording.split() == wording.split() for consent in self.consents(person_id))

    def best_score(self, person_id: str) -> int | None:
        rows = self._db.rows("SELECT best_score FROM people WHERE id = ?", person_id)
        return rows[0][0] if rows else None

    def record_score(self, person_id: str, score: int) -> None:
        """Keep ``score`` if it is the person's best."""
        query = "UPDATE people SET best_score = max(coalesce(best_score, :score), :score) WHERE id = :id"
        with self._db.writing() as db:
            db.execute(query, {"score": int(score), "id": person_id})

    def _as_person(self, row: sqlite3.Row) -> Person:
        with self._db.decoding():
            return Person(row["id"], row["name"], datetime.fromisoformat(row["added"]))
