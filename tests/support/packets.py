"""Pieces of Ogg files and transport streams, for what no encoder would write."""

import zlib

# A programme with one stream, whose id is 256.
AAC_TABLE, MP2_TABLE = (b"\0\1\xc1\0\0\xe1\0\xf0\0" + kind + b"\xe1\0\xf0\0" for kind in (b"\x0f", b"\x03"))


def ogg_page(*, opens=False):
    return b"OggS\0" + bytes([2 * opens]) + bytes(20) + b"\1\3abc"


def _reversed_bits(content):
    return bytes(int(f"{byte:08b}"[::-1], 2) for byte in content)


def programme_table(body):
    """Return one packet that holds a programme map with a true checksum."""
    section = b"\x02\xb0" + bytes([len(body) + 4]) + body
    checksum = _reversed_bits((zlib.crc32(_reversed_bits(section)) ^ 0xFFFFFFFF).to_bytes(4, "little"))
    return (b"\x47\x50\x00\x10\x00" + section + checksum).ljust(188, b"\xff")
