"""The store's tables. A new format version is one more entry in `MIGRATIONS`; released entries never change."""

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
    *(
        f"CREATE TRIGGER {name} AFTER {event} BEGIN UPDATE state SET revision = revision + 1; END"
        for name, event in _GALLERY_CHANGES.items()
    ),
    f"PRAGMA application_id = {APPLICATION_ID}",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_VERSION_1,)
"""Entry n holds the statements that turn a store of version n into one of version n + 1."""

VERSION = len(MIGRATIONS)
