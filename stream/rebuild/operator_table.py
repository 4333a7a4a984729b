"""The operator's table of companies, as a rebuild reads it."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from classifier.errors import InputError
from classifier.knowledge import Knowledge
from classifier.learning.company_table.matching import CompanyRow, match_rows
from classifier.learning.company_table.reading import read_companies
from stream.rebuild.current import CurrentModels
from stream.settings.kept import read_kept

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_ROWS_REPORTED = 20


def read_operator_table(settings: "Settings", models: CurrentModels) -> list[CompanyRow]:
    if path := settings.companies_file:
        return read_companies(path, models.base.taxonomy)
    # Homes of the first release did not keep the setting.
    entry, kept = models.store.entry(models.live_name), read_kept(settings.home).settings
    if entry and entry.counts.get("operator_companies") and "companies_file" not in kept:
        raise InputError(
            "the live model holds your table of companies, and this home does not know where that is. "
            "Give companies_file once, or drop the table with `sectorwire home unset companies_file`"
        )
    return []


def count_unclear_rows(settings: "Settings", table: Sequence[CompanyRow], knowledge: Knowledge) -> int:
    """Those that mean no company or several. It warns of the first few."""
    unclear = [match for match in match_rows(table, knowledge) if not match.id]
    for match in unclear[:_ROWS_REPORTED]:
        log.warning(
            "%s, line %d: %s is %s", settings.companies_file, match.line, match.typed, match.describe()
        )
    return len(unclear)
