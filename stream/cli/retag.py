from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, ModelChoice, chosen_model, with_settings
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.records.event import Event
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def retag(
    settings: "Settings",
    since: Annotated[
        str, typer.Option(metavar="TIME", help="Articles first seen from then: 2026-05-04, or 7d for ago.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes and publish nothing.")] = False,
    model: ModelChoice = None,
    json: Json = False,
) -> None:
    """Tag archived articles again, and publish those that change as revisions."""
    from classifier.errors import InputError
    from stream.archive import open_archive
    from stream.archive.parsing import read_filter
    from stream.models.store import tagger_of
    from stream.rebuild.retag import retag
    from stream.topics import open_topics

    totals = Counter[str]()
    tagger = tagger_of(chosen_model(settings, model), settings.worker_spacy)
    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        if (start := read_filter(archive, [("since", since)]).since) is None:
            raise InputError("--since needs a time, such as 2026-05-04 or 7d")
        for batch in retag(archive, topics, tagger, start, dry_run):
            totals.update(all=batch.articles, changed=len(batch.changed))
            totals.update(corrected=batch.corrected, abridged=batch.abridged)
            for old, new in batch.changed:
                if json:
                    print_json(new)
                else:
                    typer.echo(printable(f"{new.id}  {new.title[:70]}  {_difference(old, new)}"))
    lines = [
        f"{totals['changed']:,} of {totals['all']:,} articles {'would change' if dry_run else 'changed'}.",
        f"{totals['corrected']:,} keep their corrections." if totals["corrected"] else "",
        f"{totals['abridged']:,} stay, since their whole text is not stored." if totals["abridged"] else "",
    ]
    typer.echo(" ".join(filter(None, lines)), err=True)


def _difference(old: "Event", new: "Event") -> str:
    """The sectors, companies, activities and countries that went and came."""
    before, after = _tags(old), _tags(new)
    signed = [f"-{tag}" for tag in before if tag not in after] + [
        f"+{tag}" for tag in after if tag not in before
    ]
    return " ".join(signed) or "(other details)"


def _tags(event: "Event") -> list[str]:
    return [
        *(sector.id for sector in event.sectors),
        *(f"company:{company.id}" for company in event.companies),
        *sorted({f"activity:{activity.type}" for activity in event.activities}),
        *(f"country:{country}" for country in event.countries),
    ]
