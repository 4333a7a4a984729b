"""The poller's tables. They share the embedded log's database, and so its transactions."""

MIGRATIONS = (
    """
    CREATE TABLE feeds (
        id TEXT PRIMARY KEY, given TEXT NOT NULL, url TEXT NOT NULL, added REAL NOT NULL,
        options BLOB NOT NULL, state BLOB NOT NULL,
        -- When the operator last changed it, as a count; running pollers watch this.
        edit INTEGER NOT NULL
    );
    CREATE INDEX feeds_by_given ON feeds (given);
    CREATE INDEX feeds_by_url ON feeds (url);
    CREATE INDEX feeds_by_edit ON feeds (edit);
    CREATE TABLE feed_edits (count INTEGER NOT NULL);
    INSERT INTO feed_edits VALUES (0);

    CREATE TABLE feed_windows (
        feed TEXT PRIMARY KEY REFERENCES feeds ON DELETE CASCADE, entries BLOB NOT NULL
    );

    -- `article` is 0 for an address that a link was redirected to, which may be a login page.
    CREATE TABLE feed_seen (
        id TEXT PRIMARY KEY, day INTEGER NOT NULL, article INTEGER NOT NULL
    ) WITHOUT ROWID;

    -- Articles whose pages are still to be downloaded.
    CREATE TABLE feed_pages (
        id TEXT PRIMARY KEY, feed TEXT NOT NULL, feed_host TEXT NOT NULL, link TEXT NOT NULL,
        backfill INTEGER NOT NULL, due REAL NOT NULL, attempts INTEGER NOT NULL, article BLOB NOT NULL
    );
    """,
    """
    -- What was last published for the link, as `versions.Sent`.
    ALTER TABLE feed_seen ADD COLUMN sent BLOB;
    -- An article by a digest of its entry, headline or text, or by the canonical address that it claims.
    CREATE TABLE feed_marks (mark TEXT PRIMARY KEY, day INTEGER NOT NULL, id TEXT NOT NULL) WITHOUT ROWID;

    ALTER TABLE feed_pages ADD COLUMN entry_digest TEXT NOT NULL DEFAULT '[]';
    -- 1 once the article has been published, and its page is only being looked at again.
    ALTER TABLE feed_pages ADD COLUMN late INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX feed_pages_by_lateness ON feed_pages (late);
    """,
)
