"""Labels clustered by what their articles say (thesis 5.1.2)."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.preprocessing import normalize

from classifier.multilabel.base import Matrix
from classifier.training.measures import Flags

LSA_DIMENSIONS = 100


def label_vectors(x: Matrix, y: Flags, dimensions: int = LSA_DIMENSIONS) -> NDArray[np.float64]:
    """Each label's articles as one text, in the latent space of the term-label matrix (eq. 4).

    What all labels share is taken out first, or common words would make every label look alike.
    """
    texts = normalize(sparse.csr_matrix(y.T, dtype=np.float64) @ x)
    products = (texts @ texts.T).toarray()
    if len(products) > 2:
        products -= products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
    # The eigenvectors of A'A are A's singular vectors, and there are far fewer labels than terms.
    values, vectors = np.linalg.eigh(products)
    return np.asarray(normalize(vectors[:, -dimensions:] * np.sqrt(values[-dimensions:].clip(0))))


def label_linkage(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """SciPy's linkage matrix under cosine distance, for two labels or more.

    The mean cosine between two clusters is the product of their centroids. Unlike the centroids' own
    cosine, it never puts a parent below its child, so the tree can be cut at a height.
    """
    distances = squareform((1 - vectors @ vectors.T).clip(0), checks=False)
    return np.asarray(linkage(distances, "average"), dtype=np.float64)
