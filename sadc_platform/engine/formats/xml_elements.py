"""XML from anyone, read a piece at a time so that its size does not decide the memory."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import IO, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ExpatError, ParserCreate

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.sizes import format_size

LONGEST_ELEMENT_BYTES = 2 * 10**6

_READ_BYTES = 2**16
_DEEPEST = 64
_MOST_NAMES = 10_000


def read_elements(
    file: IO[bytes], *names: str, encoding: str | None = None, longest_bytes: int = LONGEST_ELEMENT_BYTES
) -> Iterator[Element]:
    """Yield each element that has one of `names`, whole. Tags are in lower case and have no prefix."""
    # Without namespaces, which would copy a long address into every name.
    parser, builder, plain = ParserCreate(encoding), TreeBuilder(), cache(_plain_name)
    top = builder.start("", {})
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = _refuse_declarations
    held_bytes = 0
    try:
        while piece := file.read(_READ_BYTES):
            parser.Parse(piece)
            finished = _take_finished(top, lambda element: plain(element.tag) in names)
            held_bytes = 0 if finished else held_bytes + len(piece)
            if held_bytes > longest_bytes:
                raise BadInputError(f"The XML has an element of more than {format_size(longest_bytes)}.")
            if len(parser.intern) > _MOST_NAMES:
                raise BadInputError(f"The XML has more than {_MOST_NAMES:,} different names of tags and attributes.")
            yield from _named(finished, names, plain)
        parser.Parse(b"", True)
    except ExpatError as error:
        raise BadInputError(f"The XML is damaged: {error}.") from error
    yield from _named(top, names, plain)


def _plain_name(tag: str) -> str:
    return tag.rpartition(":")[2].lower()


def _refuse_declarations(*_: object) -> NoReturn:
    raise BadInputError("The XML declares entities or attributes, which are not read. Export it again without them.")


def _take_finished(top: Element, is_wanted: Callable[[Element], bool]) -> list[Element]:
    """Cut off and return what the parser has left behind. Only an element's last child can still be open."""
    finished: list[Element] = []
    element, is_kept_whole = top, False
    for _ in range(_DEEPEST):
        if not len(element):
            return finished
        if not (is_kept_whole := is_kept_whole or is_wanted(element)):
            finished += element[:-1]
            del element[:-1]
        element = element[-1]
    raise BadInputError(f"The XML is nested more than {_DEEPEST} deep.")


def _named(trees: Iterable[Element], names: tuple[str, ...], plain: Callable[[str], str]) -> list[Element]:
    elements = [element for tree in trees for element in tree.iter()]
    for element in elements:
        element.tag = plain(element.tag)
    return [element for element in elements if element.tag in names]
