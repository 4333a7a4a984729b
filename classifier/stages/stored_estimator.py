"""Opening an estimator that skops stored, under this or an earlier release and any scikit-learn."""

import io
import json
import warnings
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy import sparse

_SCHEMA = "schema.json"
#: What an estimator may be made of, beside the types that skops trusts.
_TRUSTED = {
    "classifier.multilabel.": """adaboost.AdaBoostTransformation binary.BinaryRelevance blend.Blend
        combination.LabelCombination combination.PrunedSets decisions.ExpectedJaccard decisions.Thresholds
        em.CombinationEM kernel.KernelRidge loading.StoredPerLabel loading.StoredTree pca.PcaFeatures
        pca.PcaTree pca.Projection ranking.RankingThreshold stacking.Stacking top_down.TopDown""",
    "classifier.features.selection.": "bi_normal_separation information_gain",
    "classifier.stages.": "calibration.Calibration",
    "sklearn.calibration.": "_CalibratedClassifier _SigmoidCalibration",
    "scipy.sparse._csr.": "csr_matrix",
}


def load_estimator(packed: bytes) -> Any:
    import skops.io
    from sklearn.exceptions import InconsistentVersionWarning

    with ZipFile(io.BytesIO(packed)) as stored, ZipFile(migrated := io.BytesIO(), "w") as copy:
        for name in stored.namelist():
            content = stored.read(name)
            copy.writestr(name, _migrated(content) if name == _SCHEMA else content)
    trusted = [package + name for package, names in _TRUSTED.items() for name in names.split()]
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        estimator = skops.io.loads(migrated.getvalue(), trusted=trusted)
    _check_matrices(estimator)
    return estimator


def _migrated(schema: bytes) -> str:
    def stand_in(node: dict[str, Any], name: str, *kept: str) -> dict[str, Any]:
        fields = {key: node["content"]["content"][key] for key in kept}
        keys = node["content"]["key_types"] | {
            "content": node["content"]["key_types"]["content"][: len(kept)]
        }
        content = node["content"] | {"content": fields, "key_types": keys}
        return node | {"__module__": "classifier.multilabel.loading", "__class__": name, "content": content}

    def migrate(node: dict[str, Any]) -> Any:
        match node:
            case {"__loader__": "TreeNode", "content": arrays}:
                return arrays
            case {"__class__": "DecisionTreeClassifier", "content": {"content": {"tree_": _}}}:
                return stand_in(node, "StoredTree", "tree_", "classes_", "n_features_in_")
            case {"__class__": "PlattSVM", "content": {"content": {"calibrated_": calibrated}}}:
                return calibrated
            case {"__class__": "PerLabel"}:
                return stand_in(node, "StoredPerLabel", "columns_", "learners_")
        return node

    return json.dumps(json.loads(schema, object_hook=migrate))


def _check_matrices(estimator: object) -> None:
    """They are indexed with no bounds checks."""
    waiting, seen = [estimator], set()
    while waiting:
        part = waiting.pop()
        if isinstance(part, sparse.csr_matrix):
            try:
                part.check_format(full_check=True)
            except ValueError as error:
                raise ValueError(f"it holds a damaged matrix: {error}") from error
        elif id(part) not in seen:
            seen.add(id(part))
            waiting += _contents(part)


def _contents(part: object) -> list[object]:
    if isinstance(part, np.ndarray):
        return list(part.flat) if part.dtype == object else []
    if isinstance(part, list | tuple | set):
        return list(part)
    return list((part if isinstance(part, dict) else getattr(part, "__dict__", {})).values())
