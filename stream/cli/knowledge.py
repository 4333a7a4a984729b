"""`company` and `sectors`: look inside a model's knowledge."""

from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, ModelChoice, chosen_model, with_settings
from stream.terminal import print_json, print_table

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def company(
    settings: "Settings",
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="A name, alias, brand, ticker or id.")],
    model: ModelChoice = None,
    json: Json = False,
) -> None:
    """Show a company's aliases, descriptors and sector distribution."""
    import msgspec

    found = chosen_model(settings, model).knowledge.require(" ".join(name))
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
        "descriptors": _by_share(found.descriptors) or ["none seen yet"],
        "sectors": _by_share(found.sectors),
        "source": [found.source],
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
