"""The TLS context of every client: Kafka, feeds and webhooks."""

import ssl
from pathlib import Path


def client_context(ca_file: Path | None = None) -> ssl.SSLContext:
    """Verifies against this authority, or else the system's, which `SSL_CERT_FILE` or `_DIR` can replace."""
    context = ssl.create_default_context(cafile=ca_file)
    # From 3.13 Python asks for extensions that an authority made by `openssl req -x509` lacks.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
