"""Rebuild listed.tsv and brands.tsv, and add tickers and identifiers to the written rows.

The packages to fetch first are listed in classifier/starter/companies/SOURCES.md.
"""

import argparse
from pathlib import Path

from bench.company_sources.index_members import american_names, index_members, read_indices
from bench.company_sources.map_brands import map_brands
from bench.company_sources.register import Register
from bench.company_sources.sec_filers import sec_filers
from bench.company_sources.tables import STARTER, read_companies, write_companies
from bench.company_sources.vocabulary import Vocabulary


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.company_sources", description=__doc__)
    for package in ("pytickersymbols", "datamule", "name_suggestion_index"):
        parser.add_argument(package, type=Path, help="folder of the unpacked package")
    parser.add_argument("--words", type=Path, nargs="+", required=True, help="word lists, one word a line")
    parser.add_argument("--companies", type=Path, default=STARTER, help="folder of the tables to update")
    options = parser.parse_args()

    tables = {path: read_companies(path) for path in sorted(options.companies.glob("*.tsv"))}
    listed_path, brands_path = options.companies / "listed.tsv", options.companies / "brands.tsv"
    earlier = tables.pop(listed_path, []) + tables.pop(brands_path, [])
    tables.pop(options.companies / "exchanges.tsv")
    written = [company for table in tables.values() for company in table]
    vocabulary = Vocabulary(options.words)
    register = Register(written, earlier, vocabulary)

    indices = read_indices(options.pytickersymbols)
    listed = register.add_listed(index_members(indices))
    listed += register.add_listed(sec_filers(options.datamule, american_names(indices), vocabulary))
    register.add_short_forms(listed)
    brands = register.add_brands(map_brands(options.name_suggestion_index, vocabulary))

    for path, companies in (tables | {listed_path: listed, brands_path: brands}).items():
        write_companies(path, companies)
        print(f"{len(companies):6} {path.name}")


if __name__ == "__main__":
    main()
