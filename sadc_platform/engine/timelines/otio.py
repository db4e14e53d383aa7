"""OpenTimelineIO's own format: a picture track and a sound track, each cut at its source's own rate."""

from fractions import Fraction
from urllib.parse import quote

from sadc_platform.engine.formats.text import encode, encode_json, one_line
from sadc_platform.engine.timelines.cut_list import Cut, CutList, ListedClip
from sadc_platform.engine.timelines.frames import cut_frames, sequence_rate, source_frames

_Object = dict[str, object]
_MEDIA_KEY = "DEFAULT_MEDIA"


def write(cut_list: CutList) -> bytes:
    rate, picture, sound = sequence_rate(cut_list), [], []
    for clip, cut in cut_list.cuts:
        sound.append(item := _clip(clip, cut, cut.source.frame_rate or rate))
        gap = _item("Gap.1", "", source_range=_range(range(len(cut_frames(cut, rate))), rate))
        picture.append(item if cut.source.frame_rate else gap)
    tracks = [
        _item("Track.1", "Picture", kind="Video", children=picture),
        _item("Track.1", "Sound", kind="Audio", children=sound),
    ]
    stack = _item("Stack.1", "tracks", children=tracks)
    return encode_json(_named("Timeline.1", one_line(cut_list.title), global_start_time=_time(0, rate), tracks=stack))


def _clip(clip: ListedClip, cut: Cut, rate: Fraction) -> _Object:
    whole, address = _range(source_frames(cut, rate), rate), quote(encode(cut.source.file_name))
    texts = {"label": clip.label, "caption": clip.caption, "clock": clip.clock, "match": clip.match}
    return _item(
        "Clip.2",
        clip.name,
        metadata={"sadc": {"match_time": clip.match_time} | {key: one_line(text) for key, text in texts.items()}},
        source_range=_range(cut_frames(cut, rate), rate),
        media_references={_MEDIA_KEY: _named("ExternalReference.1", "", available_range=whole, target_url=address)},
        active_media_reference_key=_MEDIA_KEY,
    )


def _item(schema: str, name: str, **fields: object) -> _Object:
    return _named(schema, name, source_range=None, effects=[], markers=[], enabled=True) | fields


def _named(schema: str, name: str, **fields: object) -> _Object:
    return {"OTIO_SCHEMA": schema, "metadata": {}, "name": name, **fields}


def _range(frames: range, rate: Fraction) -> _Object:
    return {"OTIO_SCHEMA": "TimeRange.1", "start_time": _time(frames.start, rate), "duration": _time(len(frames), rate)}


def _time(frame: int, rate: Fraction) -> _Object:
    return {"OTIO_SCHEMA": "RationalTime.1", "rate": float(rate), "value": float(frame)}
