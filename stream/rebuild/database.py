"""The evidence database's tables: the four relations of thesis 7.1, and the labels with their text."""

from pathlib import Path
from typing import Any

from stream.database import open_database
from stream.topics.interface import Closing

MIGRATIONS = (
    """
    CREATE TABLE state (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

    -- Stretches of the archive's sequence that have yet to be read.
    CREATE TABLE unread (after INTEGER PRIMARY KEY, last INTEGER NOT NULL);

    -- An article has a row as it came in the stream, and one for each batch that labels it.
    CREATE TABLE documents (
        document INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL,
        source TEXT NOT NULL,
        batch TEXT NOT NULL,
        publisher TEXT NOT NULL,
        fingerprint INTEGER NOT NULL,
        -- The date of the evidence, and when it arrived.
        time REAL NOT NULL,
        arrived REAL NOT NULL,
        UNIQUE (id, batch)
    );
    CREATE INDEX documents_by_publisher ON documents (publisher, arrived);

    CREATE TABLE document_sectors (
        document INTEGER REFERENCES documents ON DELETE CASCADE, sector TEXT, PRIMARY KEY (document, sector)
    ) WITHOUT ROWID;

    CREATE TABLE document_descriptors (
        document INTEGER REFERENCES documents ON DELETE CASCADE, descriptor TEXT,
        PRIMARY KEY (document, descriptor)
    ) WITHOUT ROWID;

    CREATE TABLE document_companies (
        document INTEGER REFERENCES documents ON DELETE CASCADE,
        company TEXT,
        -- Names that share it are counted together.
        stem TEXT NOT NULL,
        known INTEGER NOT NULL,
        spelling TEXT NOT NULL,
        subject INTEGER NOT NULL,
        cued INTEGER NOT NULL,
        incorporated INTEGER NOT NULL,
        recognised INTEGER NOT NULL,
        doubted INTEGER NOT NULL,
        -- One a line.
        aliases TEXT NOT NULL,
        PRIMARY KEY (document, company)
    ) WITHOUT ROWID;
    CREATE INDEX documents_by_company ON document_companies (company);
    CREATE INDEX documents_by_stem ON document_companies (stem, known, cued);

    CREATE TABLE company_descriptors (
        document INTEGER, company TEXT, descriptor TEXT, PRIMARY KEY (document, company, descriptor),
        FOREIGN KEY (document, company) REFERENCES document_companies ON DELETE CASCADE
    ) WITHOUT ROWID;

    CREATE TABLE labelled (
        document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
        held_out INTEGER NOT NULL,
        title TEXT NOT NULL,
        text TEXT NOT NULL
    );

    CREATE TABLE batches (
        batch TEXT PRIMARY KEY,
        source TEXT NOT NULL,
        status TEXT NOT NULL,
        reason TEXT NOT NULL DEFAULT ''
    );

    -- The names that the last candidate compiled in. The others expire.
    CREATE TABLE confirmed (company TEXT PRIMARY KEY) WITHOUT ROWID;
    """,
    """
    -- Where the latest articles came from, with the base model's scores as JSON.
    CREATE TABLE origins (
        id TEXT PRIMARY KEY,
        feed TEXT NOT NULL,
        publisher TEXT NOT NULL,
        time REAL NOT NULL,
        arrived REAL NOT NULL,
        record TEXT NOT NULL
    ) WITHOUT ROWID;

    -- The companies that each watch adds, as JSON.
    CREATE TABLE watched (watch TEXT PRIMARY KEY, companies TEXT NOT NULL);

    -- The outcomes of the latest rebuilds, as JSON.
    CREATE TABLE rebuilds (number INTEGER PRIMARY KEY, outcome TEXT NOT NULL);
    """,
)


class EvidenceDatabase(Closing):
    """The connection, and the values in the table `state`:

    - `articles`, `labels`: how far the archive's two sequences have been taken in;
    - `without spacy`, `labels read by spacy`: from where spaCy must read again, once it can be loaded;
    - `taxonomy`: a checksum of the sectors that `origins` has scores for;
    - `changes`: a count that rises whenever the evidence changes;
    - `recipe`: a digest of all that the last rebuild depended on;
    - `withdrawn`: whether the operator has set aside labels that the live model learned from;
    - `latest`: the last candidate that passed the gate;
    - `finished`: when a rebuild last ran to its end.
    """

    def __init__(self, home: Path) -> None:
        self.db = open_database(home / "evidence.db", "evidence", MIGRATIONS)

    def close(self) -> None:
        self.db.close()

    def state(self, name: str, default: Any = 0) -> Any:
        row = self.db.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return row[0] if row else default

    def set_state(self, name: str, value: object) -> None:
        """None removes it."""
        if value is None:
            self.db.execute("DELETE FROM state WHERE name = ?", (name,))
        else:
            self.db.execute("REPLACE INTO state VALUES (?, ?)", (name, value))
