from typing import TYPE_CHECKING

import typer

from stream.cli.options import Json, chosen_model, with_settings
from stream.cli.reporting import Corpora, MapFile
from stream.terminal import print_json, printable

if TYPE_CHECKING:
    from stream.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def learn(settings: "Settings", corpora: Corpora, map_file: MapFile = None, json: Json = False) -> None:
    """Publish labelled articles for the next rebuild. Each file is a batch."""
    from classifier.evaluation.labels.merge_map import read_map
    from stream.rebuild.labelled_corpus import learn

    label_map = read_map(map_file) if map_file else None
    result = learn(settings, corpora, chosen_model(settings, None).taxonomy, label_map)
    if json:
        print_json(result)
        return
    lines = [
        f"Published {result.published:,} labelled articles as {', '.join(result.batches)}.",
        f"Left out {result.unlabelled:,} whose labels are unknown." if result.unlabelled else "",
        f"Left out {result.corrected:,} that a correction outranks." if result.corrected else "",
        "The next `sectorwire rebuild` learns from them.",
    ]
    typer.echo(printable(" ".join(filter(None, lines))))
