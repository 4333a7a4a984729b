import pytest
from msgspec.structs import replace

from classifier.knowledge import Knowledge
from classifier.starter.cache import starter_model
from classifier.training.own import train_model
from stream.models import store
from stream.settings import Settings
from tests.support import corpora
from tests.support.learning import Home


@pytest.fixture(scope="session")
def small_starter():
    """Most of a small rebuild's time goes into the tens of thousands of companies that it never meets."""
    model = starter_model()
    known = model.knowledge
    companies = map(known.require, ("Pfizer", "Tesco", "Heineken", "Carlsberg"))
    return replace(model, knowledge=Knowledge.compile(companies, known.lexicon, known.descriptors))


@pytest.fixture(autouse=True)
def with_the_small_starter(small_starter, monkeypatch):
    monkeypatch.setattr(store, "starter_model", lambda: small_starter)


@pytest.fixture
def home(tmp_path):
    return Home(Settings(home=tmp_path / "home"))


@pytest.fixture(scope="session")
def own_model():
    return train_model(corpora.articles(80), n_jobs=1).model
