"""OpenTimelineIO's own format: a picture track and a sound track, each cut at its source's own rate."""

from urllib.parse import quote

from opentimelineio.adapters import otio_json
from opentimelineio.schema import Gap, Track, TrackKind

from sadc_platform.engine.formats.text import encode, one_line
from sadc_platform.engine.timelines.cut_list import CutList
from sadc_platform.engine.timelines.frames import sequence_rate, to_clip, to_timeline


def write(cut_list: CutList) -> bytes:
    rate = sequence_rate(cut_list)
    picture, sound = Track("Picture", kind=TrackKind.Video), Track("Sound", kind=TrackKind.Audio)
    for clip, cut in cut_list.cuts:
        item = to_clip(cut, cut.source.frame_rate or rate, name=clip.name, url=quote(encode(cut.source.file_name)))
        texts = {"label": clip.label, "caption": clip.caption, "clock": clip.clock, "match": clip.match}
        item.metadata["sadc"] = {"match_time": clip.match_time} | {key: one_line(text) for key, text in texts.items()}
        sound.append(item)
        picture.append(item.clone() if cut.source.frame_rate else Gap(duration=item.duration()))
    return encode(otio_json.write_to_string(to_timeline(one_line(cut_list.title), rate, picture, sound)))
