class BadInputError(Exception):
    """Input that no retry can help. The message is for the user and names the cause."""
