"""`classify`: tag files and addresses with no topics."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from classifier.errors import InputError
from stream.cli.options import Json, ModelChoice, chosen_model, with_settings
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.records.event import Event
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def classify(
    settings: "Settings",
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="A page, a PDF, a text, a corpus, a folder, an address, or - for standard input.",
        ),
    ],
    model: ModelChoice = None,
    json: Json = False,
) -> None:
    """Tag articles and explain the decision."""
    from stream.models.store import tagger_of
    from stream.worker import classifying

    failed = False
    tagger = tagger_of(chosen_model(settings, model), settings.worker_spacy)
    for result in classifying.classify(tagger, sources, settings):
        if isinstance(result, InputError):
            print(f"sectorwire: {printable(str(result))}", file=sys.stderr)
            failed = True
        elif json:
            print_json(result)
        else:
            _explain(result)
    raise typer.Exit(failed)


def _explain(event: "Event") -> None:
    from stream.records.statement import statement

    typer.secho(printable(event.title or event.text[:80] or event.url or event.id), bold=True)
    lines = []
    for sector in sorted(event.sectors, key=lambda sector: sector.id):
        name = f"{'  ' * (sector.level - 1)}{sector.name} ({sector.id})"
        reasons = f": {', '.join(sector.evidence)}" if sector.evidence else ""
        lines.append(("sector", f"{name}  {sector.score:.0%}  by {' + '.join(sector.stages)}{reasons}"))
    if not event.sectors:
        reason = {
            "other_language": f"the text is in another language ({event.language}), about no known company",
            "no_text": "no text was found, or it is behind a paywall or a bot check",
        }
        lines.append(("sector", f"none: {reason.get(event.status, 'no sector is likely enough')}"))
    for company in event.companies:
        notes = [*company.descriptors[:2], *(() if company.known else ("not in the knowledge base",))]
        about = f"  ({'; '.join(notes)})" if notes else ""
        lines.append(("company", f"{company.name}  salience {company.salience:.2f}{about}"))
    lines += [
        ("activity", f"{statement(a, event.companies)}  ({a.type}, {a.score:.0%})") for a in event.activities
    ]
    lines += [("countries", ", ".join(event.countries))] if event.countries else []
    typer.echo("".join(f"  {label:10}{printable(text)}\n" for label, text in lines))
