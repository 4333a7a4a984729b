"""Release 0.1 kept no settings in its homes. Its databases tell some of them, until they are migrated."""

import json
from pathlib import Path

from stream.archive import archive_path, released_state
from stream.home.clock import HomeClock
from stream.settings.kept import KEPT_FILE, changing_kept
from stream.topics.place import has_used_log, latest_articles_topic

_USUAL_DAYS = 365


def upgrade_home(home: Path) -> None:
    """Write `home.json` and start the home's clock, before any database is opened."""
    with changing_kept(home) as kept:
        if (home / KEPT_FILE).exists():
            return
        HomeClock(home).now()
        state = released_state(archive_path(home))
        for name in "archive_retention", "evidence_half_life":
            if (days := state.get(f"{name}_days", 0)) > _USUAL_DAYS:
                kept.assumed[name] = f"{days}d"
        # A position's key is `topic/id/partition` on Kafka, and `id/topic` in the embedded log.
        keys = [key.split("/") for key in json.loads(state.get("position", "{}"))]
        on_kafka = [parts[0] for parts in keys if len(parts) == 3]
        kept.lacks_servers = bool(on_kafka) or ((home / "relay.lock").exists() and not has_used_log(home))
        if topic := next(iter(on_kafka or [parts[-1] for parts in keys]), latest_articles_topic(home)):
            kept.settings["topic_prefix"] = topic.rpartition(".")[0]
