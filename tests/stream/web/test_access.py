from base64 import b64encode

import pytest

from classifier.errors import InputError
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
    form = {"verdict": "none", "onward": "//other.example"}
    others = [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}]
    for headers in [*others, {"Sec_Fetch_Site": "cross-site"}, {"Sec_Fetch_Site": "same-site"}]:
        assert console.request("/articles/guarded", form=form, **headers).status == 403
    assert console.json("/api/articles/guarded")["revision"] == 0
    answer = console.request("/articles/guarded", form=form, Origin=console.url)
    assert (answer.status, answer.headers["Location"]) == (303, "/")


def test_a_token_guards_everything_but_the_styles(tmp_path):
    with serving(own_settings(tmp_path, console_token="sésame")) as console:
        for target in "/", "/api/articles", "/articles.csv", "/articles.atom", "/static/../status":
            assert console.request(target).status in (401, 403, 404)
            assert console.request(target, Authorization="Bearer wrong", Cookie="sectorwire=x").status != 200
        assert console.request("/static/base.css").status == 200
        assert "Sign in" in console.request("/status", Accept="text/html").text
        assert console.request("/sign-in", form={"token": "wrong"}).status == 401
        for kind in "application/x-www-form-urlencoded", "multipart/form-data; boundary=b":
            body = b"--b\r\n\xe9\r\n\r\nx\r\n--b--"
            assert console.request("/sign-in", "POST", body=body, Content_Type=kind).status == 400

        answer = console.request("/sign-in", form={"token": "sésame", "next": "/status"})
        cookie = answer.headers["Set-Cookie"]
        assert (answer.headers["Location"], "HttpOnly" in cookie) == ("/status", True)
        assert console.request("/status", Cookie=cookie.split(";")[0], Host="news.example").status == 200
        assert console.request("/api/articles", Authorization="Bearer sésame".encode()).status == 200
        basic = b64encode("reader:sésame".encode()).decode()
        assert console.request("/articles.atom", Authorization=f"Basic {basic}").status == 200
