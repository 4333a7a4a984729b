"""Fetching committed records, for workers and readers alike."""

from typing import Any

from kafka import KafkaConsumer

from stream.topics.interface import BATCH_BYTES, Record
from stream.topics.kafka.cluster import Cluster

_EVERYTHING = 10**9


def open_consumer(cluster: Cluster, **options: object) -> Any:
    return cluster.connector.open(
        KafkaConsumer,
        isolation_level="read_committed",
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        allow_auto_create_topics=False,
        fetch_max_bytes=BATCH_BYTES,
        max_partition_fetch_bytes=BATCH_BYTES // 4,
        metadata_max_age_ms=60_000,
        metrics_enabled=False,
        **options,
    )


def fetch(consumer: Any, wait: float) -> list[Record]:
    """All that has arrived. A partition left half read would sit out the next fetch, and its long wait."""
    return [
        Record(
            r.topic,
            r.key,
            r.value,
            tuple((name, value or b"") for name, value in r.headers),
            partition=r.partition,
            offset=r.offset,
        )
        for records in consumer.poll(int(wait * 1000), _EVERYTHING).values()
        for r in records
    ]
