"""`sectorwire evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, ModelChoice, chosen_model, with_settings
from stream.cli.reporting import Corpora, MapFile, ReportPage, progress_bars, publish, report_page

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def evaluate(
    settings: "Settings",
    corpora: Corpora,
    model: ModelChoice = None,
    tags: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Score another system's tags: id and labels. May be repeated."),
    ] = None,
    map_file: MapFile = None,
    page: ReportPage = None,
    json: Json = False,
) -> None:
    """Score a model, or another system's tags, against labelled articles."""
    from classifier.corpus.labelling import read_labelled
    from classifier.evaluation.labels.merge_map import read_map
    from classifier.evaluation.report import Report
    from classifier.evaluation.scorecard import score
    from classifier.evaluation.systems import file_predictions, model_predictions

    page = report_page(page, settings.home, "evaluation")
    report = Report(f"Evaluation on {', '.join(path.name for path in corpora)}")
    documents = read_labelled(corpora, report.notes)
    documents = read_map(map_file).apply(documents, report.notes) if map_file else documents
    chosen = chosen_model(settings, model) if model or not tags else None
    if chosen:
        with progress_bars() as progress:
            predictions = model_predictions(chosen, documents, report.notes, progress)
        report.scorecards.append(score(Path(model).name if model else f"model {chosen.version}", predictions))
    for path in tags or ():
        predictions = file_predictions(path, documents, report.notes, chosen.taxonomy if chosen else None)
        report.scorecards.append(score(path.name, predictions))
    publish(report, page, json)
