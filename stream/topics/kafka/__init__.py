"""Topics on Apache Kafka, written in transactions."""
