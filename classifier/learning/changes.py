"""How a candidate's knowledge differs from the live model's."""

from classifier.knowledge import Company
from classifier.learning.knowledge.votes import main_sectors
from classifier.learning.verdict import Changes, CompanyChange
from classifier.model.file import Model


def changes(old: Model, new: Model) -> Changes:
    before, after = old.knowledge.by_id, new.knowledge.by_id
    old_sectors, new_sectors = _main_sectors(old), _main_sectors(new)

    def change(company: Company) -> CompanyChange:
        id = company.id
        return CompanyChange(id, company.name, old_sectors.get(id, ()), new_sectors.get(id, ()))

    kept = [company for id, company in after.items() if id in before]
    return Changes(
        new_companies=tuple(change(company) for id, company in after.items() if id not in before),
        moved_companies=tuple(change(c) for c in kept if old_sectors[c.id] != new_sectors[c.id]),
        dropped_companies=tuple(change(company) for id, company in before.items() if id not in after),
        new_aliases=tuple(
            f"{a} = {c.name}" for c in kept for a in c.aliases if a not in before[c.id].aliases
        ),
        new_descriptors=tuple(
            key for key in new.knowledge.descriptors if key not in old.knowledge.descriptors
        ),
    )


def _main_sectors(model: Model) -> dict[str, tuple[str, ...]]:
    sectors = {company.id: main_sectors(company.sectors) for company in model.knowledge.companies}
    return sectors | {id: tuple(sorted(given)) for id, given in model.taught_companies.items()}
