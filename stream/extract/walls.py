"""Tell an article from what is served in its place: a consent form, a paywall, a stub, an error."""

from typing import Final

from classifier.english import notices

SHORT_TEXT: Final = 1200
"""With this many characters besides the notices, a page is an article whatever else it says."""
STUB_TEXT: Final = 500
LONGEST_WALL: Final = 8000
#: A page that only sends the reader on says less than this.
_WAITING_TEXT: Final = 300


def is_wall(title: str, lines: list[str]) -> bool:
    size = sum(map(len, lines))
    # Only consent forms and price lists run long.
    if size > LONGEST_WALL or (
        size > 2 * SHORT_TEXT and not any("ookie" in line or "ancel a" in line for line in lines)
    ):
        return False
    if size < SHORT_TEXT and notices.WALL_TITLE.fullmatch(title.lower()):
        return True
    barrier, consent, other = 0, 0, 0
    prices, offers = 0, 0
    text = " ".join(lines)
    has_prices = any(sign in text for sign in notices.PRICE_SIGNS) and notices.PRICE.search(text.lower())
    # With this much of other text, no notices in the remaining lines could outweigh it.
    enough = min(SHORT_TEXT, max(STUB_TEXT, size / 2))
    for line in lines:
        words = "" if notices.REPORTING.search(f" {line}") else f" {line.lower()}"
        if notices.BARRIER.search(words) or (size < _WAITING_TEXT and notices.WAITING.search(words)):
            barrier += len(line)
        elif notices.FIRST_PERSON.search(words) and notices.CONSENT.search(words):
            consent += len(line)
        elif has_prices and notices.OFFER.search(words):
            offers += len(line)
        elif has_prices and notices.PRICE.search(words):
            prices += len(line)
        elif (other := other + len(line)) >= enough:
            return False
    # News may list prices too, but does not press them on the reader.
    if offers:
        barrier += offers + prices
    else:
        other += offers + prices
    return barrier + consent > other or (barrier > 0 and other < STUB_TEXT)
