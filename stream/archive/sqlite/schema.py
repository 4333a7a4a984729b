"""The archive's tables.

An article's `key` is its time (see `keys`), and is also its row in the full-text index. That index
holds every filter as a word too (see `index`), so any search is one walk back from a key.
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
    """
    -- The words are no longer stemmed. `indexing.finish_migration` fills these tables again.
    DROP TABLE words;
    CREATE VIRTUAL TABLE words USING fts5 (
        -- The longest comes first, since a word in any other column takes two more bytes.
        rest, lead, title, filters, content = '', columnsize = 0, tokenize = 'ascii'
    );
    INSERT INTO words (words, rank) VALUES ('hashsize', 8388608);
    INSERT INTO words (words, rank) VALUES ('automerge', 8);
    DELETE FROM totals;
    DELETE FROM days;
    INSERT INTO state SELECT 'indexed_up_to', -1 FROM articles LIMIT 1;

    CREATE TABLE involvements (
        key INTEGER, company TEXT, activity TEXT, role TEXT, status TEXT, parent TEXT, about INTEGER,
        PRIMARY KEY (key, company, activity, role, status, parent, about)
    ) WITHOUT ROWID;

    -- When it was stored, by the home's clock. Retention counts from then.
    ALTER TABLE articles ADD COLUMN stored INTEGER NOT NULL DEFAULT 0;
    UPDATE articles SET stored = first_seen;
    CREATE INDEX articles_to_expire ON articles (stored) WHERE NOT labelled;
    CREATE INDEX articles_to_group ON articles (seq) WHERE story IS NULL;
    CREATE INDEX articles_grouped ON articles (key) WHERE story NOT NULL;

    ALTER TABLE articles ADD COLUMN feed TEXT NOT NULL DEFAULT '';
    CREATE TABLE hours (hour INTEGER PRIMARY KEY, articles INTEGER NOT NULL);
    INSERT INTO hours SELECT first_seen / 3600, count(*) FROM articles GROUP BY 1;

    -- Each article's arrival and latest revision, by its `seq`; and removals, by id.
    CREATE TABLE changes (cursor INTEGER PRIMARY KEY, kind TEXT NOT NULL, seq INTEGER, id TEXT);
    CREATE INDEX changes_by_article ON changes (seq);
    INSERT INTO changes SELECT seq, 'arrival', seq, NULL FROM articles WHERE story NOT NULL;
    INSERT INTO state SELECT 'cursor', value FROM state WHERE name = 'sequence';

    CREATE TABLE steps (number INTEGER PRIMARY KEY, id TEXT NOT NULL, step BLOB NOT NULL);
    CREATE INDEX steps_by_article ON steps (id);

    -- Revisions that the archive has numbered anew, and has yet to publish.
    CREATE TABLE unpublished (id TEXT PRIMARY KEY) WITHOUT ROWID;
    UPDATE labels SET unsettled = 0 WHERE unsettled AND id NOT IN (SELECT id FROM articles);

    CREATE TABLE purged (id TEXT PRIMARY KEY) WITHOUT ROWID;
    -- Earlier purges kept no ids, only the publisher and the time.
    INSERT INTO state SELECT 'purged_before', value FROM state WHERE name = 'purges';
    """,
)
