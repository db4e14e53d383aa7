"""Bytes to text and back, and text as it appears in messages."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from sadc_platform.engine.errors import BadInputError

# Characters that XML 1.0 cannot hold, even as references.
NOT_IN_XML = r"\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"

_LINE_END = re.compile(r"\r\n?|\n")
_PIECE_CHARACTERS = 2**16
_LONGEST_QUOTE = 40


def decode(content: bytes) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise BadInputError(
            'The file is not UTF-8 or UTF-16 text. If it holds labels, save it as UTF-8 ("CSV UTF-8" in Excel).'
        ) from error


def encode(text: str) -> bytes:
    return text.encode(errors="replace")


def encode_json(document: object) -> bytes:
    return encode(json.dumps(document, ensure_ascii=False) + "\n")


def split_lines(text: str) -> Iterator[str]:
    """Yield lines with their endings. Unlike `str.splitlines`, break only where an editor counts a new line."""
    return lines_of(whole_line_pieces(text))


def lines_of(pieces: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(io.StringIO(piece, newline="") for piece in pieces)


def whole_line_pieces(text: str) -> Iterator[str]:
    """Cut a text between lines, because `StringIO` takes four bytes for each character."""
    start = 0
    while line_end := _LINE_END.search(text, start + _PIECE_CHARACTERS):
        yield text[start : line_end.end()]
        start = line_end.end()
    yield text[start:]


def one_line(text: str) -> str:
    """Turn line breaks, control characters and runs of white space into single spaces."""
    return " ".join(re.sub(rf"[{NOT_IN_XML}\x7f-\x9f\ud800-\udfff]", " ", text).split())


def quote(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")
