import numpy as np
import pytest
from msgspec.structs import replace
from scipy.sparse import csr_array

from classifier import Tagger
from classifier.corpus import Document
from classifier.learning.bases import anchor_set
from classifier.learning.gate import Gate
from classifier.learning.observation import Observation, ObservedArticle
from classifier.model.file import Model
from classifier.stages.adapted import Adapted
from classifier.stages.shift import ShiftStage
from classifier.starter.cache import starter_model
from classifier.starter.sources import starter_briefs


@pytest.fixture(scope="module")
def base():
    return starter_model()


def shifted(base, shifts):
    taxonomy, vocabulary = base.taxonomy, base.vocabulary
    intercepts = np.array([shifts.get(id, 0) for id in taxonomy.ids], np.float32)
    thresholds = np.where(taxonomy.is_level_one, *base.combination.thresholds)
    stage = ShiftStage(thresholds, vocabulary, csr_array((len(vocabulary.keys), len(taxonomy))), intercepts)
    combination = Adapted(base.combination, thresholds, ("shift",))
    return replace(base, stages=base.stages | {"shift": stage}, combination=combination)


def articles(briefs, held_out=True, source="import"):
    prints = np.random.default_rng(0).integers(2**63, size=len(briefs)).tolist()
    return [
        ObservedArticle(
            Observation(id=b.id, fingerprint=number, time=0, source=source, sectors=b.labels),
            b.title,
            b.text,
            held_out,
        )
        for b, number in zip(briefs, prints, strict=True)
    ]


def test_no_shift_gives_the_bases_tags_after_saving(base):
    texts = [(brief.title, brief.text) for brief in starter_briefs("dev")[::4]]
    same = Model.from_bytes(shifted(base, {}).to_bytes())
    ours, theirs = ([[s.id for s in t.sectors] for t in Tagger(m).tag_many(texts)] for m in (same, base))
    assert list(map(set, ours)) == list(map(set, theirs))


def test_a_candidate_is_measured_from_the_best_model_and_not_the_live_one(base):
    worse = shifted(base, dict.fromkeys(base.taxonomy.ids, -2))
    assert Gate({"live": worse}, anchor_set(base), worse, base).judge(worse).passed
    verdict = Gate({"live": worse, "best": base}, anchor_set(base), worse, base).judge(worse)
    assert (verdict.passed, verdict.champions) == (False, ("best",))
    assert "anchor" in verdict.reason


def test_held_out_labels_a_collapse_and_a_swing_each_refuse(base):
    train = starter_briefs("train")
    media = articles([brief for brief in train if brief.labels and brief.labels[0].startswith("media")])
    silent = shifted(base, {"media": -20})

    def reason(anchors, held_out, recent):
        verdict = Gate({"live": base}, anchors, base, base, [a.item for a in recent]).judge(silent, held_out)
        return not verdict.passed and verdict.reason

    others = [brief for brief in train if brief.labels and not brief.labels[0].startswith("media")][:700]
    few = [brief for brief in train if brief.id in {article.seen.id for article in media[:8]}]
    assert "held-out" in reason([], media, [])
    assert "the F1 of media fell" in reason(others + few, [], [])
    assert "of recent articles changed" in reason([], [], media)
    assert not reason([], [], media[:5])


def test_new_labels_that_no_model_can_predict_are_noise(base):
    briefs = starter_briefs("train")[::20]
    dealt = [Document(a.id, a.title, a.text, b.labels) for a, b in zip(briefs, briefs[::-1], strict=True)]
    alike = [Document(brief.id, brief.title, brief.text, ("retail",)) for brief in briefs]
    gate = Gate({"live": base}, [], base, base, new_batches={""})
    for held_out in (True, False):
        assert "look random" in gate.judge(base, articles(dealt, held_out)).reason
        assert gate.judge(base, articles(briefs, held_out)).passed
        assert "are all labelled retail" in gate.judge(base, articles(alike, held_out)).reason
    assert gate.judge(base, articles(dealt, False, "correction")).passed
