"""Time and memory of `sectorwire train` on a large generated corpus, here and on a local Dask cluster."""

import argparse
import contextlib
import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

WORDS = 100_000
WORDS_A_LABEL = 80


def generate(path: Path, articles: int, labels: int, length: int) -> None:
    """Zipf's law for words and labels, 1.4 labels an article as in RCV1, and one label in 20 withheld."""
    random = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bdfgkmnprtvz" for vowel in "aiou"]
    words = np.array(
        ["".join(parts) for parts in itertools.product(syllables, repeat=3)][:WORDS], dtype=object
    )
    words[:8] = ["the", "of", "and", "to", "in", ",", ".", "said"]
    topics = random.integers(200, 20_000, (labels, WORDS_A_LABEL))

    def zipf(values: int, size: int, offset: float = 2) -> np.ndarray:
        return (offset * (1 + values / offset) ** random.random(size) - offset).astype(int)

    with path.open("w") as file:
        for number in range(articles):
            own = zipf(labels, 1 + random.poisson(0.4), offset=6)
            drawn = zipf(WORDS, random.integers(length // 2, length * 3 // 2))
            topical = np.flatnonzero(random.random(len(drawn)) < 0.06)
            drawn[topical] = topics[random.choice(own, len(topical)), zipf(WORDS_A_LABEL, len(topical))]
            title, text = " ".join(words[drawn[:8]]), " ".join(words[drawn[8:]])
            given = [f"industry {label}" for label in own if random.random() > 0.05]
            print(json.dumps({"id": number, "title": title, "text": text, "labels": given}), file=file)


def train(corpus: Path, *options: str) -> dict:
    """Memory is the peak proportional set size of the command and its child processes."""
    command = [sys.executable, "-m", "stream", "train", corpus, "--out", corpus.with_name("model"), "--json"]
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen([*command, *options], stdout=output)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.5)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        summary = json.load(output)
    print(
        f"{summary['articles']:,} articles, {summary['labels']} labels: {time.perf_counter() - start:.0f} s, "
        f"{peak / 2**30:.2f} GiB, held-out micro-F1 {summary['cross_validated']['micro_f1']:.3f}, "
        f"model {summary['version']} of {corpus.with_name('model').stat().st_size / 1e6:.0f} MB"
    )
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=350_000)
    parser.add_argument("--labels", type=int, default=250)
    parser.add_argument("--words", type=int, default=250, help="in an article, on average")
    parser.add_argument("--dask", action="store_true", help="train again on a local cluster, and compare")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.jsonl"
        generate(corpus, options.articles, options.labels, options.words)
        alone = train(corpus)
        if options.dask:
            from distributed import LocalCluster

            with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster:
                spread = train(corpus, "--dask", cluster.scheduler_address)
            print("The models are", "identical." if spread["version"] == alone["version"] else "DIFFERENT.")


if __name__ == "__main__":
    main()
