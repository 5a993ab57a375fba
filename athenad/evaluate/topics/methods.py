"""The methods that are compared: the usual clusterings, and C-Evolve's variants. Their names are a table's rows."""

from collections.abc import Callable

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array

from athenad.evaluate.topics.mix import Mix
from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import TINY
from athenad.model.topics import evolve

K_MEANS_ROUNDS = 20

PUBLISHED = "C-Evolve as published"
OURS = "athenad"
VARIANTS = {PUBLISHED: evolve.PUBLISHED, OURS: evolve.OURS}

# Each gives every message a cluster, numbered from 0.
CLUSTERINGS: dict[str, Callable[[Mix], Array]] = {
    "agglomerative": lambda mix: _agglomerative(mix.square_roots, mix.folders),
    "k-means": lambda mix: _k_means(mix.square_roots, mix.folders, mix.rng),
    "k-means, tf-idf": lambda mix: _k_means(mix.tf_idf, mix.folders, mix.rng),
}


def _k_means(vectors: csr_array, clusters: int, rng: np.random.Generator) -> Array:
    """By cosine."""
    centres = vectors[rng.choice(vectors.shape[0], clusters, replace=False)].toarray().T
    for _ in range(K_MEANS_ROUNDS):
        cluster = (vectors @ centres).argmax(axis=1)
        membership = np.eye(clusters, dtype=np.float32)[cluster]
        centres = vectors.T @ membership
        centres /= np.linalg.norm(centres, axis=0) + TINY
    return cluster


def _agglomerative(vectors: csr_array, clusters: int) -> Array:
    each_pair_once = np.triu_indices(vectors.shape[0], k=1)
    cosines = (vectors @ vectors.T).toarray()[each_pair_once]
    distances = (1 - cosines).clip(min=0)  # rounding can take a cosine just past 1
    numbered_from_one = fcluster(linkage(distances, method="average"), clusters, criterion="maxclust")
    return numbered_from_one - 1
