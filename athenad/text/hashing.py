"""Splits and hashes all the words of many messages at once. A loop in Python would be most of a first sync."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

HASH_BITS = 30
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


class Words(NamedTuple):
    text: NDArray[np.uint8]
    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    hashes: NDArray[np.uint64]

    def spelled(self, chosen: NDArray[np.intp]) -> tuple[bytes, NDArray[np.intp]]:
        """The chosen words, each with a space after it, and where each begins, with the end as the last."""
        sizes = self.lengths[chosen] + 1
        offsets = np.append(0, np.cumsum(sizes))
        return self.text[np.arange(offsets[-1]) + (self.starts[chosen] - offsets[:-1]).repeat(sizes)].tobytes(), offsets


def split(spaced: bytes) -> Words:
    """A word's hash depends on its length and its first and last eight bytes. Stored features hold it."""
    padded = b"".join((b" ", spaced, b" " * 8))
    text = np.frombuffer(padded, np.uint8)
    is_space = text == 32
    edges = np.flatnonzero(is_space[1:] != is_space[:-1]) + 1
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    eight_bytes_at = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    mixed = (eight_bytes_at[starts] & _FIRST_BYTES[np.minimum(lengths, 8)]) * _MIXERS[0]
    long = np.flatnonzero(lengths > 8)
    mixed[long] += (eight_bytes_at[starts[long] + lengths[long] - 8] ^ lengths[long].astype(np.uint64)) * _MIXERS[1]
    return Words(text, starts, lengths, (mixed ^ mixed >> 32) * _MIXERS[2] >> 64 - HASH_BITS)


def hashes(words: Sequence[bytes]) -> list[int]:
    return list(split(b" ".join(words)).hashes.tolist())
