from stream.feeds.pages import fetch_page

__all__ = ["fetch_page"]
