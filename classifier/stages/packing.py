"""Records with arrays as bytes, and back without running any code: MessagePack under Zstandard."""

import hashlib
import io
import struct
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
import numpy as np
import zstandard
from numpy.lib.format import read_array
from scipy.sparse import csr_array, csr_matrix

from classifier.errors import InputError, SectorwireError

FORMAT = 2
_MAGIC = b"sectorwire-model"
#: The magic, the format, and the SHA-256 of what follows.
_HEADER = struct.Struct("<16sI32s")
_ARRAY, _SPARSE = 1, 2
_MOST_SECTORS = 100_000
_MOST_BYTES = 4 * 2**30
T = TypeVar("T")


def pack(record: object) -> bytes:
    body = zstandard.compress(msgspec.msgpack.encode(record, enc_hook=_pack_array))
    return _HEADER.pack(_MAGIC, FORMAT, hashlib.sha256(body).digest()) + body


def unpack(content: bytes, kind: type[T], source: str = "the model", check: Callable[[T], object] = id) -> T:
    """Whatever `check` raises is reported as damage to `source`."""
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
        record = msgspec.msgpack.decode(
            zstandard.decompress(body), type=kind, ext_hook=_unpack_array, dec_hook=lambda _, value: value
        )
        check(record)
    except Exception as error:  # NumPy, SciPy and skops each have many errors for bad data.
        if isinstance(error, SectorwireError) and not isinstance(error, InputError):
            raise  # The model is whole, but its spaCy pipeline is missing.
        cause = str(error) if isinstance(error, ValueError) else repr(error)
        raise InputError(f"{source} cannot be read by this release: {cause}") from error
    return record


def version_of(content: bytes) -> str:
    digest: bytes = _HEADER.unpack_from(content)[2]
    return digest[:6].hex()


def _pack_array(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    buffer = io.BytesIO()
    if isinstance(value, csr_array | csr_matrix):
        for array in (value.data, value.indices, value.indptr, np.array(value.shape)):
            np.save(buffer, array, allow_pickle=False)
        return msgspec.msgpack.Ext(_SPARSE, buffer.getvalue())
    np.save(buffer, value, allow_pickle=False)
    return msgspec.msgpack.Ext(_ARRAY, buffer.getvalue())


def _unpack_array(code: int, content: memoryview) -> Any:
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
