"""`sectorwire labels`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.cli.reporting import (
    Corpora,
    Jobs,
    MapFile,
    ReportPage,
    print_grids,
    progress_bars,
    report_page,
    say,
)
from stream.terminal import print_json

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def labels(
    settings: "Settings",
    corpora: Corpora,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the suggested merges as a new map.")
    ] = None,
    level_one: Annotated[
        bool, typer.Option("--level-one", help="Put the proposed level I in the map too.")
    ] = False,
    groups: Annotated[int | None, typer.Option(min=1, help="Level-I groups to propose, at most.")] = None,
    merge_below: Annotated[
        float | None,
        typer.Option(min=0, max=2, help="Also merge the dendrogram's branches below this distance."),
    ] = None,
    map_file: MapFile = None,
    page: ReportPage = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Measure a label set, draw its dendrogram, and suggest merges and a level I."""
    from classifier.errors import InputError
    from classifier.evaluation.labels.analysis import analyse
    from classifier.evaluation.labels.merge_map import read_map, write_map
    from classifier.evaluation.labels.reading import read_sample

    if out and out.exists():
        raise InputError(f"{out} exists and may hold your edits; delete it, or choose another name")
    if out and map_file:
        raise InputError("a map written after --map would lack that map's merges; edit the first map instead")
    page, notes = report_page(page, settings.home, "labels"), list[str]()
    with progress_bars() as progress:
        source = read_sample(corpora, read_map(map_file) if map_file else None, notes, progress)
        analysis = analyse(source, notes, groups, merge_below, jobs, progress)
    report = analysis.report(f"The labels of {', '.join(path.name for path in corpora)}", notes)
    if json:
        print_json(analysis.record())
    else:
        print_grids(report)
    for note in notes:
        say(note)
    report.write(page)
    say(f"Wrote {page}, with the dendrogram.")
    if out:
        write_map(out, analysis.map_rows(level_one))
        say(f"Wrote {out}. Review it, then give it to `sectorwire train --map`.")
