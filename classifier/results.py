"""What the classifier says about one article. These records appear unchanged in events."""

from typing import Annotated

from msgspec import Meta, Struct

Probability = Annotated[float, Meta(ge=0, le=1)]


class SectorTag(Struct, frozen=True):
    """A sector with its calibrated probability, the stages that chose it and the words behind it."""

    id: str
    level: int
    name: str
    score: Probability
    stages: tuple[str, ...]
    evidence: tuple[str, ...]


class Ticker(Struct, frozen=True):
    """A listing: the symbol, and the exchange's ISO 10383 code where known."""

    symbol: str
    mic: str | None


class CompanyTag(Struct, frozen=True):
    """A company named in the article. The id is permanent when the company is known."""

    id: str
    name: str
    known: bool
    mentions: tuple[str, ...]
    descriptors: tuple[str, ...]
    salience: Probability
    tickers: tuple[Ticker, ...]
    identifiers: dict[str, str]


class ActivityTag(Struct, frozen=True):
    """Something that companies do in the article, such as a layoff."""

    type: str
    score: Probability
    companies: tuple[str, ...]


class Tagging(Struct, frozen=True):
    """The whole verdict on an article."""

    sectors: tuple[SectorTag, ...] = ()
    companies: tuple[CompanyTag, ...] = ()
    activities: tuple[ActivityTag, ...] = ()
    countries: tuple[str, ...] = ()
    fingerprint: str = ""
    #: Descriptors that stand alone, such as "IT companies".
    descriptors: tuple[str, ...] = ()
    #: From 0 (every sector is far from its threshold) to 1 (one is right on it).
    uncertainty: Probability = 0.0
