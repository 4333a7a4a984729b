import pytest

from classifier.training.own import train_model
from stream.settings import Settings
from tests.support import corpora
from tests.support.learning import Home


@pytest.fixture
def home(tmp_path):
    return Home(Settings(home=tmp_path / "home"))


@pytest.fixture(scope="session")
def own_model():
    return train_model(corpora.articles(80), n_jobs=1).model
