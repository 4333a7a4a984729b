"""The methods by the names that recipes use."""

from collections.abc import Mapping, Sequence
from typing import Any

from classifier import multilabel
from classifier.errors import InputError
from classifier.multilabel.base import MultiLabelClassifier
from classifier.multilabel.hierarchy import Paths, label_paths
from classifier.multilabel.learners import LEARNERS, Learner

METHODS: dict[str, type[MultiLabelClassifier]] = {
    "binary": multilabel.BinaryRelevance,
    "label-combination": multilabel.LabelCombination,
    "ranking": multilabel.RankingThreshold,
    "pruned-sets": multilabel.PrunedSets,
    "top-down": multilabel.TopDown,
    "stacking": multilabel.Stacking,
    "em": multilabel.CombinationEM,
    "adaboost": multilabel.AdaBoostTransformation,
    "pca": multilabel.PcaFeatures,
    "pca-tree": multilabel.PcaTree,
    "kernel-ridge": multilabel.KernelRidge,
    "blend": multilabel.Blend,
}

#: Parameters that a recipe sets in other ways.
_NO_OPTIONS = ("paths", "selector", "platt", "n_jobs")


def build(
    spec: Mapping[str, Any], labels: Sequence[str], parents: Sequence[str | None] | None = None
) -> MultiLabelClassifier:
    """`spec` has `method` and its options. `base`, `first` and each of `members` are specs themselves."""
    return _method(spec, label_paths(labels, parents))


def _method(spec: object, paths: Paths) -> MultiLabelClassifier:
    name, options = _split(spec, "method", METHODS)
    method = METHODS[name]()
    defaults = method.get_params(deep=False)
    _check(name, options, {key: value for key, value in defaults.items() if key not in _NO_OPTIONS})
    for key, value in options.items():
        if key == "learner":
            options[key] = build_learner(value)
        elif key in ("base", "first"):
            options[key] = _method(value, paths)
        elif key == "members":
            options[key] = [_method(one, paths) for one in (value if isinstance(value, list) else [value])]
    return method.set_params(**options, **({"paths": paths} if "paths" in defaults else {}))  # type: ignore[no-any-return]


def build_learner(spec: object) -> Learner:
    name, options = _split(spec, "name", LEARNERS)
    learner = LEARNERS[name]()
    _check(name, options, dict.fromkeys(learner.get_params()))
    return learner.set_params(**options)


def _split(spec: object, key: str, known: Mapping[str, object]) -> tuple[str, dict[str, Any]]:
    """A name alone stands for a table with only that name."""
    options = dict(spec) if isinstance(spec, Mapping) else {key: spec}
    name = str(options.pop(key, "")).lower().replace("_", "-").replace(" ", "-")
    if name not in known:
        kind = "method" if key == "method" else "learner"
        raise InputError(f"there is no {kind} {name!r}; `{key}` must be one of {', '.join(known)}")
    return name, options


def _check(name: str, options: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    for key, value in options.items():
        if key not in defaults:
            raise InputError(f"{name} has no option {key!r}; it has {', '.join(defaults)}")
        default = defaults[key]
        if isinstance(default, int) and not (type(value) is int and value > 0):
            raise InputError(f"{name}'s {key} must be a whole number above 0, and is {value!r}")
        if (isinstance(default, float) or key == "threshold") and type(value) not in (int, float):
            raise InputError(f"{name}'s {key} must be a number, and is {value!r}")
        if key == "threshold" and not 0 < value <= 1:
            raise InputError(f"{name}'s threshold must be above 0 and at most 1, and is {value!r}")
