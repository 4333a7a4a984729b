import pytest


@pytest.fixture(scope="session")
def tagger():
    from classifier import Tagger

    return Tagger.starter()
