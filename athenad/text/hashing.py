"""Splits and hashes all the words of many messages at once. A loop in Python would be most of a first sync.

Stored features hold these hashes, so a change here needs a new `FEATURES_VERSION`.
"""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

HASH_BITS = 30
CHUNK = 8  # bytes that are read as one number
LONGEST_WITHOUT_MIDDLE = 2 * CHUNK

_SPACE = ord(" ")
_MASK_BY_LENGTH = np.array([256**length - 1 for length in range(CHUNK + 1)], np.uint64)  # keeps that many bytes
# Odd numbers whose bits look random.
_HEAD_MIXER, _TAIL_MIXER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_MIDDLE_MIXER, _FINAL_MIXER = np.uint64(0xFF51AFD7ED558CCD), np.uint64(0xD6E8FEB86659FD93)


class Spellings(NamedTuple):
    text: bytes  # each word has a space after it
    offsets: NDArray[np.intp]  # where each begins, and then the end


class Words(NamedTuple):
    """Each array has an item for each word."""

    text: NDArray[np.uint8]  # what was split, with a space before it
    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    hashes: NDArray[np.uint64]

    def spelled(self, chosen: NDArray[np.intp]) -> Spellings:
        sizes = self.lengths[chosen] + len(b" ")
        offsets = np.append(0, np.cumsum(sizes))
        moved_by = self.starts[chosen] - offsets[:-1]
        return Spellings(self.text[np.arange(offsets[-1]) + moved_by.repeat(sizes)].tobytes(), offsets)


def split(spaced: bytes) -> Words:
    padded = b"".join((b" ", spaced, b" " * CHUNK))  # so that every word has two edges, and a whole chunk can be read
    text = np.frombuffer(padded, np.uint8)
    is_space = text == _SPACE
    edges = np.flatnonzero(is_space[1:] != is_space[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    return Words(text, starts, ends - starts, _hashes(padded, starts, ends))


def hashes(words: Sequence[bytes]) -> list[int]:
    return list(split(b" ".join(words)).hashes.tolist())


def _hashes(padded: bytes, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.uint64]:
    """Every byte counts: a word's first chunk, its last, and a checksum of whatever lies between them."""
    lengths = ends - starts
    chunk_at = np.ndarray(len(padded) - CHUNK + 1, "<u8", padded, strides=(1,))  # one starts at every byte
    heads = chunk_at[starts] & _MASK_BY_LENGTH[np.minimum(lengths, CHUNK)]
    mixed = heads * _HEAD_MIXER

    with_tail = np.flatnonzero(lengths > CHUNK)
    tails = chunk_at[ends[with_tail] - CHUNK]
    mixed[with_tail] += (tails ^ lengths[with_tail].astype(np.uint64)) * _TAIL_MIXER

    with_middle = with_tail[lengths[with_tail] > LONGEST_WITHOUT_MIDDLE]  # few enough for a loop
    spans = zip(starts[with_middle].tolist(), ends[with_middle].tolist(), strict=True)
    middles = np.array([crc32(padded[start + CHUNK : end - CHUNK]) for start, end in spans], np.uint64)
    mixed[with_middle] += middles * _MIDDLE_MIXER

    # A product's top bits depend on all of its factor's, so those are kept.
    folded = mixed ^ (mixed >> 32)
    return (folded * _FINAL_MIXER) >> (64 - HASH_BITS)
