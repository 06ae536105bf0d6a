"""The enrolled people: their names, consent, preferences, best scores and a study's attributes."""

import json
import sqlite3
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import uuid4

from pydantic import Field

from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import Document, PlayMode
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.database import UNDECODABLE, Database
from cuedid_game.texts import N_

LONGEST_NAME = 100
LONGEST_TEXT = 2000
SHORT_ID = 8
"""How much of an id is shown in lists, and is enough to refer to a person."""

# Byte-order marks, zero-width spaces and direction overrides come along with pasted text. The joiners U+200C and
# U+200D stay: Persian and the Indic scripts spell with them.
_INVISIBLE = dict.fromkeys([0xFEFF, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])


@dataclass(frozen=True)
class Person:
    """``number`` counts from 1 in the order of enrolment, and is never given again."""

    id: str
    name: str
    added: datetime
    number: int = 0


@dataclass(frozen=True)
class Consent:
    """The ``wording`` that someone, or their ``guardian``, agreed to."""

    wording: str
    given: datetime
    guardian: bool = False
    guardian_name: str | None = None


class Preferences(Document):
    """How someone likes to play, and where their name may appear. None stands for "never chosen"."""

    mode: PlayMode = Field(default_factory=PlayMode)
    difficulty: float | None = None
    language: str | None = None
    on_scoreboard: bool | None = None
    named_to_programs: bool | None = None


class Standing(NamedTuple):
    """Someone's best score in one mode. ``name`` is None unless they chose to be on the scoreboard."""

    person: str
    name: str | None
    score: int


def clean_text(text: str, what: str, longest: int = LONGEST_TEXT) -> str:
    """Typed text as it is stored: composed Unicode, with single spaces. ``what`` names it in a refusal."""
    text = unicodedata.normalize("NFC", " ".join(text.translate(_INVISIBLE).split()))
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise CuedIdError(f"The {what} {text!r} holds a control character or broken text. Type it again.")
    if len(text) > longest:
        raise CuedIdError(f"A {what} has at most {longest} characters, and this one has {len(text)}. Shorten it.")
    return text


def clean_name(text: str) -> str:
    name = clean_text(text, "name", LONGEST_NAME)
    if not any(unicodedata.category(character)[0] in "LNS" for character in name):
        raise CuedIdError(N_("A name needs at least one letter or digit."))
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
        return self._select("ORDER BY rowid")

    def names(self) -> dict[str, str]:
        """Everyone's name by their id."""
        return {row["id"]: row["name"] for row in self._db.rows("SELECT id, name FROM people ORDER BY rowid")}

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
        matches = (name_or_id.isascii() and self._select("WHERE id = ?", name_or_id)) or self.named(name_or_id)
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
            self.adopt(person)
            self.record_consent(person.id, consent)
            return self.get(person.id)

    def find_or_add(self, name_or_id: str, consent: Consent) -> tuple[Person, bool]:
        """The person, and whether they are new, whoever else is enrolling at this moment.

        The consent is stored only for someone new. Under a name that is taken, it may be anyone's.
        """
        with self._db.writing():
            found = self.find(name_or_id)
            return found or self.add(name_or_id, consent), found is None

    def adopt(self, person: Person) -> bool:
        """Take in a person from another store under their own id, with the next number. False if they are here."""
        query = "INSERT OR IGNORE INTO people (id, name, added, number) SELECT ?, ?, ?, last_person + 1 FROM state"
        with self._db.writing():
            n_added = self._db.change(query, person.id, clean_name(person.name), utc_text(person.added))
            self._db.change("UPDATE state SET last_person = last_person + ?", n_added)
        return bool(n_added)

    def pseudonyms(self) -> dict[str, str]:
        """Everyone's pseudonym by their id. Newcomers draw the next ones in a random order, and keep them for good."""
        waiting = "SELECT id FROM people WHERE pseudonym IS NULL ORDER BY random()"
        if self._db.rows(waiting):
            with self._db.writing() as db:
                for (person_id,) in db.execute(waiting).fetchall():
                    db.execute("UPDATE state SET last_pseudonym = last_pseudonym + 1")
                    db.execute("UPDATE people SET pseudonym = last_pseudonym FROM state WHERE id = ?", [person_id])
        rows = self._db.rows("SELECT id, pseudonym FROM people WHERE pseudonym ORDER BY pseudonym")
        return {person_id: f"P{pseudonym:03}" for person_id, pseudonym in rows}

    def rename(self, person_id: str, name: str) -> Person:
        with self._db.writing():
            before = self.get(person_id)
            self._db.change("INSERT OR IGNORE INTO former_names VALUES (?, ?)", before.id, before.name)
            self._db.change("UPDATE people SET name = ? WHERE id = ?", clean_name(name), before.id)
            return self.get(before.id)

    def former_names(self, person_id: str) -> list[str]:
        """These are kept only so that forgetting the person can find them in the names of files."""
        return [name for (name,) in self._db.rows("SELECT name FROM former_names WHERE person = ?", person_id)]

    def mark_seen(self, person_id: str) -> None:
        """Note that they were here, although no session may be kept of it. This puts off their expiry."""
        self._db.change("UPDATE people SET seen = ? WHERE id = ?", utc_text(datetime.now(UTC)), person_id)

    def record_consent(self, person_id: str, consent: Consent) -> None:
        guardian_name = clean_name(consent.guardian_name) if consent.guardian_name else None
        values = utc_text(consent.given), consent.wording, consent.guardian, guardian_name
        with self._db.writing():
            self._db.change("INSERT OR IGNORE INTO consents VALUES (?, ?, ?, ?, ?)", self.get(person_id).id, *values)

    def retract_consent(self, person_id: str, consent: Consent) -> None:
        """Take back a consent that turned out to be someone else's. The one that they were enrolled with stays."""
        query = """
            DELETE FROM consents WHERE person = :id AND given = :given AND wording = :wording
            AND rowid > (SELECT min(rowid) FROM consents WHERE person = :id)"""
        with self._db.writing() as db:
            db.execute(query, {"id": person_id, "given": utc_text(consent.given), "wording": consent.wording})

    def consents(self, person_id: str) -> list[Consent]:
        """Everything that a person has agreed to, oldest first."""
        rows = self._db.rows("SELECT * FROM consents WHERE person = ? ORDER BY given", person_id)
        return self._db.sound(rows, _as_consent, "A consent")

    def has_consented(self, person_id: str, wording: str) -> bool:
        """Whether they agreed to these very words. Line breaks and spacing do not count as a change."""
        return any(consent.wording.split() == wording.split() for consent in self.consents(person_id))

    def preferences(self, person_id: str) -> Preferences:
        """Until they choose a mode, it is that of the latest game in their gallery."""
        query = """
            SELECT preferences, (
                SELECT header FROM headers WHERE session = (
                    SELECT max(number) FROM sessions
                    WHERE person = people.id AND in_gallery AND purpose IN ('enrolment', 'identification'))) AS header
            FROM people WHERE id = ?"""
        found = self._db.sound(self._db.rows(query, person_id), _as_preferences, "Someone's choice of mode")
        return found[0] if found else Preferences()

    def set_preferences(self, person_id: str, **changes: Any) -> None:
        """Change some fields of `Preferences`, and leave the others."""
        chosen = Preferences.from_table(changes, "A preference").model_dump_json(include=set(changes))
        self._db.change("UPDATE people SET preferences = json_patch(preferences, ?) WHERE id = ?", chosen, person_id)

    def bests(self, person_id: str) -> dict[str, int]:
        """Their best score in each mode, by `PlayMode.key`."""
        rows = self._db.rows("SELECT mode, score FROM bests WHERE person = ?", person_id)
        return {row["mode"]: row["score"] for row in rows}

    def best_score(self, person_id: str, mode: str = "") -> int | None:
        return self.bests(person_id).get(mode)

    def record_score(self, person_id: str, score: int, mode: str = "") -> None:
        """Keep ``score`` if it is the person's best in that mode."""
        with self._db.writing():
            self.set_best(person_id, max(score, self.bests(person_id).get(mode, score)), mode)
            self.mark_seen(person_id)

    def set_best(self, person_id: str, score: int | None, mode: str = "") -> None:
        """Replace a best score, as when it turns out to be another player's. Nothing is kept for the forgotten."""
        if score is None:
            self._db.change("DELETE FROM bests WHERE person = ? AND mode = ?", person_id, mode)
        else:
            self._db.change("REPLACE INTO bests SELECT id, ?, ? FROM people WHERE id = ?", mode, int(score), person_id)

    def standings(self, mode: str = "") -> list[Standing]:
        """Everyone's best score in one mode, highest first."""
        query = """
            SELECT id, iif(json_valid(preferences) AND json_extract(preferences, '$.on_scoreboard'), name, NULL), score
            FROM bests JOIN people ON person = id WHERE mode = ? ORDER BY score DESC, people.rowid"""
        return [Standing(*row) for row in self._db.rows(query, mode)]

    def attributes(self, person_id: str) -> dict[str, str]:
        """What a study has noted about them, such as their age group."""
        rows = self._db.rows("SELECT key, value FROM attributes WHERE person = ?", person_id)
        return {row["key"]: row["value"] for row in rows}

    def all_attributes(self) -> dict[str, dict[str, str]]:
        """Everyone's `attributes` by their id."""
        with self._db.reading():
            return {person_id: self.attributes(person_id) for person_id in self.names()}

    def set_attribute(self, person_id: str, key: str, value: str | None) -> None:
        """An empty ``value`` removes the attribute. Keys are kept in lower case, so that `Age` is `age`."""
        key, value = clean_text(key, "key", LONGEST_NAME).lower(), clean_text(value or "", "value")
        if not key:
            raise CuedIdError("An attribute needs a key, as in hand=left.")
        with self._db.writing():
            person_id = self.get(person_id).id
            self._db.change("DELETE FROM attributes WHERE person = ? AND key = ?", person_id, key)
            if value:
                self._db.change("INSERT INTO attributes VALUES (?, ?, ?)", person_id, key, value)

    def _select(self, clause: str, *values: object) -> list[Person]:
        rows = self._db.rows(f"SELECT id, name, added, number FROM people {clause}", *values)
        return [self._as_person(*row) for row in rows]

    def _as_person(self, person_id: str, name: str, added: str, number: int) -> Person:
        try:
            moment = datetime.fromisoformat(added)
        except UNDECODABLE:  # they can still be recognised, and must still be erasable
            self._db.warn(f"The date on which {name} was added to {self._db.path} is damaged. Today stands in for it.")
            moment = datetime.now(UTC)
        return Person(str(person_id), str(name), moment, number)


def _as_consent(row: sqlite3.Row) -> Consent:
    return Consent(row["wording"], datetime.fromisoformat(row["given"]), bool(row["guardian"]), row["guardian_name"])


def _as_preferences(row: sqlite3.Row) -> Preferences:
    played = {"mode": json.loads(row["header"])["mode"]} if row["header"] else {}
    return Preferences.model_validate(played | json.loads(row["preferences"]))
