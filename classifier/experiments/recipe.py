"""A recipe: the data and the methods to compare on it, in TOML. docs/training.md lists the keys."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from classifier.errors import InputError
from classifier.formats.decoding import read_text
from classifier.training.thresholds import Objective

Count = Annotated[int, Meta(ge=1)]
Natural = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(gt=0, lt=1)]


class Data(Struct, frozen=True, forbid_unknown_fields=True):
    """Paths are relative to the recipe. Without `test`, `split` cuts it from `train`."""

    train: str
    name: str = ""
    test: str | None = None
    development: str | None = None
    taxonomy: str | None = None
    split: Literal["random", "date", "modapte"] = "random"
    test_share: Share = 0.3
    development_share: Share = 0.25
    only_with_labels: bool = False
    random_sets: Natural = 0
    permuted_sets: Natural = 0
    set_size: Count | None = None
    #: Training sizes for learning curves.
    curve: tuple[Annotated[int, Meta(ge=4)], ...] = ()
    #: Also evaluate test-then-train, in so many batches.
    online_batches: Annotated[int, Meta(ge=2)] | None = None
    scatter: bool = False


class Features(Struct, frozen=True, forbid_unknown_fields=True):
    terms: Literal["stems", "lemmas"] = "stems"
    spacy: str = "en_core_web_sm"
    bigrams: bool = True
    outside_bigrams: bool = False
    weighting: Literal["tfidf", "plain-tfidf", "binary"] = "tfidf"
    min_count: Count = 3
    min_articles: Count = 2
    #: For a ready matrix: divide each row by its length, or each feature by its largest training value.
    scale: Literal["none", "unit", "max"] = "none"


class Method(Struct, frozen=True, forbid_unknown_fields=True):
    """One stage, or with `pipeline` or `union` a combination of the stages that those name."""

    name: str
    estimator: str = "default"
    options: dict[str, Any] = {}
    features: Features = Features()
    selection: Literal["ig", "bns"] | None = None
    selected: Count = 500
    #: The entropy filter's threshold in bits: one, or one for unigrams and one for bigrams.
    entropy: float | tuple[float, float] | None = None
    pool: Literal["all", "balanced", "random"] = "all"
    #: Articles a label in the balanced pool, or articles in all in a random one.
    pool_size: Count | None = None
    level: Literal[1, 2] | None = None
    threshold: Literal["own", "global", "per-label"] | Share | None = None
    objective: Objective = "macro-f1"
    #: After tuning on the development set, fit again with it included.
    refit: bool = True
    pipeline: tuple[str, ...] = ()
    union: tuple[str, ...] = ()
    #: The data sets to run on; empty for all.
    data: tuple[str, ...] = ()
    #: The title of a table of methods by data sets in which this is a row.
    table: str = ""
    #: Published values of the recipe's `measure` by data set, to show in that table.
    published: dict[str, float] = {}

    @property
    def members(self) -> tuple[str, ...]:
        return self.pipeline or self.union


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    data: Annotated[list[Data], Meta(min_length=1)]
    methods: Annotated[list[Method], Meta(min_length=1)]
    title: str = "Experiment"
    seed: Natural = 0
    notes: list[str] = []
    measure: Literal["jaccard", "micro_f1", "macro_f1"] = "jaccard"

    def method(self, name: str) -> Method:
        for method in self.methods:
            if method.name == name:
                return method
        raise InputError(
            f"the recipe has no method {name!r}; it has {', '.join(m.name for m in self.methods)}"
        )


def read_recipe(path: Path) -> Recipe:
    """The `defaults` table gives every method the keys that it does not set."""
    try:
        tables = tomllib.loads(read_text(path))
        defaults, methods = tables.pop("defaults", {}), tables.get("methods")
        if isinstance(tables.get("data"), dict):
            tables["data"] = [tables["data"]]
        if methods is not None:
            shared, listed = msgspec.convert((defaults, methods), tuple[dict[str, Any], list[dict[str, Any]]])
            tables["methods"] = [shared | method for method in listed]
        recipe = msgspec.convert(tables, Recipe, strict=False)
        _check(recipe)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error
    return recipe


def _check(recipe: Recipe) -> None:
    data_names = [data.name for data in recipe.data]
    for kind, names in (("methods", [method.name for method in recipe.methods]), ("data sets", data_names)):
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} {kind} have the name {name!r}")
    if any(data.split == "modapte" and (data.test or data.development) for data in recipe.data):
        raise ValueError("the ModApte split makes its own `test` and `development`; leave them out")
    stages = {method.name for method in recipe.methods if not method.members}
    for method in recipe.methods:
        problem = None
        if method.pipeline and method.union:
            problem = "is both a pipeline and a union"
        elif missing := [name for name in method.members if name not in stages]:
            problem = f"combines {missing[0]!r}, which is no single stage of this recipe"
        elif missing := [name for name in (*method.data, *method.published) if name not in data_names]:
            problem = f"names the data set {missing[0]!r}, which the recipe lacks"
        elif method.published and not method.table:
            problem = "needs a `table` in which to show its published figures"
        elif method.pool == "random" and not method.pool_size:
            problem = "needs a pool_size for its random pool"
        if problem:
            raise ValueError(f"the method {method.name!r} {problem}")
