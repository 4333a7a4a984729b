from stream.records.names import TopicNames

__all__ = ["TopicNames"]
