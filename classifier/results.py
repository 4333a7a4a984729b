"""What the classifier says about one article. These records appear unchanged in events."""

from typing import Annotated

from msgspec import Meta, Struct

from classifier.activity_types import ActivityStatus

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
    #: The id of the company that owns it.
    parent: str | None = None


class Amount(Struct, frozen=True):
    """A sum of money, in whole units of an ISO 4217 currency."""

    value: int
    currency: str


class ActivityTag(Struct, frozen=True):
    """Something that companies do in the article, such as a layoff."""

    type: str
    score: Probability
    #: Its parties and nobody else: all the ids in `roles`.
    companies: tuple[str, ...]
    #: Events of release 0.1.0 have no status and no roles.
    status: ActivityStatus | None = None
    roles: dict[str, tuple[str, ...]] = {}
    amount: Amount | None = None
    jobs: int | None = None
    #: The sentence that reports it.
    evidence: str | None = None


class Tagging(Struct, frozen=True):
    """The whole verdict on an article."""

    sectors: tuple[SectorTag, ...] = ()
    companies: tuple[CompanyTag, ...] = ()
    activities: tuple[ActivityTag, ...] = ()
    countries: tuple[str, ...] = ()
    fingerprint: str = ""
    #: Descriptors that stand alone, such as "IT companies".
    descriptors: tuple[str, ...] = ()
    #: From 0 (every score is 0 or 1) to 1 (a level-I score is right on its threshold).
    uncertainty: Probability = 0.0
