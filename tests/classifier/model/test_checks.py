"""A model file whose checksum is right and whose content is not."""

import numpy as np
import pytest
import zstandard
from msgspec.structs import asdict, replace
from scipy.sparse import csr_array

from classifier.errors import InputError
from classifier.model.file import Model
from classifier.stages.combine import Pipeline
from tests.fuzz.targets.learning import sealed, tiny_models

MODEL, _ = tiny_models()


def with_stage(name, **changes):
    return {"stages": MODEL.stages | {name: replace(MODEL.stages[name], **changes)}}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"combination": Pipeline(("absent",))}, "absent"),
        ({"knowledge": replace(MODEL.knowledge, companies=[])}, "a name points to no company"),
        ({"knowledge": replace(MODEL.knowledge, descriptors={"bank": {"banks": 1.0}})}, "sector 'banks'"),
        ({"vocabulary": asdict(MODEL.vocabulary) | {"weights": np.ones(1)}}, "terms do not fit"),
        (with_stage("subject", companies={"other": {"banks": 1.0}}), "sector 'banks'"),
        (with_stage("svm", intercepts=np.zeros(7)), "shapes"),
        (with_stage("lexicon", weights=csr_array((len(MODEL.vocabulary.keys), 10**8))), "100,000 sectors"),
    ],
)
def test_parts_that_do_not_fit_are_refused(changes, cause):
    with pytest.raises(InputError, match=f"m.model cannot be read .*{cause}"):
        Model.from_bytes(replace(MODEL, **changes).to_bytes(), "m.model")


def test_a_matrix_whose_offsets_fall_back_to_zero_is_refused():
    weights = MODEL.stages["lexicon"].weights.copy()
    weights.indptr[1], weights.indptr[-1] = 10**9, 0
    with pytest.raises(InputError, match="out of order"):
        Model.from_bytes(replace(MODEL, **with_stage("lexicon", weights=weights)).to_bytes())


def test_a_damaged_array_is_refused():
    body = zstandard.decompress(MODEL.to_bytes()[len(sealed(b"")) :])
    with pytest.raises(InputError, match="cannot be read"):
        Model.from_bytes(sealed(zstandard.compress(body.replace(b"), }", b"), {", 1))))


def test_a_body_that_claims_a_terabyte_is_not_unpacked():
    frame = zstandard.FRAME_HEADER + b"\xe0" + (2**40).to_bytes(8, "little")
    with pytest.raises(InputError, match="more than 4 GiB"):
        Model.from_bytes(sealed(frame))
