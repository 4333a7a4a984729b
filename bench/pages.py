"""The data and the real pages that benchmarks read in place."""

from tests.support.pages import DATA, SETS, load_pages

__all__ = ["DATA", "SETS", "load_pages"]
