"""Annif's `omikuji` backend, driven through its own command, configured after its wiki."""

import json
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np

PARABEL = {}
#: The wiki advises a `min_df` above 1 with bigrams.
BONSAI_BIGRAMS = {"cluster_balanced": False, "cluster_k": 100, "max_depth": 3, "ngram": 2, "min_df": 2}
_FEW_ARTICLES = 10


class Annif:
    def __init__(self, command: str, folder: Path, labels: list[str], options: dict) -> None:
        self._command = Path(shutil.which(command) or command).absolute()
        self._folder, self._labels = folder, labels
        project = {"language": "en", "backend": "omikuji", "analyzer": "snowball(english)", "vocab": "topics"}
        settings = "".join(f"{key}={value}\n" for key, value in (project | options).items())
        (folder / "projects.cfg").write_text(f"[news]\n{settings}")
        (folder / "topics.tsv").write_text("".join(f"<urn:topic:{label}>\t{label}\n" for label in labels))
        self._run("load-vocab", "--language", "en", "topics", "topics.tsv")

    def train(self, documents) -> float:
        """CPU seconds, less those for a few articles: the other systems' imports are not counted either."""
        few = self._write("few.tsv", documents[:_FEW_ARTICLES])
        # The first run may compile its modules, so the second is the one to subtract.
        _, start_up = (self._run("train", "--jobs", "1", "news", few) for _ in range(2))
        return self._run("train", "--jobs", "1", "news", self._write("train.tsv", documents)) - start_up

    def scores(self, documents) -> np.ndarray:
        self._run("index", "--limit", "20", "--output", "scores", "news", self._write("test.tsv", documents))
        scores = np.zeros((len(documents), len(self._labels)))
        for row, line in zip(scores, (self._folder / "scores").read_text().splitlines(), strict=True):
            for result in json.loads(line)["results"]:
                row[self._labels.index(result["label"])] = result["score"]
        return scores

    def _write(self, name: str, documents) -> str:
        with (self._folder / name).open("w", encoding="utf-8") as file:
            for document in documents:
                text = " ".join(f"{document.title} {document.text}".split())
                print(
                    text, " ".join(f"<urn:topic:{label}>" for label in document.labels), sep="\t", file=file
                )
        return name

    def _run(self, *arguments: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run([self._command, *arguments], cwd=self._folder, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"annif {arguments[0]} failed:\n{done.stderr}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
