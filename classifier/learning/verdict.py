"""What is recorded about a candidate model: the gate's verdict, and how its knowledge changed."""

from typing import Annotated

from msgspec import Meta, Struct

#: What the store calls a model. It becomes part of a path.
ModelName = Annotated[str, Meta(pattern=r"\A(starter|[0-9a-f]{12})\Z")]


class Figures(Struct, frozen=True, kw_only=True):
    """Micro-F1 of the candidate, and the best of the models before it. None where nothing was scored."""

    anchor_articles: int = 0
    anchor_f1: float | None = None
    best_anchor_f1: float | None = None
    held_out_articles: int = 0
    held_out_f1: float | None = None
    best_held_out_f1: float | None = None
    recent_articles: int = 0
    #: The share of recent articles whose level-I sectors differ from the live model's.
    swing: float | None = None


class Verdict(Struct, frozen=True):
    passed: bool
    reason: str
    figures: Figures = Figures()
    #: The versions that are best so far on the anchors and on the held-out articles, this one included.
    champions: tuple[ModelName, ...] = ()


class CompanyChange(Struct, frozen=True):
    """A company's main sectors in the live model and in the candidate."""

    id: str
    name: str
    before: tuple[str, ...]
    after: tuple[str, ...]


class Changes(Struct, frozen=True, kw_only=True):
    new_companies: tuple[CompanyChange, ...] = ()
    moved_companies: tuple[CompanyChange, ...] = ()
    dropped_companies: tuple[CompanyChange, ...] = ()
    new_aliases: tuple[str, ...] = ()
    new_descriptors: tuple[str, ...] = ()


class SetAside(Struct, frozen=True):
    """A batch of labels that a rebuild left out."""

    batch: str
    articles: int
    reason: str
