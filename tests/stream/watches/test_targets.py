import io
import logging

import pytest

from classifier.errors import InputError
from stream.watches.targets import read_targets


def described(url):
    [target] = read_targets([url])
    return target.name


def test_targets_that_look_alike_are_numbered():
    urls = [
        "https://example.com/a",
        "mailtos://me:x@example.com",
        "https://example.com/b",
        "https://example.com/a ",
    ]
    names = [target.name for target in read_targets(urls)]
    assert names == ["webhook at example.com (no. 1)", "E-Mail", "webhook at example.com (no. 2)"]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://SECRET.m.example.com/SECRET?k=SECRET", "webhook at ….m.example.com"),
        ("http://user:SECRET@127.0.0.1:81/SECRET", "webhook at 127.0.0.1:81"),
        ("https://hooks.slack.com/services/TSECRET/BSECRET/SECRETSECRET", "Slack"),
        ("mailtos://me:SECRET@example.com", "E-Mail"),
    ],
)
def test_a_target_is_shown_without_its_address(url, shown):
    assert described(url) == shown


@pytest.mark.parametrize(
    "url",
    [
        "SECRET@example.com",
        "nosuch://SECRET",
        "https:///SECRET",
        "http://h:SECRET/",
        "slack://a/b/SECRET?template=x",
    ],
)
def test_a_wrong_target_is_refused_without_repeating_it(url, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged := io.StringIO())])
    with pytest.raises(InputError) as refusal:
        described(url)
    assert "SECRET" not in str(refusal.value) + logged.getvalue()
