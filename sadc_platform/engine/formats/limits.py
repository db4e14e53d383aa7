"""What keeps the time and the memory for one label file in bounds. No real file of the largest size comes near."""

from sadc_platform.engine.errors import BadInputError

MOST_ROWS = 2_000_000
MOST_BAD_ROWS = 100_000
MOST_JSON_VALUES = 8_000_000
LONGEST_ROW = 2_000_000
# As much as a cell of a workbook holds.
LONGEST_TEXT = 32_767
# In a format where many rows can share one text, a small file could otherwise stand for any amount.
MOST_CHARACTERS = 100_000_000


class TooMuchError(BadInputError):
    def __init__(self, limit: int, what: str) -> None:
        super().__init__(f"A label file may hold at most {limit:,} {what}. Split it into smaller ones.")


def check_line_count(text: str) -> None:
    if max(text.count("\n"), text.count("\r")) > MOST_ROWS:
        raise TooMuchError(MOST_ROWS, "lines")


def check_value_count(json_text: str) -> None:
    """Count from above, without parsing: an empty list takes 3 bytes in the file and 64 in memory."""
    if sum(map(json_text.count, ",[{")) > MOST_JSON_VALUES:
        raise TooMuchError(MOST_JSON_VALUES, "JSON values")


def check_characters(count: int) -> None:
    if count > MOST_CHARACTERS:
        raise TooMuchError(MOST_CHARACTERS, "characters, counting a shared text each time that it is used")
