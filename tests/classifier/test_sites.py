import pytest

from classifier.sites import site_of


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("news.nzz.ch", "nzz.ch"),
        ("Sport.NZZ.ch.", "nzz.ch"),
        ("news.example.co.uk", "example.co.uk"),
        ("ann.blogspot.com", "ann.blogspot.com"),
        ("127.0.0.1", "127.0.0.1"),
        ("localhost", "localhost"),
        ("", ""),
    ],
)
def test_a_site_is_its_registered_domain(host, site):
    assert site_of(host) == site
