"""Every name here resolves to loopback or goes to a proxy on loopback; nothing else is ever connected to."""

import asyncio
import gzip
import itertools
import socket
import threading
import time
import zlib

import brotli
import pytest
import zstandard
from aiohttp.abc import AbstractResolver

from stream.feeds.http.client import Client, Request
from stream.feeds.http.failures import FetchError
from stream.feeds.http.guard import Access, is_public
from stream.feeds.http.pacing import HostQueues
from stream.feeds.http.robots import MAX_ROBOTS_BYTES, Robots
from stream.feeds.pages.download import fetch_page
from stream.settings import load_settings
from tests.support.web import Reply, redirect


class FakeResolver(AbstractResolver):
    def __init__(self, **addresses):
        self.addresses = addresses

    async def resolve(self, host, port=0, family=socket.AF_INET):
        address = self.addresses.get(host.partition(".")[0], "127.0.0.1")
        return [
            {
                "hostname": host,
                "host": address,
                "port": port,
                "family": socket.AF_INET,
                "proto": 0,
                "flags": 0,
            }
        ]

    async def close(self):
        pass


def with_client(work, allowed=is_public, resolver=None, **settings):
    async def main():
        async with Client(
            load_settings(**{"host_delay": 0} | settings), resolver or FakeResolver(), allowed
        ) as client:
            return await work(client)

    return asyncio.run(main())


def request(url, given=None, headers=None, **options):
    return Request(url, Access(given or url, headers or {}), 2**20, {}, **options)


def get(url, given=None, headers=None, **options):
    return with_client(lambda client: client.get(request(url, given, headers)), **options)


def failure(url, given=None, **options):
    with pytest.raises(FetchError) as caught:
        get(url, given, **options)
    return caught.value


def named(site, name, path="/"):
    return f"http://{name}.test:{site.port}{path}"


@pytest.mark.parametrize(
    "address",
    "127.0.0.2 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1"  # noqa: SIM905
    " 255.255.255.255 :: ::1 fe80::1%lo fc00::1 fec0::1 ff02::1"
    " ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1".split(),
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_addresses_that_are_public(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "innocent.test", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
def test_a_link_or_redirect_to_a_private_address_is_refused(site, other_site, host):
    target = f"http://{host}:{other_site.port}/admin"
    assert failure(target, given=site.url()).cause == "refused"
    assert failure(site.serve("/out", redirect(target))).cause == "refused"
    assert other_site.requests == []


def test_a_connection_made_for_the_operator_is_not_lent_to_a_link(site):
    url = site.serve("/", "text")

    async def work(client):
        await client.get(request(url))
        await client.get(request(url, given=named(site, "elsewhere")))

    with pytest.raises(FetchError, match="not a public address"):
        with_client(work)
    assert len(site.requests) == 1


@pytest.mark.parametrize("target", ["file:///tmp/page", "ftp://127.0.0.1/a", ""])
def test_a_redirect_to_another_scheme_is_refused(site, target):
    assert failure(site.serve("/out", redirect(target))).cause == "refused"


def test_credentials_and_cookies_stay_with_their_server(site, other_site):
    other_site.serve("/end", "done")
    site.serve("/start", Reply(status=302, headers={"Location": "/next", "Set-Cookie": "visit=1"}))
    site.serve("/next", redirect(named(other_site, "cdn", "/end")))
    assert get(site.url("/start"), headers={"X-Key": "secret"}, allowed=lambda _: True).body == b"done"
    sent = [
        (asked.headers["X-Key"], asked.headers["Cookie"]) for asked in site.requests + other_site.requests
    ]
    assert sent == [("secret", None), ("secret", "visit=1"), (None, None)]


@pytest.mark.parametrize(
    ("given", "sent"),
    [("a=b/c==", "a=b/c=="), ("cart[id]=1", "cart[id]=1"), ("a=1; Secure", None), ("a=; Max-Age=0", None)],
)
def test_a_redirects_cookie_goes_back_as_it_came_and_only_where_it_may(site, given, sent):
    site.serve("/next", "done")
    get(site.serve("/start", Reply(status=302, headers={"Location": "/next", "Set-Cookie": given})))
    assert site.requests[1].headers["Cookie"] == sent


def test_a_redirects_cookie_replaces_the_operators_of_that_name(site):
    site.serve("/next", "done")
    start = site.serve("/start", Reply(status=302, headers={"Location": "/next", "Set-Cookie": "visit=new"}))
    get(start, headers={"Cookie": "visit=old; user=ann"})
    assert site.requests[1].headers["Cookie"] == "user=ann; visit=new"


def test_credentials_do_not_go_to_a_host_that_only_looks_the_same():
    access = Access("https://business.test/", {"X-Key": "secret"})
    assert not access.trusts("https://busineß.test/") and not access.headers_for("https://busineß.test/")
    assert Access("https://xn--caf-dma.test/").trusts("https://Café.test/")


def test_a_socks_proxy_is_named_as_the_cause(site, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{site.port}")
    assert "SOCKS" in str(failure(site.url()))
    assert site.requests == []


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("GZIP", gzip.compress(b"text")),
        ("deflate", zlib.compress(b"text")),
        ("deflate", zlib.compress(b"text", wbits=-15)),
        ("UTF-8", b"text"),
        ("x-gzip", gzip.compress(b"te") + gzip.compress(b"xt") + b"\n<!-- cached -->"),
        ("br", brotli.compress(b"text")),
        ("zstd", zstandard.compress(b"text")),
        ("gzip, br", brotli.compress(gzip.compress(b"text"))),
    ],
    ids=["gzip", "deflate", "bare deflate", "no coding", "members and a tail", "br", "zstd", "two"],
)
def test_content_codings_are_undone(site, coding, body):
    assert get(site.serve("/", body, headers={"Content-Encoding": coding})).body == b"text"


def test_credentials_follow_an_upgrade_to_https_but_no_downgrade():
    headers = {"X-Key": "secret"}
    assert Access("http://a.test/", headers).headers_for("https://a.test/x") == headers
    assert Access("https://a.test/", headers).headers_for("http://a.test:443/x") == {}
    assert Access("https://a.test/", headers).headers_for("https://b.a.test/x") == {}


def test_behind_a_proxy_the_target_is_judged_and_not_the_proxy(site, other_site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url())
    monkeypatch.setenv("no_proxy", "direct.test")
    site.serve("http://paper.test/a", "through the proxy")
    other_site.serve("/", "direct")
    options = {"resolver": FakeResolver(paper="127.0.0.9"), "allowed": lambda address: address == "127.0.0.9"}
    assert get("http://paper.test/a", "http://feed.test/", **options).body == b"through the proxy"
    assert failure("http://intranet.test/a", "http://feed.test/", **options).cause == "refused"
    assert get(named(other_site, "direct"), **options).body == b"direct"
    assert len(site.requests) == 1


class NoOutsideNames(FakeResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host.partition(".")[0] not in self.addresses:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return await super().resolve(host, port, family)


def test_where_only_the_proxy_knows_outside_names_they_go_to_it_and_inside_names_do_not(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url())
    site.serve("http://paper.test/a", "through the proxy")
    resolver = NoOutsideNames(wiki="127.0.0.5")
    assert get("http://paper.test/a", "http://feed.test/", resolver=resolver).body == b"through the proxy"
    for host in "intranet", "db.corp", "printer.local", "nas.home.arpa", "wiki.test", "a.127-0-0-1.test":
        assert failure(f"http://{host}/", "http://feed.test/", resolver=resolver).cause == "refused"
    assert len(site.requests) == 1


def test_a_feeds_own_move_to_https_is_trusted():
    access = Access("http://feed.test/rss")
    assert access.trusts("https://feed.test/rss") and not access.trusts("https://feed.test:8443/rss")


def test_a_reply_may_have_hundreds_of_headers(site):
    assert get(site.serve("/", "text", headers={f"X-{n}": "1" for n in range(300)})).body == b"text"


def drip(_):
    return Reply(time.sleep(0.05) or b"x" for _ in itertools.count())


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(gzip.compress(b" " * 2**25), headers={"Content-Encoding": "gzip"}), "too_large"),
        (Reply(brotli.compress(b" " * 2**25, quality=1), headers={"Content-Encoding": "br"}), "too_large"),
        (Reply(zstandard.compress(b" " * 2**25), headers={"Content-Encoding": "zstd"}), "too_large"),
        (
            Reply(gzip.compress(gzip.compress(b"") * 2**17), headers={"Content-Encoding": "gzip,gzip"}),
            "too_large",
        ),
        (Reply(itertools.repeat(b"x" * 2**16)), "too_large"),
        (Reply([], headers={"Content-Length": str(2**40)}), "too_large"),
        (Reply([b"half"], headers={"Content-Length": "100"}), "connection"),
        (Reply(b"plain", headers={"Content-Encoding": "gzip"}), "connection"),
        (Reply(status=0), "connection"),
        (Reply(status=403), "http"),
        (redirect("/feed?token=hunter2"), "redirects"),
        (drip, "timeout"),
    ],
)
def test_a_misbehaving_server_gives_a_cause_without_the_address(site, reply, cause):
    error = failure(
        site.serve("/feed", reply) + "?token=hunter2", request_timeout=0.5 if reply is drip else 60
    )
    assert error.cause == cause
    assert "hunter2" not in str(error)


def test_the_time_limit_covers_all_redirects(site):
    url = site.serve("/slow", lambda _: time.sleep(0.2) or redirect("/slow"))
    assert failure(url, request_timeout=0.5).cause == "timeout"


def test_the_agent_is_honest_and_addresses_go_out_unchanged(site):
    site.serve("/caf%C3%A9", "accented")
    url = site.serve("/a%2Fb?sig=x%3D%7e", redirect("/caf\xc3\xa9"))
    assert fetch_page(load_settings(contact="ops@example.com"), url).body == b"accented"
    agent = site.requests[0].headers["User-Agent"]
    assert agent.startswith("Sectorwire/") and "ops@example.com" in agent and "Mozilla" not in agent


def test_a_host_is_paced_but_loopback_and_other_hosts_do_not_wait(site):
    site.serve("/", "text")

    async def work(client):
        await client.get(request(named(site, "paced")))
        waiting = [asyncio.create_task(client.get(request(named(site, "paced")))) for _ in range(5)]
        for url in (named(site, "other"), site.url(), site.url()):
            await client.get(request(url))
        assert not any(task.done() for task in waiting)

    with_client(work, host_delay="1h", poll_concurrency=1)
    assert len(site.requests) == 4


def test_hosts_that_hang_delay_no_other(site):
    release = threading.Event()
    site.serve("/hang", lambda _: release.wait(120) and "late")
    site.serve("/", "prompt")

    async def work(client):
        done = []

        async def job(url):
            done.append((await client.get(request(url))).body)
            release.set()

        async with asyncio.TaskGroup() as tasks:
            queues = HostQueues(tasks, 2, job)
            for name in ["slow"] * 30 + ["stuck"] * 30:
                queues.add(name, named(site, name, "/hang"))
            queues.add("quick", named(site, "quick"))
        return done

    assert with_client(work, poll_concurrency=2, request_timeout=120) == [b"prompt"] + [b"late"] * 60


@pytest.mark.parametrize(
    ("reply", "tries"), [(Reply(status=429, headers={"Retry-After": "600"}), 1), (Reply(status=0), 5)]
)
def test_a_host_that_asks_for_it_or_is_down_is_left_alone(site, reply, tries):
    site.serve("/", reply)

    async def work(client):
        errors = await asyncio.gather(
            *(client.get(request(named(site, "a"))) for _ in range(tries)), return_exceptions=True
        )
        assert "paused" not in {error.cause for error in errors}
        site.requests.clear()
        await client.get(request(named(site, "a")))

    with pytest.raises(FetchError, match="left alone"):
        with_client(work)
    assert site.requests == []


def test_robots_is_read_once_and_sets_the_crawl_delay(site):
    site.serve(
        "/robots.txt",
        "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: sectorwire\nCrawl-delay: 7\nDisallow: /*.pdf$",
    )

    async def work(client):
        robots, access = Robots(client), Access(named(site, "a"))
        asks = (robots.permit(named(site, "a", path), access) for path in ("/a", "/a.pdf", "/b"))
        return await asyncio.gather(*asks, return_exceptions=True), client.host(access.url).delay

    answers, delay = with_client(work)
    assert [answer and answer.cause for answer in answers] == [None, "robots", None]
    assert (delay, len(site.requests)) == (7, 1)


def test_a_rule_cut_by_the_size_limit_forbids_nothing(site):
    head, cut = "User-agent: *\nDisallow: /private\n", "\nDisallow: /"
    site.serve("/robots.txt", head + "#" * (MAX_ROBOTS_BYTES - len(head + cut)) + cut + "archive\n")
    rules = with_client(lambda client: Robots(client).rules(site.url(), Access(site.url())))
    assert [rules.allow(site.url(path)) for path in ("/news", "/private")] == [True, False]
