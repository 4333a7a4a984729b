"""`run --demo`: a fictional newsroom on loopback."""

from stream.records.fiction import is_fiction as is_fiction
