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
    lesson = learn(settings, corpora, chosen_model(settings, None).taxonomy, label_map)
    if json:
        print_json(lesson)
        return
    lines = [
        f"Published {lesson.published:,} labelled articles as {', '.join(lesson.batches)}.",
        f"Left out {lesson.unlabelled:,} whose labels are unknown." if lesson.unlabelled else "",
        f"Left out {lesson.corrected:,} that a correction outranks." if lesson.corrected else "",
        "The next `sectorwire rebuild` learns from them.",
    ]
    typer.echo(printable(" ".join(filter(None, lines))))
