"""Sound analysis and media work: paths, arrays and frozen dataclasses in and out."""
