"""Web archives, written by hand so that they can be wrong."""


def warc_record(url, body, status=200, headers=("Content-Type: text/html",), kind="response"):
    body = body.encode() if isinstance(body, str) else body
    block = "\r\n".join([f"HTTP/1.1 {status} -", *headers, "", ""]).encode() + body
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2019-05-04T08:00:00Z\r\n"
        f"Content-Type: application/http; msgtype={kind}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"
