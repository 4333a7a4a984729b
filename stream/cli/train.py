"""`sectorwire train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.cli.reporting import Corpora, Dask, Jobs, MapFile, ReportPage, progress_bars, report_page, say
from stream.terminal import print_json, print_table

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def train(
    settings: "Settings",
    corpora: Corpora,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the model.")],
    taxonomy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of id, name and parent.")
    ] = None,
    map_file: MapFile = None,
    articles: Annotated[
        bool, typer.Option(help="Keep the articles in the model, so that it can be rebuilt.")
    ] = True,
    page: ReportPage = None,
    jobs: Jobs = None,
    dask: Dask = None,
    json: Json = False,
) -> None:
    """Train a model on your own labelled articles, and estimate how good it is."""
    from classifier.corpus.labelling import read_labelled, read_taxonomy
    from classifier.evaluation.labels.merge_map import read_map
    from classifier.evaluation.report import Report
    from classifier.evaluation.scorecard import score
    from classifier.model.file import check_destination, save_model
    from classifier.training.own import FEWEST_EXAMPLES, train_model
    from classifier.training.parallel import workers

    check_destination(out)
    page = page and report_page(page, settings.home, "train")
    report = Report(f"Cross-validation of {out.name}")
    sectors = read_taxonomy(taxonomy) if taxonomy else None
    label_map = map_file and read_map(map_file)
    documents = read_labelled(corpora, report.notes)
    if label_map:
        documents = label_map.apply(documents, report.notes)
        sectors = label_map.taxonomy(documents, sectors)
    with workers(jobs, dask) as n_jobs, progress_bars() as progress:
        trained = train_model(documents, sectors, store_articles=articles, n_jobs=n_jobs, progress=progress)
    model = trained.model
    save_model(model, out)

    report.scorecards.append(card := score("cross-validated", trained.held_out))
    if trained.rare_labels:
        rare = ", ".join(f"{label} ({count})" for label, count in trained.rare_labels.items())
        report.notes.append(f"Too rare to learn well, with fewer than {FEWEST_EXAMPLES} articles: {rare}.")
    if json:
        print_json(
            {
                "model": str(out),
                "version": model.version,
                "language": model.language,
                "articles": len(documents),
                "labels": len(model.taxonomy),
                "rare_labels": trained.rare_labels,
                "cross_validated": card.measures,
            }
        )
    else:
        print_table(*report.table())
    for note in report.notes:
        say(note)
    if page:
        report.write(page)
    held = " It holds training text; --no-articles leaves that out." if articles else ""
    say(f"Wrote {out}: {len(model.taxonomy)} labels from {len(documents):,} articles.{held}")
    say(f"`sectorwire model use {out}` puts it live.")
