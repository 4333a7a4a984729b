"""Topics in one SQLite file, so that a laptop needs no broker."""
