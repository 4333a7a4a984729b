"""The home folder: its small files, and the clock that its expiry goes by."""
