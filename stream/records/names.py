"""The names of the topics."""

import hashlib
import re
import unicodedata

_KEPT = re.compile(r"[A-Za-z0-9_-]{1,100}")


class TopicNames:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.articles = f"{prefix}.articles"
        self.tagged = f"{prefix}.tagged"
        self.dead = f"{prefix}.dead"
        self.labels = f"{prefix}.labels"
        self.revisions = f"{prefix}.revisions"
        self.stories = f"{prefix}.stories"
        #: Which articles have had their event, for the workers.
        self.published = f"{prefix}.published"
        #: Which matches have been published, for the watches.
        self.watches = f"{prefix}.watches"

    @property
    def fixed(self) -> tuple[str, ...]:
        own = self.published, self.watches
        return self.articles, self.tagged, self.dead, self.labels, self.revisions, self.stories, *own

    def has(self, topic: str) -> bool:
        return topic in self.fixed or self.is_sector(topic) or self.is_watch(topic)

    def is_sector(self, topic: str) -> bool:
        return topic.startswith(f"{self.prefix}.sector.")

    def is_watch(self, topic: str) -> bool:
        return topic.startswith(self.watch(""))

    def watch(self, name: str) -> str:
        return f"{self.prefix}.watch.{name}"

    def sector(self, id: str) -> str:
        """An id that Kafka would refuse is spelt in ASCII and kept distinct by a digest after a full stop."""
        if not _KEPT.fullmatch(id):
            letters = unicodedata.normalize("NFKD", id).encode("ascii", "ignore").decode()
            slug = "-".join(re.findall(r"[A-Za-z0-9]+", letters))[:100] or "x"
            id = f"{slug}.{hashlib.sha256(id.encode(errors='surrogatepass')).hexdigest()[:10]}"
        return f"{self.prefix}.sector.{id}"
