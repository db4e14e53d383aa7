class BadInputError(Exception):
    """Input that no retry can help. The message is for the user and names the cause."""


class BadFieldError(BadInputError):
    """One named value is to blame. `title` is what a page calls it."""

    def __init__(self, field: str, cause: object, title: object = None) -> None:
        super().__init__(f"{title or field}: {cause}")
        self.field, self.cause = field, str(cause)
