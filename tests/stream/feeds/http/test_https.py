"""Sites on loopback with certificates of their own. Trust is read at start-up, so the real command runs."""

import asyncio
import shutil
import ssl
import subprocess

import pytest

from stream.feeds.http.client import Client
from stream.feeds.http.failures import FetchError
from stream.feeds.http.guard import Access
from stream.feeds.http.robots import Robots
from stream.feeds.pages.download import fetch_page
from tests.support.command import json_lines
from tests.support.kafka import require
from tests.support.polling import story
from tests.support.web import Site, rss


class SecureSite(Site):
    def __init__(self, keys, name):
        super().__init__()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(keys / f"{name}.pem", keys / f"{name}.key")
        self._server.socket = context.wrap_socket(
            self._server.socket, server_side=True, do_handshake_on_connect=False
        )

    def url(self, path="/"):
        return f"https://127.0.0.1:{self.port}{path}"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    require(not shutil.which("openssl") and "openssl is not installed")
    folder = tmp_path_factory.mktemp("keys")
    server = "-addext basicConstraints=CA:FALSE -addext subjectAltName="
    for name, options in {
        "ca": "",
        "trusted": f"-CA ca.pem -CAkey ca.key {server}IP:127.0.0.1",
        "misnamed": f"-CA ca.pem -CAkey ca.key {server}DNS:elsewhere.test",
        "untrusted": f"{server}IP:127.0.0.1",
    }.items():
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        command += f" -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


def test_only_a_trusted_certificate_for_the_right_host_is_accepted(home, keys, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(keys / "ca.pem"))
    with (
        SecureSite(keys, "trusted") as trusted,
        SecureSite(keys, "untrusted") as untrusted,
        SecureSite(keys, "misnamed") as misnamed,
    ):
        for name, site in {"trusted": trusted, "untrusted": untrusted, "misnamed": misnamed}.items():
            home.add(site.serve("/feed", rss([story(site, name)])) + "?token=hunter2", name=name)
        (sweep,) = json_lines("poll", "--once", "--home", home.path)

    ((article, page),) = home.read()
    assert article.url == trusted.url("/news/trusted") and b"All about trusted" in page
    errors = {feed["name"]: feed["last_error"] for feed in sweep["failed"]}
    assert errors["untrusted"].startswith(f"the certificate of 127.0.0.1:{untrusted.port} is not valid: self")
    assert "is not valid: IP address mismatch" in errors["misnamed"]
    assert untrusted.requests == misnamed.requests == [] and "hunter2" not in str(sweep)


def test_https_to_a_plain_port_names_the_cause(home, site):
    with pytest.raises(FetchError, match="no secure connection"):
        fetch_page(home.settings, f"https://127.0.0.1:{site.port}/")


def test_a_bad_certificate_is_not_remembered_as_a_site_without_robots_txt(home, keys):
    async def permit(url):
        async with Client(home.settings) as client:
            await Robots(client).permit(url, Access(url))

    with SecureSite(keys, "untrusted") as site, pytest.raises(FetchError, match="certificate"):
        asyncio.run(permit(site.url("/news")))
