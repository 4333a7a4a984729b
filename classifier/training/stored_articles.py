"""The articles in a trained model: anchors to judge its successors on, and its corpus to refit on."""

from collections.abc import Sequence

import msgspec
import zstandard

from classifier.corpus.document import Document
from classifier.errors import InputError
from classifier.model.file import Model
from classifier.taxonomy import Taxonomy
from classifier.training.sampling import balanced_pool

MOST_STORED_CHARACTERS = 100_000_000
_ANCHORS = 500


def attachments(
    documents: Sequence[Document], taxonomy: Taxonomy, with_corpus: bool = True
) -> dict[str, bytes]:
    y = taxonomy.indicators([document.labels or () for document in documents])
    rows = balanced_pool(y, max(1, _ANCHORS // len(taxonomy)))
    stored = {"anchors": [documents[row] for row in rows]}
    if with_corpus and sum(len(document.text) for document in documents) <= MOST_STORED_CHARACTERS:
        stored["corpus"] = list(documents)
    return {name: zstandard.compress(msgspec.msgpack.encode(part)) for name, part in stored.items()}


def anchors(model: Model) -> list[Document]:
    """A few of the training articles for each label; none for a model that holds no text."""
    return _unpack(model, "anchors")


def stored_corpus(model: Model) -> list[Document]:
    """All the training articles; none if they were too many, or left out on request."""
    return _unpack(model, "corpus")


def _unpack(model: Model, name: str) -> list[Document]:
    if name not in model.attachments:
        return []
    try:
        return msgspec.msgpack.decode(zstandard.decompress(model.attachments[name]), type=list[Document])
    except (msgspec.DecodeError, zstandard.ZstdError) as error:
        raise InputError(f"the {name} in the model {model.version} cannot be read: {error}") from error
