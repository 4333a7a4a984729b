"""What a page states about itself."""

from typing import Final

from turbohtml import Document, Element, Namespace

_LINKED_DATA: Final = "application/ld+json"


class Metadata:
    """The elements that speak about the page."""

    def __init__(self, document: Document) -> None:
        self._meta: dict[str, Element] = {}
        for element in document.select("meta[content]:not([content=''])"):
            if name := element.attr("property"):
                self._meta.setdefault(name.lower(), element)
            if name := element.attr("name"):
                self._meta.setdefault(name.lower(), element)
        self.title = ""
        for element in document.find_all("title"):
            if not self.title and element.namespace is Namespace.HTML:  # Drawings have titles too.
                self.title = element.text.strip()
        link = document.select_one("link[rel=canonical i][href]")
        self.canonical: str | None = link.attr("href") if link else None
        self.language: str = (document.root and document.root.attr("lang")) or ""
        self.linked_data: list[str] = [
            script.text for script in document.find_all("script") if script.attr("type") == _LINKED_DATA
        ]
        self.headings: list[Element] = document.find_all("h1")
        self.noscript: list[Element] = document.find_all("noscript")

    def meta(self, name: str) -> str:
        element = self._meta.get(name)
        return "" if element is None else element.attr("content") or ""
