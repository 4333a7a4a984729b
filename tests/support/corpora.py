"""Small labelled corpora for the tests of training."""

import csv
import random
from datetime import UTC, datetime, timedelta

from classifier.corpus import Document

SUBJECTS = {
    "Energy > Solar": ("Sunhaven Power Ltd", "panel inverter sunlight rooftop photovoltaic silicon"),
    "Energy > Wind": ("Galeforth Energy Inc", "turbine blade offshore gust nacelle rotor"),
    "Food": ("Crumbwell Foods Plc", "bakery flour bread biscuit oven pastry"),
}
FILLER = ["quarter", "market", "plan", "growth", "report", "region", "demand", "price", "week", "staff"]


def articles(count, seed=0):
    """Each subject in turn, then an article with none."""
    chance = random.Random(seed)
    made = []
    for number in range(count):
        label = [*SUBJECTS, None][number % 4]
        company, words = SUBJECTS.get(label, ("The council", "parade choir library football garden museum"))
        body = chance.sample(words.split(), 3) + chance.sample(FILLER, 5)
        chance.shuffle(body)
        text = f"{company} spoke of the {' and the '.join(body)}."
        day = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)
        made.append(Document(f"{seed}-{number}", "News", text, (label,) if label else (), day))
    return made


def save_csv(documents, path):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(["ID", "Headline", "Body", "Categories", "Date"])
        writer.writerows([d.id, d.title, d.text, "|".join(d.labels), d.published or ""] for d in documents)
    return path


def tagged_ids(tagger, documents):
    taggings = tagger.tag_many((document.title, document.text) for document in documents)
    return [{sector.id for sector in tagging.sectors} for tagging in taggings]
