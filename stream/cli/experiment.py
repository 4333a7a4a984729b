"""`sectorwire experiment`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.cli.reporting import Dask, Jobs, ReportPage, progress_bars, publish, report_page, say

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def experiment(
    settings: "Settings",
    recipe: Annotated[Path, typer.Argument(help="The data and the methods, in TOML.")],
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run this method. May be repeated.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the one method as a model.")] = None,
    page: ReportPage = None,
    jobs: Jobs = None,
    dask: Dask = None,
    json: Json = False,
) -> None:
    """Compare features, learners, thresholds and stages on labelled data."""
    from classifier.experiments.recipe import read_recipe
    from classifier.experiments.running import run_recipe
    from classifier.model.file import check_destination, save_model
    from classifier.training.parallel import workers
    from stream.models.pipelines import fetch_pipeline

    parsed = read_recipe(recipe)
    page = report_page(page, settings.home, recipe.stem)
    if out:
        check_destination(out)
    for pipeline in {m.features.spacy for m in parsed.methods if m.features.terms == "lemmas"}:
        fetch_pipeline(pipeline)
    with workers(jobs, dask) as n_jobs, progress_bars() as progress:
        report, model = run_recipe(
            parsed, recipe.parent, only or (), with_model=out is not None, n_jobs=n_jobs, progress=progress
        )
    publish(report, page, json)
    if out and model:
        save_model(model, out)
        say(f"Wrote {out}. It holds the text of a few training articles for each label.")
