# Left free on a disk for the database, and for the features of what is being uploaded.
SPARE_BYTES = 200 * 10**6


def format_size(size: int) -> str:
    """Write a number of bytes in the decimal units that cameras and disks are labelled in."""
    for unit, scale in (("TB", 10**12), ("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:.1f}".removesuffix(".0") + f" {unit}"
    return f"{size} bytes"
