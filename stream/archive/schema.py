"""The archive's tables.

An article's `key` is its time (see `keys`), and is also its row in the full-text index. That index
holds every filter as a word too (see `terms`), so any search is one walk back from a key.
"""

MIGRATIONS = (
    """
    CREATE TABLE state (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

    CREATE TABLE articles (
        key INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        seq INTEGER NOT NULL UNIQUE,
        first_seen INTEGER NOT NULL,
        fingerprint INTEGER,
        uncertainty REAL NOT NULL,
        labelled INTEGER NOT NULL,
        story TEXT,
        relation TEXT,
        -- The story id has been seen on the stories topic.
        announced INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX articles_to_review ON articles (uncertainty, key)
        WHERE NOT labelled AND uncertainty > 0 AND relation IS NOT 'reprint';
    CREATE INDEX articles_by_story ON articles (story, key) WHERE story IS NOT NULL;
    CREATE INDEX articles_to_announce ON articles (seq) WHERE NOT announced;

    -- The event's JSON, compressed.
    CREATE TABLE events (key INTEGER PRIMARY KEY, event BLOB NOT NULL);

    CREATE VIRTUAL TABLE words USING fts5 (
        title, text, filters, content = '', columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
    );

    CREATE TABLE labels (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        -- The topic's last record for the article was outranked, so compaction will drop this one.
        displaced INTEGER NOT NULL DEFAULT 0,
        -- A correction that has not been compared with the article's latest revision.
        unsettled INTEGER NOT NULL,
        source TEXT,
        -- NULL once withdrawn.
        record BLOB
    );
    CREATE INDEX labels_displaced ON labels (seq) WHERE displaced;
    CREATE INDEX labels_unsettled ON labels (seq) WHERE unsettled;

    -- Stories of more than one article.
    CREATE TABLE stories (id TEXT PRIMARY KEY, latest INTEGER NOT NULL, size INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX stories_by_time ON stories (latest);

    -- Articles for each value of each filter, in all and by day.
    CREATE TABLE totals (
        kind TEXT, value TEXT, name TEXT NOT NULL, folded TEXT NOT NULL, articles INTEGER NOT NULL,
        PRIMARY KEY (kind, value)
    ) WITHOUT ROWID;
    CREATE INDEX totals_by_size ON totals (kind, articles);
    CREATE INDEX totals_by_name ON totals (kind, folded, articles);
    CREATE TABLE days (
        kind TEXT, day INTEGER, value TEXT, articles INTEGER NOT NULL, PRIMARY KEY (kind, day, value)
    ) WITHOUT ROWID;
    """,
    """
    UPDATE totals SET folded = replace(replace(replace(replace(replace(replace(replace(folded,
        'ø', 'o'), 'æ', 'ae'), 'ł', 'l'), 'ı', 'i'), 'đ', 'd'), '’', char(39)), '‑', '-')
    WHERE folded GLOB '*[øæłıđ’‑]*';
    """,
)
