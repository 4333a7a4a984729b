"""`company` and `sectors`: look inside a model's knowledge."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, ModelChoice, chosen_model, with_settings
from stream.terminal import print_json, print_table

if TYPE_CHECKING:
    from classifier.knowledge import Knowledge
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def company(
    settings: "Settings",
    name: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="A name, alias, brand, ticker, ISIN or id.")
    ] = None,
    table: Annotated[
        Path | None, typer.Option(help="Show how each row of this table of companies is matched.")
    ] = None,
    model: ModelChoice = None,
    json: Json = False,
) -> None:
    """Show what is known of a company, or how a table of companies is matched."""
    if bool(name) == bool(table):
        raise typer.BadParameter("give either a company's name or --table")
    knowledge = chosen_model(settings, model).knowledge
    if table:
        _print_matches(table, knowledge, json)
    else:
        _print_company(" ".join(name or ()), knowledge, json)


def _print_matches(table: Path, knowledge: "Knowledge", json: bool) -> None:
    from classifier.learning.company_table.matching import match_rows
    from classifier.learning.company_table.reading import read_companies

    matches = match_rows(read_companies(table, None), knowledge)
    if json:
        for match in matches:
            print_json(vars(match) | {"candidates": [company.id for company in match.candidates]})
    else:
        print_table(["line", "row", "matched"], [(str(m.line), m.typed, m.describe()) for m in matches])


def _print_company(typed: str, knowledge: "Knowledge", json: bool) -> None:
    import msgspec

    found = knowledge.require(typed)
    if json:
        print_json(msgspec.structs.asdict(found))
        return
    fields = {
        "id": [found.id],
        "aliases": found.aliases,
        "brands": found.brands,
        "needs context": found.ambiguous,
        "country": [found.country or ""],
        "tickers": [f"{ticker.mic or '?'}:{ticker.symbol}" for ticker in found.tickers],
        "identifiers": [f"{kind} {value}" for kind, value in found.identifiers.items()],
        "parent": [found.parent or ""],
        "subsidiaries": [company.id for company in knowledge.subsidiaries(found.id)],
        "descriptors": _by_share(found.descriptors) or ["none seen yet"],
        "sectors": _by_share(found.sectors),
        "source": [found.source],
        "could also mean": [company.id for company in knowledge.candidates(typed)[1:]],
    }
    print_table(
        ["company", found.name],
        [(label, ", ".join(values)) for label, values in fields.items() if any(values)],
    )


@app.command()
@with_settings
def sectors(settings: "Settings", model: ModelChoice = None, json: Json = False) -> None:
    """List the sectors, with definitions and NAICS and IPTC codes."""
    import msgspec

    listed = chosen_model(settings, model).taxonomy.sectors
    if json:
        for sector in listed:
            print_json(msgspec.structs.asdict(sector) | {"level": sector.level})
        return
    rows = [(s.id, s.name, s.definition, " ".join(s.naics), " ".join(s.iptc)) for s in listed]
    print_table(["id", "name", "definition", "NAICS", "IPTC"], rows)


def _by_share(shares: dict[str, float]) -> list[str]:
    return [f"{key} {share:.0%}" for key, share in sorted(shares.items(), key=lambda item: -item[1])[:12]]
