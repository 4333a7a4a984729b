"""Print each tagged article's headline and sectors. Needs only kafka-python.

python examples/subscribe.py localhost:9092 news.sector.automotive
"""

import argparse
import json

from kafka import KafkaConsumer
from kafka.errors import KafkaError

parser = argparse.ArgumentParser()
parser.add_argument("servers")
parser.add_argument("topic", nargs="?", default="news.tagged")
parser.add_argument("--group", default="example-subscriber")
options = parser.parse_args()

try:
    consumer = KafkaConsumer(
        options.topic,
        bootstrap_servers=options.servers.split(","),
        group_id=options.group,
        # The default also shows the events of failed transactions, so some would come twice.
        isolation_level="read_committed",
        auto_offset_reset="earliest",
        enable_auto_commit=False,
    )
except KafkaError as error:
    raise SystemExit(f"cannot reach Kafka at {options.servers}: {error}") from None
try:
    while True:
        for records in consumer.poll(timeout_ms=5000).values():
            for record in records:
                event = json.loads(record.value)
                sectors = [sector["id"] for sector in event["sectors"]]
                print(
                    json.dumps({"id": event["id"], "title": event["title"], "sectors": sectors}), flush=True
                )
        # Only after the work: a crash then repeats a few events and loses none. Key your writes by `id`.
        if consumer.assignment():
            consumer.commit()
except KeyboardInterrupt:
    pass
finally:
    consumer.close()
