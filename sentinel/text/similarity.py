"""Near-duplicate texts, by MinHash signatures."""

import re
from hashlib import shake_128

import numpy as np

from sentinel.text.normalise import normalise

HASHES = 64
BANDS = 10
BAND_BYTES = 6
NEAR_DUPLICATE = 0.55
LONGEST_TEXT = 10_000
# In UTF-8, this is about a word in any script: 5 Latin letters, or 2 Chinese characters.
SHINGLE_BYTES = 5

NOT_LETTERS = re.compile(r"[\W_]+")
# Signatures are stored, so these must never change.
MULTIPLIERS = np.frombuffer(shake_128(b"minhash").digest(8 * HASHES), "<u8") | np.uint64(1)


def signature(text: str) -> bytes:
    """128 bytes that stand for the text, whatever its case, script, spacing and punctuation."""
    plain = normalise(text[:LONGEST_TEXT])
    data = (NOT_LETTERS.sub("", plain) or plain).encode(errors="replace")
    # Overlapping 8-byte integers, each cut down to its first bytes.
    windows = np.ndarray(max(len(data) - SHINGLE_BYTES + 1, 1), "<u8", data + bytes(8), strides=1)
    shingles = windows & np.uint64(256**SHINGLE_BYTES - 1)
    mixed = shingles ^ (shingles << np.uint64(23))
    smallest = np.multiply.outer(mixed, MULTIPLIERS).min(axis=0)
    return bytes((smallest >> np.uint64(32)).astype("<u2").tobytes())


def resemblance(first: bytes, second: bytes) -> float:
    """From two signatures, an estimate of the share of their shingles that two texts share."""
    agreeing = np.frombuffer(first, "<u2") == np.frombuffer(second, "<u2")
    return int(np.count_nonzero(agreeing)) / HASHES


def near_duplicates(first: bytes, second: bytes) -> bool:
    return resemblance(first, second) >= NEAR_DUPLICATE


def bands(signed: bytes) -> list[str]:
    """Index keys for a signature. Near-duplicates most likely share one; other texts seldom do."""
    return [f"{band}{signed[band * BAND_BYTES :][:BAND_BYTES].hex()}" for band in range(BANDS)]
