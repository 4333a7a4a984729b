import re

from hypothesis import example, given
from hypothesis import strategies as st

from stream.records.message import sector_headers
from stream.topics import TopicNames
from tests.support.kafka import sectors_in

LABELS = st.lists(st.text(min_size=1) | st.text("a._- ,%", min_size=1), unique=True)


def test_a_plain_id_is_kept():
    assert TopicNames("news").sector("oil-gas") == "news.sector.oil-gas"
    assert TopicNames("news").sector("Énergie & eau").startswith("news.sector.Energie-eau.")


@given(LABELS)
@example(["a b", "a/b", "a.b", "a_b", "a-b", "银行", "保险", "x" * 300, "x" * 301])
def test_any_labels_get_legal_and_distinct_topics(labels):
    topics = [TopicNames("p" * 100).sector(label) for label in labels]
    assert all(re.fullmatch(r"[A-Za-z0-9._-]{1,249}", topic) for topic in topics)
    # Kafka takes a full stop and an underscore for the same character.
    assert len({topic.replace(".", "_") for topic in topics}) == len(labels)


@given(LABELS)
def test_any_labels_survive_the_header(labels):
    assert sectors_in(sector_headers(labels)) == labels
