"""Opening, guarding and dropping kafka-python's clients.

Many of its calls have no time-out, and a client that has failed once cannot be trusted again. So each
call runs under a watchdog, and after any failure the caller drops the client and opens another.
"""

import os
import re
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from kafka import errors

from classifier.errors import InputError, SectorwireError
from stream.background import in_background
from stream.settings import Settings
from stream.tls import client_context
from stream.topics.interface import TopicsError
from stream.topics.kafka.patches import FirstConnections, close_at_once

T = TypeVar("T")

CALL_SECONDS = 40.0
_REQUEST_MS = 20_000
_BOOTSTRAP_MS = 8_000
_CLOSE_SECONDS = 3.0
_SERVER = re.compile(r"(?:\w+://)?(?P<address>(?:\[[\da-fA-F:.]+\]|[\w.-]+)(?::(?P<port>\d{1,5}))?)/?")


def guarded(call: Callable[[], T], seconds: float = CALL_SECONDS) -> T:
    """Give up on a call that hangs, and put its failure in one line."""
    try:
        return in_background(call).result(seconds)
    except SectorwireError:
        raise
    except TimeoutError:
        raise TopicsError(f"Kafka did not answer within {seconds:.0f} s") from None
    except errors.AuthorizationError as error:
        raise InputError(f"Kafka does not allow this user to do that: {_one_line(error)}") from error
    except errors.InvalidSessionTimeoutError:
        raise InputError("kafka_session_timeout is outside the range that the brokers allow") from None
    except Exception as error:  # The client also fails with built-in exceptions.
        raise TopicsError(f"Kafka failed: {_one_line(error)}") from error


def drop(client: Any) -> None:
    """Close a client in any state, without waiting long."""
    if client is not None:
        with suppress(SectorwireError):
            guarded(lambda: close_at_once(client), _CLOSE_SECONDS)


class Connector:
    """Opens clients with the settings' address and credentials."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._servers = _servers(settings.kafka or "")
        self._options = {
            "bootstrap_servers": self._servers,
            "client_id": "sectorwire",
            "bootstrap_timeout_ms": _BOOTSTRAP_MS,
            "request_timeout_ms": _REQUEST_MS,
            "reconnect_backoff_max_ms": 1000,
            **_security(settings),
        }

    def open(self, kind: Callable[..., Any], **options: object) -> Any:
        attempt = FirstConnections()

        def connect() -> Any:
            try:
                client = kind(**self._options, **options, kafka_client=attempt.make_network)
            except errors.KafkaError as error:
                # A constructor that fails leaves its thread running.
                drop(attempt.network)
                raise self._explain(attempt.cause or error) from error
            attempt.stop_watching()
            return client

        return guarded(connect)

    def _explain(self, error: object) -> SectorwireError:
        where, cause = f"Kafka at {','.join(self._servers)}", _one_line(error)
        protocol = self._settings.kafka_security_protocol
        if isinstance(error, errors.UnsupportedSaslMechanismError):
            return InputError(f"{where} refused the login (kafka_sasl_mechanism): {cause}")
        if isinstance(error, errors.SaslAuthenticationFailedError):
            return InputError(f"{where} refused the user or password (kafka_username, kafka_password)")
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            return InputError(f"{where} has a certificate that is not trusted (kafka_ca_file): {cause}")
        if re.search("alert.*(certificate|unknown.ca)", cause, re.IGNORECASE):
            return InputError(f"{where} wants a client certificate that it trusts (kafka_cert_file)")
        if re.search("refused|DNS|unreachable|no route", cause, re.IGNORECASE):
            return TopicsError(f"cannot reach {where}: {cause}")
        # The client drops a refusal that arrives together with the broker's hanging up.
        suspects = [f"kafka_security_protocol ({protocol})"]
        suspects += ["kafka_cert_file"] if "SSL" in protocol else []
        suspects += ["kafka_sasl_mechanism", "kafka_username", "kafka_password"] if "SASL" in protocol else []
        return TopicsError(f"cannot connect to {where}: {cause}; check {', '.join(suspects)}")


def _one_line(error: object) -> str:
    text = " ".join(str(error).replace("KafkaConnectionError: ", "").split())
    # The client gives the system's errors as "111 ECONNREFUSED".
    text = re.sub(r"\b(\d{1,3}) E[A-Z]{2,}\b", lambda found: os.strerror(int(found[1])), text)
    return text[:300] or type(error).__name__


def _servers(text: str) -> list[str]:
    found = [_SERVER.fullmatch(part) for part in re.findall(r"[^\s,;]+", text)]
    servers = [match["address"] for match in found if match and int(match["port"] or 0) < 2**16]
    if not servers or len(servers) < len(found):
        raise InputError("setting kafka: write the servers as host:port, with commas between them")
    return servers


def _security(settings: Settings) -> dict[str, object]:
    protocol = settings.kafka_security_protocol
    options: dict[str, object] = {"security_protocol": protocol}
    if "SASL" in protocol:
        if not (settings.kafka_username and settings.kafka_password):
            raise InputError(f"{protocol} needs the settings kafka_username and kafka_password")
        options["sasl_mechanism"] = settings.kafka_sasl_mechanism
        options["sasl_plain_username"] = settings.kafka_username
        options["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    elif settings.kafka_username:
        raise InputError("kafka_username needs kafka_security_protocol to be SASL_SSL or SASL_PLAINTEXT")
    if "SSL" in protocol:
        options["ssl_context"] = _tls(settings)
    elif settings.kafka_ca_file or settings.kafka_cert_file:
        raise InputError("certificates need kafka_security_protocol to be SSL or SASL_SSL")
    return options


def _tls(settings: Settings) -> ssl.SSLContext:
    names = "kafka_ca_file"
    try:
        context = client_context(settings.kafka_ca_file)
        names = "kafka_cert_file or kafka_key_file"
        if settings.kafka_cert_file:
            # Without a password, OpenSSL would ask the terminal for one.
            context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file, password="")
    except OSError as error:
        raise InputError(f"setting {names}: not a readable, unencrypted PEM file: {error}") from None
    return context
