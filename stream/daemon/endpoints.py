"""`/metrics`, `/healthz` and `/readyz`."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from socketserver import ThreadingTCPServer
from typing import TYPE_CHECKING

from prometheus_client import MetricsHandler

from classifier.errors import InputError

if TYPE_CHECKING:
    from stream.daemon.lifecycle import Daemon


@contextmanager
def serve_endpoints(daemon: "Daemon", usual_port: int) -> Iterator[int]:
    """Answer from a thread, and give the port."""
    probes = {"/healthz": daemon.why_not_live, "/readyz": daemon.why_not_ready}
    host, chosen_port = daemon.settings.metrics_host, daemon.settings.metrics_port

    class Handler(MetricsHandler):
        registry = daemon.registry
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                super().do_GET()
            elif path in probes:
                problem = probes[path]()
                self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK)
                self.send_header("Content-Type", "text/plain; charset=utf-8")
                self.end_headers()
                self.wfile.write(f"{problem or 'ok'}\n".encode())
            else:
                self.send_error(HTTPStatus.NOT_FOUND, "Try /metrics, /healthz or /readyz")

    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = True
        daemon_threads = True

    for port in [usual_port, 0] if chosen_port is None else [chosen_port]:
        try:
            server = Server((host, port), Handler)
            break
        except OSError as error:
            cause = error.strerror
    else:
        raise InputError(f"cannot serve metrics on {host}:{port} (metrics_host, metrics_port): {cause}")

    with server:
        threading.Thread(target=server.serve_forever, args=(0.2,), name="endpoints", daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
