"""A model: taxonomy, knowledge base, stages and thresholds in one immutable file that runs no code."""

import hashlib
import io
import struct
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import zstandard
from msgspec import Struct
from numpy.lib.format import read_array
from scipy.sparse import csr_array, csr_matrix

from classifier.errors import InputError, SectorwireError
from classifier.features.terms import Vocabulary
from classifier.knowledge import Knowledge
from classifier.model.checks import check_model
from classifier.reading import Reading
from classifier.stages.batch import Batch
from classifier.stages.combine import Decision
from classifier.stages.kinds import AnyStage, Combination
from classifier.taxonomy import Taxonomy

FORMAT = 1
_MAGIC = b"sectorwire-model"
#: The magic, the format, and the SHA-256 of what follows: MessagePack under Zstandard.
_HEADER = struct.Struct("<16sI32s")
_ARRAY, _SPARSE = 1, 2
_MOST_SECTORS = 100_000
_MOST_BYTES = 4 * 2**30


class Model(Struct, frozen=True, dict=True, kw_only=True):
    taxonomy: Taxonomy
    knowledge: Knowledge
    vocabulary: Vocabulary
    stages: dict[str, AnyStage]
    combination: Combination
    language: str = "en"
    #: What serving does not need, such as the anchor set and the training articles, each packed by its user.
    attachments: dict[str, bytes] = {}

    def batch(self, readings: Sequence[Reading]) -> Batch:
        return Batch(readings, self.taxonomy, self.knowledge, self.vocabulary)

    def decide(self, batch: Batch) -> Decision:
        return self.combination.decide(self.stages, batch)

    @cached_property
    def version(self) -> str:
        """Derived from the content, so the same on every machine that holds the file."""
        return _version(self.to_bytes())

    def to_bytes(self) -> bytes:
        body = zstandard.compress(msgspec.msgpack.encode(self, enc_hook=_pack))
        content = _HEADER.pack(_MAGIC, FORMAT, hashlib.sha256(body).digest()) + body
        vars(self).setdefault("version", _version(content))
        return content

    @classmethod
    def from_bytes(cls, content: bytes, source: str = "the model") -> "Model":
        if not content.startswith(_MAGIC) or len(content) < _HEADER.size:
            raise InputError(f"{source} is not a Sectorwire model")
        _, format, digest = _HEADER.unpack_from(content)
        if format > FORMAT:
            raise InputError(f"{source} has format {format}, and this release reads up to {FORMAT}: upgrade")
        body = memoryview(content)[_HEADER.size :]
        if hashlib.sha256(body).digest() != digest:
            raise InputError(f"{source} is corrupt: its checksum does not match")
        try:
            if zstandard.frame_content_size(body) > _MOST_BYTES:
                raise ValueError(f"it unpacks to more than {_MOST_BYTES >> 30} GiB")
            model = msgspec.msgpack.decode(
                zstandard.decompress(body), type=cls, ext_hook=_unpack, dec_hook=lambda _, value: value
            )
            check_model(model)
        except Exception as error:  # NumPy, SciPy and skops each have many errors for bad data.
            if type(error) is SectorwireError:  # The model is sound, but its spaCy pipeline is missing.
                raise
            cause = str(error) if isinstance(error, ValueError) else repr(error)
            raise InputError(f"{source} cannot be read by this release: {cause}") from error
        vars(model)["version"] = _version(content)
        return model


def _version(content: bytes) -> str:
    digest: bytes = _HEADER.unpack_from(content)[2]
    return digest[:6].hex()


def _pack(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    buffer = io.BytesIO()
    if isinstance(value, csr_array | csr_matrix):
        for array in (value.data, value.indices, value.indptr, np.array(value.shape)):
            np.save(buffer, array, allow_pickle=False)
        return msgspec.msgpack.Ext(_SPARSE, buffer.getvalue())
    np.save(buffer, value, allow_pickle=False)
    return msgspec.msgpack.Ext(_ARRAY, buffer.getvalue())


def _unpack(code: int, content: memoryview) -> Any:
    buffer = io.BytesIO(content)
    if code == _ARRAY:
        return read_array(buffer, allow_pickle=False)
    data, indices, offsets, shape = (read_array(buffer, allow_pickle=False) for _ in range(4))
    matrix = csr_array((data, indices, offsets), shape=tuple(shape))
    matrix.check_format()
    # That check passes any offsets if the last is 0, and SciPy then crashes on them.
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
        raise ValueError("a matrix's rows are out of order")
    if matrix.shape[1] > _MOST_SECTORS:
        raise ValueError(f"a matrix has more than {_MOST_SECTORS:,} sectors")
    return matrix
