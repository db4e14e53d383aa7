class MediaFailedError(Exception):
    """A program that reads or writes a recording failed, for a reason that the user's input does not explain."""
