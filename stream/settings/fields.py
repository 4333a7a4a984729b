"""Every setting, with its default, its limits and its spelling."""

import re
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, ByteSize, Field, SecretStr, ValidationError

from classifier.errors import InputError
from stream.durations import parse_duration, spell_duration


def _not_zero(time: timedelta) -> timedelta:
    # Elsewhere zero often means "for ever". Here it would empty the archive, or poll without a pause.
    if not time:
        raise ValueError("it cannot be zero. For no limit, give a long time, such as 3650d")
    return time


def _expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is no user's home folder") from None


DurationOrZero = Annotated[timedelta, BeforeValidator(parse_duration)]
Duration = Annotated[DurationOrZero, AfterValidator(_not_zero)]
UserPath = Annotated[Path, AfterValidator(_expanded)]
_any_case = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)
_lower_case = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


def _folder(path: Path) -> Path:
    if path.is_file():
        raise ValueError(f"{path} is a file, and must be a folder")
    return path


def _setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, validate_default=True, **limits)


class Settings(BaseModel, frozen=True, extra="forbid"):
    home: Annotated[UserPath, AfterValidator(_folder)] = _setting(
        platformdirs.user_data_path("sectorwire"), "Folder of all local state."
    )
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], _any_case] = _setting(
        "INFO", "Least severe log level shown."
    )
    log_format: Annotated[Literal["auto", "text", "json"], _lower_case] = _setting(
        "auto", "`auto` is text in a terminal and JSON elsewhere."
    )
    metrics_host: str = _setting("127.0.0.1", "Address of each daemon's metrics and health endpoints.")
    metrics_port: int | None = _setting(
        None, "Their port. Unset, each daemon takes its usual port, or a free one.", ge=0, le=65535
    )

    # Topics
    topic_prefix: str = _setting(
        "news", "First part of every topic name.", pattern=r"^[A-Za-z0-9._-]{1,100}$"
    )
    topic_retention: Duration = _setting("7d", "How long topics keep records that have been read.")
    log_max_size: ByteSize = _setting("5GiB", "Cap on the embedded log. At the cap, polling pauses.", gt=0)
    kafka: str | None = _setting(None, "Kafka bootstrap servers. Unset, topics live in the embedded log.")
    kafka_partitions: int = _setting(6, "Partitions of a created topic.", ge=1)
    kafka_replication: int | None = _setting(
        None, "Replicas of a created topic. Unset, three or as many as there are brokers.", ge=1
    )
    kafka_create_topics: bool = _setting(True, "Create missing topics.")
    kafka_security_protocol: Annotated[
        Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"], _any_case
    ] = _setting("PLAINTEXT", "How to reach the brokers.")
    kafka_sasl_mechanism: Annotated[Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], _any_case] = _setting(
        "PLAIN", "SASL mechanism."
    )
    kafka_username: str | None = _setting(None, "SASL user.")
    kafka_password: SecretStr | None = _setting(None, "SASL password.")
    kafka_ca_file: UserPath | None = _setting(None, "PEM file of the authority that signed the brokers.")
    kafka_cert_file: UserPath | None = _setting(None, "PEM client certificate, for mutual TLS.")
    kafka_key_file: UserPath | None = _setting(None, "PEM key of the client certificate.")
    kafka_session_timeout: Duration = _setting("45s", "Silence after which a worker loses its partitions.")

    # Polling
    poll_interval: Duration = _setting("5m", "Usual time between polls of a feed.")
    poll_concurrency: int = _setting(
        256, "Requests under way at once. Slow ones stop counting, up to eight times as many.", ge=1
    )
    host_delay: DurationOrZero = _setting("1s", "Least time between requests to one host, loopback excepted.")
    request_timeout: Duration = _setting("30s", "Longest time for a whole request, redirects included.")
    contact: str | None = _setting(None, "Your address or page, added to the User-Agent.")

    # Tagging
    batch_size: int = _setting(200, "Most articles in one transaction.", ge=1)
    article_timeout: Duration = _setting("20s", "Longest time for one article before it is a dead letter.")
    worker_spacy: str | None = _setting(None, "A spaCy pipeline, by name or path, that adds names in `tag`.")

    # Models and learning
    model_store: str | None = _setting(None, "Folder or fsspec URL of the models. Unset, `models` in home.")
    models_kept: int = _setting(10, "Old models kept for rolling back.", ge=1)
    rebuild_every: Duration = _setting("6h", "Time between rebuilds under `run`.")
    rebuild_spacy: str = _setting(
        "en_core_web_sm", "Pipeline that discovers names: a name, a path or `none`."
    )
    rebuild_spacy_budget: DurationOrZero = _setting("4m", "Longest time that spaCy reads in one rebuild.")
    promote: Annotated[Literal["auto", "manual"], _lower_case] = _setting(
        "auto", "With `manual`, a model that passes the gate waits for `model use`."
    )
    companies_file: UserPath | None = _setting(None, "Your CSV of companies, which outranks all evidence.")
    evidence_half_life: Duration = _setting("365d", "Age at which evidence counts half.")
    archive_retention: Duration = _setting("365d", "How long the archive keeps unlabelled articles.")

    # Console
    console_host: str = _setting("127.0.0.1", "Address of the console. Any but loopback needs a token.")
    console_port: int = _setting(8080, "Port of the console.", ge=0, le=65535)
    console_token: SecretStr | None = _setting(None, "Access token of the console.")

    @property
    def model_store_url(self) -> str:
        return self.model_store or str(self.home / "models")


def setting_name(typed: str) -> str:
    return re.sub("^sectorwire_", "", typed.lower().replace("-", "_"))


def given_values(settings: Settings) -> dict[str, Any]:
    """Without the defaults, and what the home filled in."""
    return {name: getattr(settings, name) for name in settings.model_fields_set}


def spelt(value: object) -> str:
    """A setting's value as it is written in a variable."""
    if isinstance(value, timedelta):
        return spell_duration(value)
    if isinstance(value, ByteSize):
        return f"{value // 2**30}GiB" if not value % 2**30 else str(int(value))
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)


def checked(values: Mapping[str, Any]) -> Settings:
    """These values and the defaults."""
    try:
        return Settings(**values)
    except ValidationError as error:
        # Pydantic's own text repeats the value, which may be a password.
        causes = (f"setting {e['loc'][0]}: {e['msg'].removeprefix('Value error, ')}" for e in error.errors())
        raise InputError("; ".join(causes)) from None
