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

    @property
    def fixed(self) -> tuple[str, ...]:
        return self.articles, self.tagged, self.dead, self.labels, self.revisions, self.stories

    def sector(self, id: str) -> str:
        """An id that Kafka would refuse is spelt in ASCII and kept distinct by a digest after a full stop."""
        if not _KEPT.fullmatch(id):
            letters = unicodedata.normalize("NFKD", id).encode("ascii", "ignore").decode()
            slug = "-".join(re.findall(r"[A-Za-z0-9]+", letters))[:100] or "x"
            id = f"{slug}.{hashlib.sha256(id.encode(errors='surrogatepass')).hexdigest()[:10]}"
        return f"{self.prefix}.sector.{id}"
