"""Every use of kafka-python's private parts. A test fails when the code under them changes."""

import re
from typing import Any

from kafka import KafkaProducer, errors
from kafka.net.compat import KafkaNetClient
from kafka.record.default_records import DefaultRecordBatch
from kafka.record.util import decode_varint

_REFUSED_LOGIN = errors.SaslAuthenticationFailedError, errors.UnsupportedSaslMechanismError
read_strictly = DefaultRecordBatch._read_msg


def _read_leniently(batch: Any) -> Any:
    """Brokers accept a header whose name is not UTF-8, and the client would stop at it for ever."""
    while True:
        try:
            return read_strictly(batch)
        except UnicodeDecodeError as error:
            length, start = decode_varint(batch._buffer, batch._pos)
            place = batch._buffer.rindex(error.object, start, start + length)
            batch._buffer[place + error.start] = ord("?")


DefaultRecordBatch._read_msg = _read_leniently


def close_at_once(client: Any) -> None:
    if not isinstance(client, KafkaProducer):
        client.close()
        return
    # `close` starts with a flush, and gives up with its thread still running if that times out.
    client._sender.force_close()
    client._closed = True
    client.close(0)


def set_batch_size(producer: Any, size: int) -> None:
    producer._accumulator.config["batch_size"] = size


class FirstConnections:
    """Watches a client's first connections, since it raises only "unable to bootstrap"."""

    def __init__(self) -> None:
        self.cause: Exception | None = None
        self.network: Any = None

    def make_network(self, **config: object) -> Any:
        self.network = KafkaNetClient(**config)
        connect = self.network._manager.get_connection

        def watched(*arguments: object, **options: object) -> Any:
            # A refused login is not tried again: that could lock the account.
            if isinstance(self.cause, _REFUSED_LOGIN):
                raise self.cause
            connection = connect(*arguments, **options)
            connection.close_future.add_errback(self._note)
            return connection

        self.network._manager.get_connection = watched
        return self.network

    def stop_watching(self) -> None:
        del self.network._manager.get_connection

    def _note(self, error: Exception) -> None:
        # A later time-out is only the last try being cut short.
        if not self.cause or not re.search("timed? ?out", repr(error), re.IGNORECASE):
            self.cause = error
