"""One page that the operator asked for."""

import asyncio

from stream.feeds.addresses import feed_address, public_link
from stream.feeds.client import Client, Request, Response
from stream.feeds.guard import Access
from stream.feeds.options import login_in
from stream.feeds.pages import ACCEPT_PAGES, MAX_PAGE_BYTES
from stream.settings import Settings


def fetch_page(settings: Settings, url: str) -> Response:
    """The address may be private, but not a redirect to another host. Raises `InputError`."""
    address = feed_address(url)
    access = Access(public_link(address), login_in(address))

    async def fetch() -> Response:
        async with Client(settings) as client:
            return await client.get(Request(address, access, MAX_PAGE_BYTES, ACCEPT_PAGES))

    return asyncio.run(fetch())
