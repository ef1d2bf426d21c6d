"""Telling by their perceptual hashes whether two pictures are one, resized or recompressed."""

# Of a hash's 256 bits.
MOST_DIFFERING_BITS = 14
BAND_BYTES = 3


def picture_bands(picture_hash: bytes) -> list[str]:
    """Keys to look a picture up by. Two renditions of it nearly always share one."""
    starts = range(0, len(picture_hash) - BAND_BYTES + 1, BAND_BYTES)
    return [f"picture|{at}|{picture_hash[at : at + BAND_BYTES].hex()}" for at in starts]


def same_picture(first: bytes, second: bytes) -> bool:
    return (int.from_bytes(first) ^ int.from_bytes(second)).bit_count() <= MOST_DIFFERING_BITS
