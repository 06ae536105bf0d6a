"""The store's tables. A new format version is one more entry in `MIGRATIONS`; released entries never change."""

import hashlib

APPLICATION_ID = int.from_bytes(b"CuId")

_GALLERY_CHANGES = {
    "person_added": "INSERT ON people",
    "person_renamed": "UPDATE OF name ON people",
    "person_forgotten": "DELETE ON people",
    "session_relabelled": """UPDATE ON sessions WHEN old.in_gallery != new.in_gallery
        OR new.in_gallery AND old.person != new.person""",
    "session_deleted": "DELETE ON sessions WHEN old.in_gallery",
    "trial_recorded": "INSERT ON trials WHEN (SELECT in_gallery FROM sessions WHERE number = new.session)",
}
_TRIGGERS = tuple(
    f"CREATE TRIGGER {name} AFTER {event} BEGIN UPDATE state SET revision = revision + 1; END"
    for name, event in _GALLERY_CHANGES.items()
)

_VERSION_1 = (
    """CREATE TABLE people (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, added TEXT NOT NULL, best_score INTEGER)""",
    """CREATE TABLE consents (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        given TEXT NOT NULL, wording TEXT NOT NULL, guardian INTEGER NOT NULL, guardian_name TEXT,
        UNIQUE (person, given, wording, guardian))""",
    """CREATE TABLE sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
        started TEXT NOT NULL, day TEXT NOT NULL, purpose TEXT NOT NULL, source TEXT NOT NULL, mode TEXT NOT NULL,
        person TEXT REFERENCES people, truth TEXT,
        confirmed INTEGER NOT NULL DEFAULT 0, excluded INTEGER NOT NULL DEFAULT 0, finished INTEGER NOT NULL DEFAULT 0,
        outcome TEXT, named TEXT, probability REAL,
        n_joints INTEGER, n_frames INTEGER NOT NULL DEFAULT 0, first_s REAL, last_s REAL,
        in_gallery INTEGER NOT NULL AS (
            person IS NOT NULL AND coalesce(truth, person) = person AND NOT excluded
            AND (confirmed OR purpose != 'identification')),
        header TEXT NOT NULL)""",
    "CREATE INDEX sessions_by_person ON sessions (person)",
    """CREATE TABLE chunks (
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, first_frame INTEGER NOT NULL,
        first_s REAL NOT NULL, last_s REAL NOT NULL, crc INTEGER NOT NULL, frames BLOB NOT NULL)""",
    "CREATE INDEX chunks_in_order ON chunks (session, first_frame, first_s, last_s)",
    """CREATE TABLE trials (
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, position INTEGER NOT NULL,
        key TEXT NOT NULL, usable INTEGER NOT NULL, start_s REAL NOT NULL, end_s REAL NOT NULL,
        record TEXT NOT NULL, posterior TEXT,
        PRIMARY KEY (session, position))""",
    "CREATE INDEX responses ON trials (session, usable, start_s, end_s, key)",
    """CREATE TABLE inputs (
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, time_s REAL NOT NULL, command TEXT NOT NULL)""",
    "CREATE INDEX inputs_by_session ON inputs (session)",
    "CREATE TABLE exports (subject TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (subject, path))",
    "CREATE TABLE tombstones (digest TEXT PRIMARY KEY)",
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE state (revision INTEGER NOT NULL, scrub_due INTEGER NOT NULL)",
    "INSERT INTO state VALUES (0, 0)",
    *_TRIGGERS,
    f"PRAGMA application_id = {APPLICATION_ID}",
)

_VERSION_2 = (
    *(f"DROP TRIGGER {name}" for name in _GALLERY_CHANGES),
    # Headers take kilobytes each, so they move out of the way of listing the sessions.
    """CREATE TABLE headers (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        crc INTEGER NOT NULL, header TEXT NOT NULL)""",
    "INSERT INTO headers SELECT number, checksum(CAST(header AS BLOB)), header FROM sessions",
    "ALTER TABLE sessions DROP COLUMN in_gallery",
    "ALTER TABLE sessions DROP COLUMN header",
    "ALTER TABLE sessions ADD COLUMN layout TEXT NOT NULL DEFAULT 'kinect-v2'",
    "UPDATE sessions SET layout = 'kinect-v1' WHERE n_joints = 20",
    "ALTER TABLE sessions DROP COLUMN n_joints",
    "ALTER TABLE sessions ADD COLUMN condition TEXT",
    "ALTER TABLE sessions ADD COLUMN visit INTEGER",
    "ALTER TABLE sessions ADD COLUMN claim INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE sessions ADD COLUMN note TEXT",
    "ALTER TABLE sessions ADD COLUMN held INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE sessions ADD COLUMN hold TEXT",
    "ALTER TABLE sessions ADD COLUMN retired_by TEXT",
    """ALTER TABLE sessions ADD COLUMN in_gallery INTEGER AS (
        person IS NOT NULL AND coalesce(truth, person) = person AND NOT excluded AND NOT held
        AND (confirmed OR purpose != 'identification'))""",
    "ALTER TABLE trials ADD COLUMN crc INTEGER",  # null for a trial of version 1
    """CREATE TABLE derived (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        key TEXT NOT NULL, crc INTEGER NOT NULL, data BLOB NOT NULL)""",
    "CREATE INDEX derived_by_key ON derived (key)",
    """CREATE TABLE bests (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE, mode TEXT NOT NULL, score INTEGER NOT NULL,
        PRIMARY KEY (person, mode)) WITHOUT ROWID""",
    "INSERT INTO bests SELECT id, '', best_score FROM people WHERE best_score IS NOT NULL",
    "ALTER TABLE people DROP COLUMN best_score",
    "ALTER TABLE people ADD COLUMN number INTEGER NOT NULL DEFAULT 0",
    "UPDATE people SET number = rowid",
    "ALTER TABLE people ADD COLUMN pseudonym INTEGER",
    "ALTER TABLE state ADD COLUMN last_person INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE state ADD COLUMN last_pseudonym INTEGER NOT NULL DEFAULT 0",
    "UPDATE state SET last_person = (SELECT coalesce(max(number), 0) FROM people)",
    "ALTER TABLE people ADD COLUMN seen TEXT",
    "ALTER TABLE people ADD COLUMN preferences TEXT NOT NULL DEFAULT '{}'",
    """CREATE TABLE attributes (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE, key TEXT NOT NULL, value TEXT NOT NULL,
        PRIMARY KEY (person, key)) WITHOUT ROWID""",
    """CREATE TABLE former_names (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE, name TEXT NOT NULL,
        PRIMARY KEY (person, name)) WITHOUT ROWID""",
    # Version 1 left no tombstone for a deleted session, but its log of exports still knows those that were backed up.
    """INSERT OR IGNORE INTO tombstones SELECT digest('deleted', subject) FROM exports
        WHERE subject NOT IN (SELECT id FROM people UNION SELECT id FROM sessions)""",
    *_TRIGGERS,
    """CREATE TRIGGER walk_recorded AFTER UPDATE OF n_frames ON sessions WHEN new.in_gallery AND new.purpose = 'walk'
        BEGIN UPDATE state SET revision = revision + 1; END""",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_VERSION_1, _VERSION_2)
"""Entry n holds the statements that turn a store of version n into one of version n + 1."""

VERSION = len(MIGRATIONS)


def digest(removal: str, some_id: str) -> str:
    """The tombstone of an id that was "forgotten" or "deleted". It recognises the id and gives nothing away."""
    return hashlib.sha256(f"{removal} {some_id}".encode()).hexdigest()
