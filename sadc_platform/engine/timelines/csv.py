"""A row for each cut, with its place in the rendered reel, in its match and in its file. Times are seconds."""

from collections.abc import Iterator

from sadc_platform.engine.formats.sadc_csv import write_rows
from sadc_platform.engine.timelines.cut_list import CutList

_HEADER = (
    *("clip", "label", "caption", "match", "clock", "file", "frame_rate"),
    *("file_start", "file_end", "match_start", "match_end", "reel_start", "reel_end"),
)


def write(cut_list: CutList) -> bytes:
    return write_rows([_HEADER, *_rows(cut_list)])


def _rows(cut_list: CutList) -> Iterator[list[object]]:
    for number, (clip, (reel_start, _)) in enumerate(cut_list.placed, 1):
        elapsed = 0.0
        for cut in clip.cuts:
            seconds, source = cut.end - cut.start, cut.source
            starts = (cut.start, clip.match_time + elapsed, reel_start + elapsed)
            times = [round(time, 3) for start in starts for time in (start, start + seconds)]
            rate = round(float(source.frame_rate), 3) if source.frame_rate else ""
            yield [number, clip.label, clip.caption, clip.match, clip.clock, source.file_name, rate, *times]
            elapsed += seconds
