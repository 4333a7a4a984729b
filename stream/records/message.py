"""What every record travels in: a topic, a key, a value and headers."""

from collections.abc import Iterable

from msgspec import Struct

Headers = tuple[tuple[str, bytes], ...]


class Message(Struct, frozen=True):
    """A record to publish. A value of None withdraws the key's earlier records."""

    topic: str
    key: bytes | None
    value: bytes | None
    headers: Headers = ()

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(value) for name, value in self.headers)
        return len(self.key or b"") + len(self.value or b"") + headers


class Record(Message, frozen=True, kw_only=True):
    """A record that was read."""

    partition: int
    offset: int


def sector_headers(ids: Iterable[str]) -> Headers:
    """So that a subscriber can choose events without parsing them. A `,` or `%` in an id is encoded."""
    return (("sectors", ",".join(id.replace("%", "%25").replace(",", "%2C") for id in ids).encode()),)
