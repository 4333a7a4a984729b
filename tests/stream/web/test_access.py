import select
import socket
import ssl
from base64 import b64encode
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest
import trustme
from playwright.sync_api import expect

from classifier.errors import InputError
from stream.background import in_background
from stream.web.access import token_of
from tests.support.command import sectorwire
from tests.support.console import serving
from tests.support.events import event
from tests.support.kafka import environment, own_settings


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "news.example"])
def test_any_address_but_loopback_needs_a_token(tmp_path, host):
    for token in None, " ":
        with pytest.raises(InputError, match="access token"):
            token_of(own_settings(tmp_path, console_host=host, console_token=token))
    assert token_of(own_settings(tmp_path, console_host=host, console_token="t")) == "t"


def test_a_taken_port_is_named(console, tmp_path):
    port = console.url.rpartition(":")[2]
    done = sectorwire("serve", "--port", port, check=False, env=environment(own_settings(tmp_path)))
    assert done.returncode == 1 and f"cannot serve the console on 127.0.0.1:{port}" in done.stderr


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:1", 200),
        ("news.example", 403),
        ("127.0.0.1.news.example", 403),
        ("a:b", 400),
        ("", 400),
    ],
)
def test_the_host_header_is_checked(console, host, status):
    answer = console.request("/", Host=host)
    assert answer.status == status
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]


def test_only_its_own_pages_may_write(console):
    console.publish(event("guarded", sectors=["retail"]))
    form = {"revision": 0, "verdict": "none", "stay": "//other.example"}
    others = [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}]
    for headers in [*others, {"Sec_Fetch_Site": "cross-site"}, {"Sec_Fetch_Site": "same-site"}]:
        assert console.request("/articles/guarded", form=form, **headers).status == 403
    assert console.json("/api/articles/guarded")["revision"] == 0
    answer = console.request("/articles/guarded", form=form, Origin=console.url)
    assert (answer.status, answer.headers["Location"]) == (303, "/")


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with serving(own_settings(tmp_path_factory.mktemp("guarded"), console_token="sésame")) as console:
        yield console


@contextmanager
def tls_proxy(console):
    """The address of a proxy that speaks TLS to the browser, and plain HTTP to the console."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("localhost").configure_cert(context)

    class Relay(BaseRequestHandler):
        def handle(self):
            behind = socket.create_connection(("127.0.0.1", int(console.url.rpartition(":")[2])))
            with suppress(OSError), behind, context.wrap_socket(self.request, server_side=True) as front:
                while True:
                    source = select.select([front, behind], [], [])[0][0]
                    if not (data := source.recv(2**16)):
                        return
                    (behind if source is front else front).sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        in_background(lambda: proxy.serve_forever(0.05))
        yield f"https://localhost:{proxy.server_address[1]}"
        proxy.shutdown()


def test_signing_in_again_and_out_behind_a_tls_proxy(guarded, page):
    def sign_in(token="sésame"):
        page.get_by_label("Access token").fill(token)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    with tls_proxy(guarded) as url:
        page.goto(f"{url}/status")
        sign_in("wrong")
        sign_in()
        expect(page.locator("h1")).to_have_text("Status")
        assert [cookie["secure"] for cookie in page.context.cookies()] == [True]

        page.context.clear_cookies()
        page.get_by_label("Address").fill("http://127.0.0.1:1/never-fetched")
        page.get_by_role("button", name="Add feed").click()
        expect(page.get_by_role("alert")).to_contain_text("that change was not saved")
        sign_in()
        expect(page.locator("#feeds")).to_contain_text("You follow no feeds yet")

        page.goto(f"{url}/sign-in")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Access token")).to_be_visible()
        assert not page.context.cookies()


def test_back_after_signing_out_asks_for_the_token(guarded, page):
    page.goto(f"{guarded.url}/status")
    page.get_by_label("Access token").fill("sésame")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url(f"{guarded.url}/")
    page.go_back()
    assert page.url.endswith("/status")
    expect(page.get_by_label("Access token")).to_be_visible()


def test_atom_links_keep_the_proxys_scheme(console):
    feed = console.request("/articles.atom?q=volvo", X_Forwarded_Proto="https").text
    assert console.url.replace("http:", "https:") in feed and console.url not in feed


def test_a_token_guards_everything_but_the_styles(guarded):
    for target in "/", "/api/articles", "/articles.csv", "/articles.atom", "/static/../status":
        assert guarded.request(target).status in (401, 403, 404)
        assert guarded.request(target, Authorization="Bearer wrong", Cookie="sectorwire=x").status != 200
    assert guarded.request("/static/base.css").status == 200
    assert "Sign in" in guarded.request("/status", Accept="text/html").text
    assert guarded.request("/sign-in", form={"token": "wrong"}).status == 401
    for kind in "application/x-www-form-urlencoded", "multipart/form-data; boundary=b":
        body = b"--b\r\n\xe9\r\n\r\nx\r\n--b--"
        assert guarded.request("/sign-in", "POST", body=body, Content_Type=kind).status == 400

    answer = guarded.request("/sign-in", form={"token": "sésame", "next": "/status"})
    cookie = answer.headers["Set-Cookie"]
    assert (answer.headers["Location"], "HttpOnly" in cookie) == ("/status", True)
    assert guarded.request("/status", Cookie=cookie.split(";")[0], Host="news.example").status == 200
    assert guarded.request("/api/articles", Authorization="Bearer sésame".encode()).status == 200
    basic = b64encode("reader:sésame".encode()).decode()
    assert guarded.request("/articles.atom", Authorization=f"Basic {basic}").status == 200
