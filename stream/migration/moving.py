"""Moving a home to other topics: to Kafka, back to the embedded log, or under another prefix.

The home changes over only when all is copied, so a move that was interrupted can be run again.
"""

from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

from classifier.errors import InputError
from stream.archive import open_archive
from stream.daemon.presence import running_daemons
from stream.migration.copying import Copier
from stream.settings import Settings
from stream.settings.kept import change_settings, read_kept
from stream.topics import Topics, open_topics
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.place import has_used_log, moving_topics
from stream.topics.relay import drain_outbox


@dataclass(frozen=True)
class Moved:
    settings: Settings
    carried: Counter[str]

    def __str__(self) -> str:
        place = f"on Kafka at {self.settings.kafka}" if self.settings.kafka else "in the embedded log"
        counts = ", ".join(f"{kind} {count:,}" for kind, count in self.carried.items())
        return f"The home's topics, {self.settings.topic_prefix}.*, are now {place}. Carried over: {counts}."


def is_first_run_on_kafka(settings: Settings) -> bool:
    """The home has run on the embedded log, has never been moved, and is now given Kafka."""
    home = settings.home
    return bool(settings.kafka) and not read_kept(home).has_had_kafka and has_used_log(home)


def move_home(settings: Settings, kafka: str | None, prefix: str, *, carry: bool = True) -> Moved:
    """Without `carry`, the old Kafka cluster is not read."""
    home, kept = settings.home, read_kept(settings.home)
    servers = kept.settings.get("kafka") or (settings.kafka if kept.lacks_servers else None)
    if kept.lacks_servers and not servers and carry:
        raise InputError(f"{home} keeps its topics on Kafka: name its servers with --kafka")
    old_prefix = kept.settings.get("topic_prefix") or prefix
    if not (kafka or servers or kept.lacks_servers) and prefix == old_prefix:
        raise InputError(f"{home} already keeps its topics in the embedded log")
    old = settings.model_copy(update={"kafka": servers, "topic_prefix": old_prefix})
    new = settings.model_copy(update={"kafka": kafka, "topic_prefix": prefix})
    # Between its turns a daemon may have no topics open, and it would go on with the old settings.
    if running := sorted({daemon.name for daemon in running_daemons(home)}):
        raise InputError(f"{home} cannot move while it is in use: stop `{'`, `'.join(running)}` first")

    with moving_topics(home), ExitStack() as exits:
        target = exits.enter_context(open_topics(new, visiting=True))
        outbox = exits.enter_context(EmbeddedLog(new, visiting=True))
        log = exits.enter_context(EmbeddedLog(old, visiting=True))
        # Even on Kafka, the log may hold what a command of release 0.1 left there.
        sources: list[Topics] = [log] if kafka or prefix != old_prefix else []
        if carry and (kept.cluster or kept.lacks_servers) and (servers, old_prefix) != (kafka, prefix):
            sources.append(exits.enter_context(open_topics(old, visiting=True)))
        copier = Copier(exits.enter_context(open_archive(home)), target, outbox)
        for source in sources:
            copier.copy(source)
        copier.copy_labels()
        change_settings(home, {"kafka": kafka, "topic_prefix": prefix})
        if log in sources:
            log.empty([topic for topic in log.existing() if topic != outbox.names.articles])
        # Or `run` would print all the copied events again.
        for bookmark in home.glob("*.position"):
            bookmark.unlink()
    drain_outbox(new)
    return Moved(new, copier.copied)
