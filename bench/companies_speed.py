"""From a headline with its lead to its companies, on one core, beside `dslim/bert-base-NER`.

It needs `torch` and `transformers`. Both read the test half of the short items, and ours has seen none
of their words. BERT is timed one item at a time and in sorted batches, and the faster counts.
"""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from bench.companies import Companies, compare, short_items, summary
from bench.companies_finer import normalise
from classifier import Tagger
from classifier.text.tokens import spell

_PEER = "dslim/bert-base-NER"
_ROUNDS = 5
_Result = TypeVar("_Result")


def timed(work: Callable[[], _Result]) -> tuple[float, _Result]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def ours(items: list[dict[str, Any]]) -> tuple[float, list[Companies]]:
    reader = Tagger.starter().model.reader()
    reader.read("Warming up", "")
    seconds, readings = timed(lambda: [reader.read(item["title"], item["text"]) for item in items])
    return seconds, [
        [[spell(r.words.tokens[m.start : m.end]) for m in company.mentions] for company in r.companies]
        for r in readings
    ]


def peer(items: list[dict[str, Any]]) -> tuple[float, list[Companies]]:
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    recognise = pipeline("ner", _PEER, aggregation_strategy="first", device="cpu")
    texts = [f"{item['title']}. {item['text']}" for item in items]
    recognise(texts[0])
    single, found = timed(lambda: recognise(texts))
    batched, _ = timed(lambda: recognise(sorted(texts, key=len), batch_size=16))
    names = (
        [text[e["start"] : e["end"]] for e in entities if e["entity_group"] == "ORG"]
        for text, entities in zip(texts, found, strict=True)
    )
    return min(single, batched), [
        [[name] for name in {normalise(n): n for n in own}.values()] for own in names
    ]


def main() -> None:
    items = short_items("test")
    rounds = sorted((ours(items) for _ in range(_ROUNDS)), key=lambda result: result[0])
    results = {"Sectorwire": rounds[_ROUNDS // 2], _PEER: peer(items)}
    for name, (seconds, found) in results.items():
        counts = (compare(item["companies"], own) for item, own in zip(items, found, strict=True))
        print(f"{name:20} {seconds / len(items) * 1e3:7.3f} ms an item  {summary(counts)}")
    print(f"{results[_PEER][0] / results['Sectorwire'][0]:.0f} times as fast")


if __name__ == "__main__":
    main()
