"""Real pollers and workers under seeded faults. The seed fixes the faults and their order, not the timing."""

import itertools
import random
import resource
import shutil
import signal
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from kafka import KafkaAdminClient

from classifier.starter.sources import starter_taxonomy
from stream.feeds.addresses import article_id
from stream.feeds.subscriptions import Subscriptions
from stream.records.article import Article, encode_article
from stream.topics import Message, open_topics
from tests.support.command import json_lines, sectorwire
from tests.support.faults_audit import Outside
from tests.support.faults_pages import FAULTY_PARSER, article_message, bad_records, small_page
from tests.support.faults_process import Running
from tests.support.kafka import environment, eventually, own_settings
from tests.support.web import Site, rss

SESSION_SECONDS = 6
ARTICLE_SECONDS = 4
POISONS = {"<!--hang-->": "timeout", "<!--crash-->": "crash", "<!--raise-->": "error"}
#: A broker that times out a transaction while it is still starting skips the markers, and leaves it hanging.
BROKER_PROPERTIES = {"transaction.abort.timed.out.transaction.cleanup.interval.ms": 20_000}
_PATIENCE = 900


@dataclass(frozen=True)
class Plan:
    articles: int
    kills: int
    seed: int = 1
    poisons: int = 3
    #: Times that a worker is frozen, and that a third one joins or leaves.
    freezes: int = 1
    joins: int = 2
    #: Seconds for which one broker, every broker, and the disk are out. Zero leaves the fault out.
    broker_down: float = 0
    cluster_down: float = 0
    disk_full: float = 0
    #: Times that each of an operator's mistakes is made.
    mistakes: int = 0
    #: A small file system to hold the homes, and be filled. Without one, a limit on file size stands in.
    small_disk: Path | None = None


@dataclass
class Report:
    breaches: list = field(default_factory=list)
    faults: Counter = field(default_factory=Counter)
    kills: int = 0
    events: int = 0
    dead_letters: int = 0
    #: Events that Kafka holds in transactions that the faults cut short.
    aborted_events: int | None = None


class Newsroom:
    """Four hosts whose feeds grow in bursts. Each article is in two feeds."""

    def __init__(self, exits, plan, chance):
        self.sites = [exits.enter_context(Site()) for _ in range(4)]
        marks = list(POISONS) * plan.poisons
        self._marks = dict(zip(chance.sample(range(plan.articles), plan.poisons), marks, strict=False))
        self._items = {(site, n): [] for site in self.sites for n in range(2 + plan.articles // 1500)}
        self.feeds = [site.serve(f"/feed/{n}", rss([])) for site, n in self._items]
        self.good, self.poisoned, self.count = [], [], 0

    def publish_up_to(self, count):
        self.publish(range(self.count, count))
        self.count = max(self.count, count)

    def publish(self, numbers):
        per_site = len(self._items) // len(self.sites)
        for number in numbers:
            # A burst goes to few feeds, since a changed feed is parsed again whole.
            site, mark = self.sites[number // 5 % 4], self._marks.get(number, "")
            link = site.serve(f"/news/{number}", small_page(number, mark))
            for feed in (number // 200, number // 200 + 1):
                self._items[site, feed % per_site].append({"link": link, "title": f"Story {number}"})
            if mark:
                self.poisoned.append((article_id(link), POISONS[mark]))
            else:
                self.good.append(article_id(link))
        for (site, feed), items in self._items.items():
            site.serve(f"/feed/{feed}", rss(items[::-1]))
            site.requests.clear()


class Storm:
    def __init__(self, plan, folder, cluster=None, servers=None, say=lambda _: None):
        """Without `servers`, on the embedded log. Only a `cluster` of ours can have its brokers killed."""
        self.plan, self.folder, self.cluster, self.say = plan, folder, cluster, say
        self.chance = random.Random(plan.seed)
        self.homes = plan.small_disk or folder
        limits = {"kafka_session_timeout": SESSION_SECONDS, "article_timeout": ARTICLE_SECONDS}
        self.settings = own_settings(self.homes / "home", servers, kafka_partitions=3, **limits)
        self.outside, self.report = Outside(self.settings), Report()
        self.exits = ExitStack()
        self.pollers, self.workers, self._kill_rounds, self.bad = [], [], [], []
        self._unplanned = itertools.count(plan.articles)

    def run(self):
        plan = self.plan
        while left := plan.kills - sum(self._kill_rounds):
            self._kill_rounds.append(min(left, self.chance.choice([1, 2, 3, 4, 4])))
        faults = (
            [self.kill] * len(self._kill_rounds)
            + [self.freeze] * plan.freezes
            + [self.join_or_leave] * plan.joins
        )
        faults += [self.send_bad_records, self.send_repeats] + [self.fill_disk] * bool(plan.disk_full)
        faults += [
            self.run_without_settings,
            self.run_with_a_wrong_clock,
            self.forget_position,
        ] * plan.mistakes
        if self.settings.kafka:
            faults += [self.restore_a_poller, self.remake_the_articles_topic] * plan.mistakes
        if self.cluster:
            faults += [self.kill_broker] * bool(plan.broker_down) + [self.kill_cluster] * bool(
                plan.cluster_down
            )
        self.chance.shuffle(faults)
        with open_topics(self.settings) as topics:
            # The audit is a reader like the archive: a full disk must not trim what it has yet to read.
            sectors = [topics.names.sector(s.id) for s in starter_taxonomy().sectors if s.level == 1]
            topics.reader([topics.names.tagged, *sectors], holder="audit").close()
        with self.exits:
            self.news = Newsroom(self.exits, plan, self.chance)
            self.pollers = [self.start(f"poll-{n}", "poll", "--shard", f"{n}/2") for n in (1, 2)]
            self.workers = [self.start(f"tag-{n}", "tag") for n in (1, 2)]
            for number, fault in enumerate(faults, 1):
                for daemon in self.pollers + self.workers:
                    daemon.wait_until_ready()
                self.news.publish_up_to(plan.articles * number // len(faults))
                self.say(f"{number}/{len(faults)} {fault.__name__}")
                self.report.faults[fault.__name__] += 1
                fault()
            self.finish()
        return self.report

    def start(self, name, *arguments):
        settings, env = self._settings_of(name), FAULTY_PARSER | {"no_proxy": "*"}
        if arguments[0] == "poll":
            with Subscriptions(settings.home) as subscriptions:
                for feed in self.news.feeds:
                    subscriptions.add(feed, {"interval": max(1, len(self.news.feeds) / 40)})
        if self.settings.kafka:
            # The moments around a commit are otherwise too brief for a kill to find.
            env["FAULTS_AT_COMMIT"] = "dawdle"
        return self.exits.enter_context(Running(settings, self.folder / f"{name}.log", *arguments, env=env))

    def wait_for_a_bad_moment(self, role):
        """Half the time a random one; otherwise one at which a batch is under way."""
        aim, pause = self.chance.random() < 0.5, self.chance.uniform(0, 2)
        if not aim or (role == "relay" and not self.settings.kafka):
            time.sleep(pause)
            return
        with ExitStack() as exits:
            busy = self.outside.has_claims
            if self.settings.kafka:
                admin = exits.enter_context(self._admin())

                def busy():
                    return f".{role}." in str(admin.list_transactions(state_filters=["Ongoing"]))

            deadline = time.monotonic() + 3
            while time.monotonic() < deadline and not busy():
                time.sleep(0.01 if self.settings.kafka else 0.002)
        time.sleep(pause / 4 if self.settings.kafka else 0)

    def kill(self):
        """One daemon, or several in quick succession."""
        daemons = self.pollers + self.workers
        victims = self.chance.sample(daemons, self._kill_rounds.pop())
        self.wait_for_a_bad_moment("relay" if victims[0] in self.pollers else "tag")
        for victim in victims:
            assert victim.stop(signal.SIGKILL) == -signal.SIGKILL, victim.log.read_text()
            time.sleep(self.chance.uniform(0, 0.5))
        for victim in victims:
            victim.start()
        self.report.kills += len(victims)

    def freeze(self):
        victim = self.chance.choice(self.workers)
        self.wait_for_a_bad_moment("tag")
        victim.process.send_signal(signal.SIGSTOP)
        time.sleep(SESSION_SECONDS + 4 + (0 if self.settings.kafka else 3 * ARTICLE_SECONDS - 3))
        victim.process.send_signal(signal.SIGCONT)

    def join_or_leave(self):
        self.wait_for_a_bad_moment("tag")
        if len(self.workers) == 2:
            self.workers.append(self.start("tag-3", "tag"))
        else:
            assert self.workers.pop().stop() == 0

    def send_bad_records(self):
        with open_topics(self.settings) as topics:
            self.bad = bad_records(topics.names)
            topics.publish([message for message, _ in self.bad])

    def send_repeats(self):
        """As another home does that follows the same feeds."""
        repeated = self.chance.sample(self.news.good, min(50, len(self.news.good)))
        with open_topics(self.settings) as topics:
            values = ((id, encode_article(Article(id=id), small_page(n))) for n, id in enumerate(repeated))
            self._wait_for_every_article()
            topics.publish([Message(topics.names.articles, id.encode(), value) for id, value in values])

    def run_without_settings(self, **variables):
        env = environment(self._settings_of("poll-1")) | FAULTY_PARSER | variables
        del env["SECTORWIRE_TOPIC_PREFIX"]
        env.pop("SECTORWIRE_KAFKA", None)
        # In an outage it fails, as it should.
        sectorwire("tag", "--once", env=env, check=False)

    def run_with_a_wrong_clock(self):
        self.run_without_settings(FAULTS_DAYS_AHEAD=str(self.chance.choice([400, -400])))

    def forget_position(self):
        for worker in self.workers:
            assert worker.stop() == 0
        if self.settings.kafka:
            group = f"{self.settings.topic_prefix}.tag"
            with self._admin() as admin:
                # A worker that was killed and not started again is a member until its session ends.
                eventually(
                    lambda: admin.delete_groups([group]) and not admin.list_group_offsets(group)[group]
                )
        else:
            with open_topics(self.settings) as log:
                log.db.execute("UPDATE log_positions SET seq = 0 WHERE holder = 'tag'")
                log.db.execute("DELETE FROM log_claims")
        for worker in self.workers:
            worker.start()

    def restore_a_poller(self):
        settings, file = self._settings_of("poll-1"), self.folder / "backup.tar.gz"
        self._wait_for_every_article()
        sectorwire("backup", file, env=environment(settings))
        self._publish_unplanned(20)
        self._wait_for_every_article()
        self.pollers[0].stop(signal.SIGKILL)
        shutil.rmtree(settings.home)
        sectorwire("restore", file, env=environment(settings))
        self.pollers[0].start()

    def remake_the_articles_topic(self):
        """Under paused workers, with more articles in it than the old one had."""
        self._wait_for_every_article()
        for worker in self.workers:
            worker.process.send_signal(signal.SIGSTOP)
        with self._admin() as admin, open_topics(self.settings) as topics:
            numbers = list(itertools.islice(self._unplanned, min(2 * self.news.count + 100, 2000)))
            admin.delete_topics([topics.names.articles])
            eventually(lambda: topics.names.articles not in admin.list_topics())
            messages = [article_message(topics.names, number) for number in numbers]
            topics.publish(messages)
        self.news.good += [message.key.decode() for message in messages]
        for worker in self.workers:
            worker.process.send_signal(signal.SIGCONT)

    def _publish_unplanned(self, count):
        self.news.publish(itertools.islice(self._unplanned, count))

    def _admin(self):
        return KafkaAdminClient(bootstrap_servers=self.settings.kafka.split(","))

    def _settings_of(self, daemon):
        """On Kafka each daemon has a disk of its own."""
        home = self.homes / daemon if self.settings.kafka else self.settings.home
        return self.settings.model_copy(update={"home": home})

    def _wait_for_every_article(self):
        expected = {*self.news.good, *(id for id, _ in self.news.poisoned)}
        expected |= {message.key.decode() for message, _ in self.bad}
        with suppress(AssertionError):
            eventually(lambda: expected <= self.outside.ends().keys() or time.sleep(1), _PATIENCE)

    def kill_broker(self):
        self._without([self.chance.choice(self.cluster.brokers)], self.plan.broker_down)

    def kill_cluster(self):
        self._without(self.cluster.brokers, self.plan.cluster_down)

    def _without(self, brokers, seconds):
        self.wait_for_a_bad_moment("tag")
        for broker in brokers:
            broker.kill()
        if self.plan.mistakes and brokers == self.cluster.brokers:
            self._restart_the_pollers_in_the_outage()
        self._keep_publishing(seconds)
        for broker in brokers:
            broker.start()
        for broker in brokers:
            broker.wait_until_up()

    def _restart_the_pollers_in_the_outage(self):
        for poller in self.pollers:
            poller.stop(signal.SIGKILL)
            poller.start()
        self._publish_unplanned(20)
        eventually(lambda: all("Kafka" in poller.get("/readyz")[1] for poller in self.pollers))
        eventually(lambda: sum(poller.metric("sectorwire_outbox_articles") for poller in self.pollers) >= 20)
        self.run_without_settings()

    def fill_disk(self):
        self.wait_for_a_bad_moment("tag")
        with self._small_disk_filled() if self.plan.small_disk else self._files_limited():
            self._keep_publishing(self.plan.disk_full)

    def _keep_publishing(self, seconds):
        for _ in range(10):
            self.news.publish_up_to(min(self.plan.articles, self.news.count + 1 + self.plan.articles // 500))
            time.sleep(seconds / 10)

    @contextmanager
    def _small_disk_filled(self):
        filler = self.plan.small_disk / "filler"
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            while file.write(bytes(2**20)):
                pass
        try:
            yield
        finally:
            filler.unlink()

    @contextmanager
    def _files_limited(self):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        pids = [daemon.process.pid for daemon in self.pollers + self.workers]
        for pid in pids:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        yield
        for pid in pids:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)

    def finish(self):
        """Wait for every article, audit, replay the dead letters with the parser mended, and audit again."""
        good, poisoned = self.news.good, self.news.poisoned
        bad = [(message.key.decode(), cause) for message, cause in self.bad]
        self._wait_for_every_article()
        for daemon in self.pollers + self.workers:
            if status := daemon.stop():
                self.report.breaches.append(f"{daemon.log.stem} ended with status {status}")
        env = environment(self.settings)
        # Anything doubled that still waits must show too.
        sectorwire("tag", "--once", env=env | FAULTY_PARSER)
        self.report.breaches += self.outside.audit(good, poisoned + bad)
        self.report.dead_letters = len(self.outside.letters())
        tagged = f"{self.settings.topic_prefix}.tagged"
        self.report.events = len(self.outside.records(tagged))
        if self.settings.kafka:
            self.report.aborted_events = (
                len(self.outside.records(tagged, "read_uncommitted")) - self.report.events
            )

        replays = [len(json_lines("dead", "replay", env=env)) for _ in range(2)]
        if replays != [len(poisoned + bad), 0]:
            self.report.breaches.append(f"two replays sent {replays} letters")
        sectorwire("tag", "--once", env=env)
        self.report.breaches += self.outside.audit(good + [id for id, _ in poisoned], bad)
