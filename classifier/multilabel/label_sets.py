"""The distinct sets of labels in a corpus, and how much two sets overlap."""

import numpy as np
from numpy.typing import NDArray

from classifier.stages.calibration import Floats
from classifier.training.measures import Flags


def distinct_sets(y: Flags) -> tuple[Flags, NDArray[np.intp], NDArray[np.intp]]:
    """The sets, each row's set, and each set's number of rows."""
    packed = np.ascontiguousarray(np.packbits(y, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, set_of, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return y[firsts], set_of, counts


def overlaps(these: Flags, those: Flags) -> Floats:
    """The Jaccard index of each of `these` with each of `those`. Two empty sets agree."""
    shared = these.astype(np.float32) @ those.T.astype(np.float32)
    either = these.sum(axis=1, dtype=np.float32)[:, None] + those.sum(axis=1, dtype=np.float32) - shared
    return np.where(either > 0, shared / np.maximum(either, 1), np.float32(1))
