"""Tables for a terminal."""

from collections.abc import Sequence

from sadc_platform.engine.metrics.confusion import Confusion


def table(rows: Sequence[Sequence[object]]) -> str:
    """Align the first column left and the others right."""
    cells = [list(map(_cell, row)) for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, others, widths)]) for name, *others in cells)


def _cell(value: object) -> str:
    text = "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    # Names come from users' files, and a terminal would obey control characters in them.
    return "".join(letter if letter.isprintable() else " " for letter in text)


def matrix_table(confusion: Confusion) -> str:
    return table(
        [
            ["", "Predicted event", "Predicted no event"],
            ["Observed event", f"TP {confusion.tp}", f"FN {confusion.fn}"],
            ["Observed no event", f"FP {confusion.fp}", f"TN {confusion.tn}"],
        ]
    )
