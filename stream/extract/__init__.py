"""From a publisher's HTML to the article's text and what the page says about it."""

from classifier.text.language import detect_language
from stream.extract.fragments import fragment_text
from stream.extract.page import Page, extract_page

__all__ = ["Page", "detect_language", "extract_page", "fragment_text"]
