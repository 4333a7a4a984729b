"""Many news sites on loopback, in a process of their own: slow to answer, and some of them broken."""

import asyncio
import json
import random
import resource
import subprocess
import sys
import time
import urllib.request
from dataclasses import asdict, dataclass
from email.utils import formatdate
from functools import partial

FAULTS = ("error", "hang", "reset", "html")
_WORDS = [
    *("the", "of", "and", "in", "to", "a", "said", "that", "its", "for", "will", "with", "on", "has", "was"),
    *("company", "carmaker", "bank", "plant", "profit", "quarter", "shares", "market", "sales", "workers"),
    *("steel", "airline", "orders", "demand", "prices", "investors", "growth", "contract", "factory", "year"),
]


@dataclass
class Farm:
    """`with Farm(feeds=100) as farm:` serves `farm.urls`. Each host is a port.

    Feeds on even hosts answer 304 when nothing is new. The others change their build date on every
    request, as many real feeds do.
    """

    feeds: int = 100
    hosts: int = 20
    entries: int = 20
    latency: float = 0.0
    #: The share of hosts that fail, each in one of the ways in `FAULTS`.
    broken: float = 0.0
    #: Whether a broken host still serves its feeds and robots.txt, and fails only on articles.
    only_pages_break: bool = False
    #: Seconds between a feed's new entries; 0 is never.
    publish_every: float = 0.0
    entry_bytes: int = 300
    page_bytes: int = 2000

    def __enter__(self):
        self._process = subprocess.Popen(
            [sys.executable, __file__, json.dumps(asdict(self))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._control, *ports = json.loads(self._process.stdout.readline())
        self.urls = [f"http://127.0.0.1:{ports[n % self.hosts]}/feed/{n}" for n in range(self.feeds)]
        self.healthy = [url for n, url in enumerate(self.urls) if not self.fault(n % self.hosts)]
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def fault(self, host):
        count = round(self.hosts * self.broken)
        place = host * count // self.hosts
        return FAULTS[place % len(FAULTS)] if (host + 1) * count // self.hosts > place else None

    def record(self):
        """`polls`: each feed's times of request. `offered`: when each later entry's path was first served."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self._control}/record") as reply:
            return json.load(reply)


class _Sites:
    def __init__(self, farm):
        self.farm, self.started = farm, time.time()
        self.polls, self.offered = {}, {}
        chance = random.Random(1)
        self.prose = " ".join(chance.choices(_WORDS, k=50_000))
        # Real pages are mostly markup and script, and shrink to about a fifth.
        rows = (
            f'<a class="nav item" href="/{chance.getrandbits(48):x}"></a>'
            for _ in range(farm.page_bytes // 44)
        )
        self.markup = "".join(rows)

    async def connection(self, host, reader, writer):
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                path = head.split()[1]
                await asyncio.sleep(self.farm.latency)
                fault = None if host is None else self.farm.fault(host)
                if self.farm.only_pages_break and not path.startswith("/news/"):
                    fault = None
                if fault == "hang":
                    await reader.read()
                if fault in ("hang", "reset"):
                    return
                status, headers, body = self.answer(host, path, head, fault)
                body = body.encode()
                writer.write(
                    f"HTTP/1.1 {status} -\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body
                )
        except (OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            pass
        finally:
            writer.close()

    def answer(self, host, path, head, fault):
        html = "Content-Type: text/html; charset=utf-8\r\n"
        if fault:
            return 500 if fault == "error" else 200, html, "<html><body>Down for maintenance</body></html>"
        if path == "/record":
            return 200, "", json.dumps({"polls": self.polls, "offered": self.offered})
        if path.startswith("/feed/"):
            return self.feed(host, int(path[6:]), head)
        if path.startswith("/news/"):
            text = self.text(hash(path), min(self.farm.page_bytes, 4000))
            article = f"<article><h1>Story {path[6:]}</h1><p>{text}.</p></article>"
            return 200, html, f"<html><title>Story {path[6:]}</title><nav>{self.markup}</nav>{article}</html>"
        return 200, "", "User-agent: *\nDisallow: /private\n"

    def feed(self, host, number, head):
        now, every = time.time(), self.farm.publish_every
        self.polls.setdefault(number, []).append(now)
        phase = number * 0.618034 % 1
        newest = self.farm.entries + (int((now - self.started) / every + phase) if every else 0)
        etag = f'ETag: "{newest}"\r\n' if host % 2 == 0 else ""
        if etag and f'if-none-match: "{newest}"' in head.lower():
            return 304, etag, ""
        site = "http://" + head.lower().split("host: ")[1].split()[0]
        items = []
        for entry in range(newest, newest - self.farm.entries, -1):
            path = f"/news/{number}/{entry}"
            if entry > self.farm.entries:
                self.offered.setdefault(path, now)
            date = formatdate(
                self.started + (entry - self.farm.entries - phase) * (every or 3600), usegmt=True
            )
            items.append(
                f"<item><title>Story {path[6:]}</title><link>{site}{path}</link><guid>{site}{path}</guid>"
                f"<pubDate>{date}</pubDate><category>Business</category><description><![CDATA[<p>"
                f"{self.text(hash(path), self.farm.entry_bytes)}</p>]]></description></item>"
            )
        built = "" if etag else f"<lastBuildDate>{formatdate(now, usegmt=True)}</lastBuildDate>"
        body = f'<?xml version="1.0"?><rss version="2.0"><channel><title>Feed {number}</title>{built}'
        return 200, f"{etag}Content-Type: application/rss+xml\r\n", f"{body}{''.join(items)}</channel></rss>"

    def text(self, seed, size):
        start = seed % (len(self.prose) - size)
        return self.prose[start : start + size]


async def _serve(farm):
    sites = _Sites(farm)
    servers = [
        await asyncio.start_server(partial(sites.connection, host), "127.0.0.1", 0, backlog=1024)
        for host in (None, *range(farm.hosts))
    ]
    print(json.dumps([server.sockets[0].getsockname()[1] for server in servers]), flush=True)
    # Standard input closes when the owner leaves or dies.
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 16_384) if hard > 0 else 10_240), hard))
    asyncio.run(_serve(Farm(**json.loads(sys.argv[1]))))
