from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from stream.durations import parse_duration, spell_duration
from stream.settings import load_settings


def test_the_command_line_outranks_the_environment_which_outranks_the_file(tmp_path, monkeypatch):
    (file := tmp_path / "s.toml").write_text(
        'kafka = "file:1"\nTopic-Prefix = "file"\nbatch_size = 7', "utf-8-sig"
    )
    monkeypatch.setenv("SECTORWIRE_KAFKA", "environment:1")
    monkeypatch.setenv("SECTORWIRE_TOPIC_PREFIX", "environment")
    settings = load_settings(file, kafka="line:1", home=None)
    assert (settings.kafka, settings.topic_prefix, settings.batch_size) == ("line:1", "environment", 7)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('kafak = "x"', "did you mean kafka"),
        ('poll_interval = "soon"', "poll_interval: 'soon' is not a length of time"),
        ("batch_size = 0", "batch_size"),
        ("archive_retention = 0", "archive_retention: it cannot be zero"),
        ('poll_interval = "0s"', "poll_interval: it cannot be zero"),
        ("kafka = localhost", "line 1"),
        ('companies_file = "~news.csv"', "companies_file: ~news.csv is no user's home"),
        ("log_max_size = 0", "log_max_size"),
        ('contact = "a\\u0000"', "contact has a NUL"),
        pytest.param("kafka = " + "[" * 2000, "not TOML", id="nested"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    (file := tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_settings(file)


def test_a_misspelt_variable_is_refused_and_a_strangers_is_not(monkeypatch):
    strangers = "SERVICE_HOST", "SERVICE_PORT", "PORT", "PORT_8080_TCP"
    for name in *strangers, "SHARD", "CONFIG", "COMPILED", "HOST_DELAY":
        monkeypatch.setenv(f"SECTORWIRE_{name}", "0")
    assert load_settings().host_delay == timedelta()
    monkeypatch.setenv("SECTORWIRE_KAFAK", "localhost:9092")
    with pytest.raises(InputError, match="did you mean SECTORWIRE_KAFKA"):
        load_settings()


@given(st.integers(0, 999), st.integers(0, 999), st.sampled_from(["{}h{}m", "{} hours, {} min", "{}H {}M"]))
def test_durations_add_up(hours, minutes, form):
    assert parse_duration(form.format(hours, minutes)) == timedelta(hours=hours, minutes=minutes)


@given(st.text("0123456789.dhmsw ²-", max_size=14))
def test_any_text_is_a_duration_or_a_clear_error(text):
    try:
        assert parse_duration(text) >= timedelta()
    except InputError as error:
        assert repr(text) in str(error)


@given(st.timedeltas(timedelta(), timedelta(days=99_999)))
def test_a_duration_is_spelt_exactly(time):
    assert parse_duration(spell_duration(time)) == time
