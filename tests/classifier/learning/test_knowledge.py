"""From evidence to knowledge, with no storage."""

import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from classifier.knowledge import Company, Knowledge, Lexicon
from classifier.learning.knowledge.builder import KnowledgeBuilder
from classifier.learning.knowledge.votes import Vote, main_sectors, weigh
from classifier.learning.observation import Observation, Sighting
from tests.support.taxonomies import taxonomy_of

YEAR = 365 * 86_400
TAXONOMY = taxonomy_of(["cars.makers", "cars.parts", "banks.retail", "food"])
BASE = Knowledge.compile(
    [Company("volvo", "Volvo", sectors={"cars": 1.0, "cars.makers": 1.0})],
    Lexicon(),
    {"carmaker": {"cars": 1.0, "cars.makers": 1.0}, "bank": {"banks": 1.0}},
)


def seen(
    name, number, *descriptors, year=0, publisher="a.example", story=None, aliases=(), cued=True, **label
):
    known = name == "Volvo"
    sighting = Sighting(name.lower(), known, name, True, cued, descriptors=descriptors, aliases=aliases)
    digest = hashlib.sha256(f"{name}{number if story is None else story}".encode()).digest()
    return Observation(
        id=f"{name}{number}",
        fingerprint=int.from_bytes(digest[:8], signed=True),
        time=year * YEAR,
        publisher=publisher,
        sightings=(sighting,),
        **label,
    )


def learn(observations, ids=None):
    builder = KnowledgeBuilder(
        base=BASE,
        base_taxonomy=TAXONOMY,
        taxonomy=TAXONOMY,
        own_descriptors={},
        ordinary={"shell"},
        ids=ids or {},
        half_life=YEAR,
    )
    return builder.build(observations)


def sectors(observations, id):
    return main_sectors(learn(observations).knowledge.by_id[id].sectors)


def test_two_articles_confirm_a_name_and_reprints_count_once():
    two = [seen("Tatravia", number, "carmaker") for number in range(2)]
    assert sectors(two, "tatravia") == ("cars", "cars.makers")
    reprints = [
        seen("Tatravia", number, "carmaker", story=0, publisher=f"{number}.example") for number in range(9)
    ]
    for too_few in (two[:1], reprints):
        assert "tatravia" not in learn(too_few).knowledge.by_id


def test_sectors_follow_the_shares_of_the_descriptors():
    mixed = [seen("Tatravia", number, "bank" if number else "carmaker") for number in range(4)]
    company = learn(mixed).knowledge.by_id["tatravia"]
    assert company.descriptors == {"bank": 0.75, "carmaker": 0.25}
    assert company.sectors == BASE.sectors_by_descriptors(company.descriptors)


@pytest.mark.parametrize("publisher", ["spam.example", "{}.spam.example", "{}.spam.co.uk"])
def test_one_publisher_cannot_rewrite_a_known_company(publisher):
    def flood(name):
        return [seen(name, 10 + n, "bank", year=n / 10, publisher=publisher.format(n)) for n in range(100)]

    assert learn(flood("Volvo")).knowledge.by_id["volvo"].sectors == BASE.by_id["volvo"].sectors
    learned = [seen("Tatravia", n, "carmaker", publisher=f"{n}.example") for n in range(3)]
    assert sectors(learned + flood("Tatravia"), "tatravia") == ("cars", "cars.makers")


def test_a_company_that_changes_business_changes_sector():
    def told(descriptor, year):
        return [
            seen("Volvo", f"{descriptor}{n}", descriptor, year=year, publisher=f"{n % 3}.example")
            for n in range(9)
        ]

    assert sectors(told("carmaker", 0) + told("bank", 0), "volvo") == ("cars", "cars.makers")
    assert sectors(told("carmaker", 0) + told("bank", 3), "volvo") == ("banks",)


def test_one_new_label_does_not_outweigh_the_list_and_old_labels():
    old = [seen("Volvo", n, source="import", sectors=("cars",)) for n in range(4)]
    learned = learn([*old, seen("Volvo", 9, year=6, source="import", sectors=("food",))])
    assert main_sectors(learned.knowledge.by_id["volvo"].sectors) == ("cars", "cars.makers")


def test_corrections_outweigh_the_list_and_a_parent_label_keeps_the_child():
    def corrected(sector):
        return [seen("Volvo", n, source="correction", sectors=(sector,)) for n in range(3)]

    assert main_sectors(learn(corrected("food")).taught["volvo"]) == ("food",)
    assert sectors(corrected("cars"), "volvo") == ("cars", "cars.makers")


def test_a_bare_name_needs_labels_that_agree_and_must_be_no_ordinary_word():
    def labelled(name, labels):
        return [seen(name, n, cued=False, source="import", sectors=label) for n, label in enumerate(labels)]

    assert sectors(labelled("Zorvex", [("food",)] * 3), "zorvex") == ("food",)
    for observations in (
        labelled("Brexit", [("food",), ("cars",), ("banks",), ("food",), ("food",), ()]),
        labelled("Shell", [("food",)] * 5),
        [seen("Zorvex", n, cued=False) for n in range(9)],
        [seen("UK", n, "carmaker") for n in range(9)],
    ):
        assert len(learn(observations).knowledge.companies) == 1


def test_labels_confirm_no_name_that_is_often_doubted():
    def learned(doubted, passing):
        labelled = [seen("Ofzap", n, source="import", sectors=("food",)) for n in range(5 + passing)]
        flags = [{"doubted": n < doubted} for n in range(5)] + [{"subject": False, "cued": False}] * passing
        return [
            replace(o, sightings=(replace(o.sightings[0], **f),))
            for o, f in zip(labelled, flags, strict=True)
        ]

    assert learn(learned(doubted=1, passing=0)).knowledge.find("Ofzap")
    assert not learn(learned(doubted=2, passing=20)).knowledge.find("Ofzap")


def test_a_place_in_a_name_is_no_sure_alias():
    three = [seen("Oxford Motors", n, "carmaker", aliases=("Oxford",)) for n in range(3)]
    assert learn(three).knowledge.find("Oxford Motors").ambiguous == ("Oxford",)


def test_a_short_form_becomes_an_alias_and_no_second_company():
    full = [seen("Tatravia Motors", n, "carmaker", aliases=("Tatravia", "Volvo")) for n in range(3)]
    knowledge = learn(full + [seen("Tatravia", n, "carmaker") for n in range(3)]).knowledge
    assert [company.id for company in knowledge.companies] == ["volvo", "tatravia-motors"]
    assert (knowledge.find("Tatravia").id, knowledge.find("Volvo").id) == ("tatravia-motors", "volvo")


def test_a_name_is_counted_with_its_stem_and_keeps_its_id():
    mixed = [seen("Zorvex Motors", 0, "carmaker"), *(seen("Zorvex", n, "carmaker") for n in (1, 2))]
    company = learn(mixed, {"zorvex": "zorvex"}).knowledge.find("Zorvex")
    assert (company.id, company.name, company.aliases) == ("zorvex", "Zorvex Motors", ("Zorvex",))
    assert learn([*mixed, seen("Zorvex Capital", 3, "bank")]).knowledge.find("Zorvex").name == "Zorvex"


votes = st.builds(
    Vote,
    st.floats(0.1, 5),
    st.floats(0, 50 * YEAR),
    st.sets(st.sampled_from(TAXONOMY.ids), min_size=1).map(
        lambda ids: dict.fromkeys(sorted(TAXONOMY.with_parents(ids)), 1.0)
    ),
    st.sampled_from([None, "a.example", "b.example"]),
)


@given(st.lists(votes, max_size=12), st.sampled_from([1.0, YEAR]))
def test_shares_are_probabilities_and_no_child_exceeds_its_parent(votes, half_life):
    shares = weigh(votes, BASE.by_id["volvo"].sectors, TAXONOMY, half_life)
    assert all(0 < share <= shares[TAXONOMY[id].parent or id] <= 1 for id, share in shares.items())
