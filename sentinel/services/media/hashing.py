"""A perceptual hash, which `sentinel.analysis.pictures` compares. For the decoder's process."""

import numpy as np
from PIL import Image

# A picture is hashed by the lowest 16 by 16 frequencies of a rendition of 64 by 64 pixels.
HASH_SIDE = 16
SAMPLE_SIDE = 64
SMALLEST_HASHED = 64
LEAST_CONTRAST = 4
COSINES = np.cos(np.pi / SAMPLE_SIDE * np.outer(np.arange(HASH_SIDE), np.arange(SAMPLE_SIDE) + 0.5))


def picture_hash(picture: Image.Image) -> str | None:
    """None for a picture that is too small or too flat to be told from others."""
    sample = picture.convert("L").resize((SAMPLE_SIDE, SAMPLE_SIDE), Image.Resampling.LANCZOS)
    pixels = np.asarray(sample, dtype=float)
    if min(picture.size) < SMALLEST_HASHED or pixels.std() < LEAST_CONTRAST:
        return None
    frequencies = COSINES @ pixels @ COSINES.T
    return np.packbits(frequencies > np.median(frequencies)).tobytes().hex()
