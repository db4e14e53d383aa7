import csv
import io
import json
import re
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise
from urllib.parse import unquote
from xml.etree.ElementTree import fromstring

import av
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kloppy import sportscode

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.times import parse_time
from sadc_platform.engine.media.probe import probe
from sadc_platform.engine.timelines.catalogue import TIMELINE_FORMATS, write_timeline
from sadc_platform.engine.timelines.cut_list import Cut, CutList, ListedClip, Source
from sadc_platform.engine.timelines.frames import timecode
from tests.support.recordings import flash_and_beep

RATES = [Fraction(25), Fraction(30000, 1001), Fraction(50), Fraction(60000, 1001)]
# Around the minutes at which drop-frame timecode skips numbers, past the hour, and out of order.
TIMES = [(0, 12.3), (59.99, 75.01), (3599.5, 3620.02), (599.9, 612), (5390.4, 5400)]
HOSTILE = '=1+1 & <b>Zoë\'s</b> "100%" --> a\\b; c\n\n002  X V C\x00'
AS_ONE_LINE = '=1+1 & <b>Zoë\'s</b> "100%" --> a\\b; c 002 X V C'

each_rate = pytest.mark.parametrize("rate", RATES, ids=lambda rate: f"{float(rate):.2f}")


def reel(rate=RATES[0], times=TIMES, text="Goal", file_name="first half.mp4"):
    source = Source(file_name, rate, 5400, 1280, 720)
    return CutList(text, tuple(ListedClip((Cut(source, *each),), each[0] + 100, text, text) for each in times))


def written(key, cut_list):
    return write_timeline(key, cut_list).decode()


def frames(rate):
    return [(round(start * rate), round(end * rate)) for start, end in TIMES]


def editors_library():
    return pytest.importorskip("opentimelineio")


def read_back(key, cut_list, rate=25):
    options = {"edl": ("cmx_3600", {"rate": float(rate)}), "otio": ("otio_json", {}), "fcpxml": ("fcpx_xml", {})}[key]
    return editors_library().adapters.read_from_string(written(key, cut_list), options[0], **options[1])


def edges(track, unit):
    ranges = [clip.source_range for clip in track.find_clips()]
    return [(unit(each.start_time), unit(each.end_time_exclusive())) for each in ranges]


@each_rate
@pytest.mark.parametrize("key", ["edl", "otio"])
def test_picture_and_sound_read_back_on_the_same_frames(key, rate):
    timeline = read_back(key, reel(rate), rate)
    assert {track.kind for track in timeline.tracks} == {"Video", "Audio"}
    for track in timeline.tracks:
        assert edges(track, lambda time: time.value) == frames(rate)
        assert track.duration().rate == float(rate)
        assert track.duration().value == sum(end - start for start, end in frames(rate))


@pytest.mark.parametrize("rate", [*RATES, Fraction(24000, 1001)], ids=str)
def test_timecode_is_opentimelineios(rate):
    opentime = editors_library().opentime
    for frame in (round(minute * 60 * rate) + near for minute in (*range(1, 22), 359) for near in range(-5, 6)):
        assert timecode(frame, rate) == opentime.to_timecode(opentime.RationalTime(frame, float(rate)))


@each_rate
def test_an_edl_says_how_its_timecode_counts(rate):
    counting = "DROP FRAME" if rate.denominator > 1 else "NON-DROP FRAME"
    assert written("edl", reel(rate)).splitlines()[1] == f"FCM: {counting}"


@each_rate
def test_fcpxml_holds_the_exact_rate_and_frames(rate):
    root = fromstring(written("fcpxml", reel(rate)))

    def in_frames(element, name):
        return Fraction(element.get(name, "0s").removesuffix("s")) * rate

    clips = root.findall("project/sequence/spine/asset-clip")
    assert {in_frames(each, "frameDuration") for each in root.iter("format")} == {1}
    starts, lengths = ([in_frames(clip, name) for clip in clips] for name in ("start", "duration"))
    assert [(start, start + length) for start, length in zip(starts, lengths, strict=True)] == frames(rate)
    assert [in_frames(clip, "offset") for clip in clips] == [0, *accumulate(lengths[:-1])]
    assert root.find("resources/asset").get("hasAudio") == "1"


@each_rate
def test_the_fcpxml_adapter_reads_it_back_as_nearly_as_it_can(rate):
    """Its reader rounds the rate, and then each start and length, down to a whole number."""
    read = edges(read_back("fcpxml", reel(rate)).tracks[0], lambda time: time.to_seconds())
    assert read == [pytest.approx(each, abs=2.5 / rate) for each in TIMES]


@pytest.mark.parametrize("key", ["edl", "otio", "fcpxml"])
def test_sources_of_other_rates_and_of_sound_alone_keep_their_times(key):
    rates = (Fraction(50), Fraction(50), Fraction(2983, 100), None)
    cuts = tuple(Cut(Source(f"{number}.mp4", rate, 900), 600, 610) for number, rate in enumerate(rates))
    timeline = read_back(key, CutList("Season", (ListedClip(cuts, 600, "Goal"),)), 50)
    fullest = max(timeline.tracks, key=lambda track: len(track.find_clips()))
    assert edges(fullest, lambda time: time.to_seconds()) == [pytest.approx((600, 610), abs=0.04)] * 4
    assert [clip.media_reference.target_url for clip in fullest.find_clips()] == ["0.mp4", "1.mp4", "2.mp4", "3.mp4"]


def test_the_probed_rate_is_exact_and_a_cameras_timecode_shifts_nothing(tmp_path):
    recording = probe(flash_and_beep(tmp_path / "a.mov", 3, "-timecode 10:00:00;00", rate="30000/1001"))
    assert (recording.picture.frame_rate, recording.origin) == (Fraction(30000, 1001), 0)
    edl = written("edl", reel(recording.picture.frame_rate, [(1, 2)]))
    assert "00:00:01;00 00:00:02;00 00:00:00;00 00:00:01;00" in edl


@each_rate
def test_kloppy_reads_the_sportscode_file_in_match_time(rate):
    codes = sportscode.load(io.BytesIO(write_timeline("sportscode", reel(rate)))).codes
    assert [(code.timestamp.total_seconds(), code.end_timestamp.total_seconds()) for code in codes] == [
        pytest.approx((start + 100, end + 100)) for start, end in TIMES
    ]


def test_sportscode_for_several_matches_describes_the_reel():
    clip = reel(times=[(50, 60)], text="Goal & <more>").clips[0]
    season = CutList("Season", (replace(clip, match="Rovers", clock="3'"), replace(clip, match="United")), 3)
    codes = sportscode.load(io.BytesIO(write_timeline("sportscode", season))).codes
    assert [(code.code, code.timestamp.seconds, code.labels) for code in codes] == [
        ("Goal & <more>", 3, {"Match": "Rovers", "Minute": "3'"}),
        ("Goal & <more>", 13, {"Match": "United"}),
    ]


def test_hostile_text_stays_text_in_the_editors_formats():
    name = "Zoë's #1 & 100%.mp4"
    hostile = reel(text=HOSTILE, file_name=name)
    for key in ("edl", "otio", "fcpxml"):
        timeline = read_back(key, hostile)
        clips = timeline.tracks[0].find_clips()
        assert (timeline.name, len(clips)) == (AS_ONE_LINE, len(TIMES))
        assert clips[0].name == (name if key == "edl" else AS_ONE_LINE)
        assert unquote(clips[0].media_reference.target_url) == name
    assert fromstring(written("sportscode", hostile)).findtext(".//code") == HOSTILE.replace("\x00", "\ufffd")


def test_webvtt_has_one_cue_a_clip_whatever_it_says(tmp_path):
    (path := tmp_path / "a.vtt").write_bytes(
        write_timeline("webvtt", replace(reel(text=HOSTILE), title_card_seconds=3))
    )
    with av.open(str(path)) as container:
        cues = [(packet.pts, packet.duration, bytes(packet).decode()) for packet in container.demux() if packet.size]
    assert [cue[:2] for cue in cues[:2]] == [(3000, 12300), (15300, 15020)]
    assert [cue[2] for cue in cues] == ['=1+1 &amp; &lt;b&gt;Zoë\'s&lt;/b&gt; "100%" --&gt; a\\b; c\n002 X V C'] * len(
        TIMES
    )


def test_csv_has_a_row_for_each_side_of_a_join_and_no_formula():
    cuts = (Cut(Source("=a.mp4", RATES[1], 60), 55, 60), Cut(Source("b.wav", None, 60), 0, 7))
    rows = list(csv.DictReader(io.StringIO(written("csv", CutList("", (ListedClip(cuts, 55, "@x", HOSTILE),), 3)))))
    assert [list(row.values())[5:] for row in rows] == [
        ["'=a.mp4", "29.97", "55", "60", "55.0", "60.0", "3.0", "8.0"],
        ["b.wav", "", "0", "7", "60.0", "67.0", "8.0", "15.0"],
    ]
    assert (rows[0]["label"], rows[0]["caption"]) == ("'@x", f"'{HOSTILE}")


def test_youtube_chapters_merge_short_clips():
    clips = [
        reel(times=[(0, seconds)], text=text).clips[0] for text, seconds in zip("ABCDE", (4, 5, 12, 15, 6), strict=True)
    ]
    clips[2] = replace(clips[2], caption="<Lee>\nat 12:30")
    assert (
        written("youtube", CutList("", tuple(clips), 3))
        == "0:00 A / B\n0:12 \u2039Lee\u203a at 12\u223630\n0:24 D / E\n"
    )


@given(st.lists(st.floats(0.5, 25), min_size=1, max_size=12))
def test_youtube_chapters_keep_youtubes_rules_or_are_refused(lengths):
    try:
        lines = written("youtube", reel(times=[(0, length) for length in lengths])).splitlines()
    except BadInputError:
        assert sum(length >= 11 for length in lengths) < 3
    else:
        starts = [parse_time(line.split()[0]) for line in lines]
        assert (starts[0], len(starts) >= 3) == (0, True)
        assert all(end - start >= 9.999 for start, end in pairwise([*starts, sum(lengths)]))


@pytest.mark.parametrize(
    ("key", "times", "cause"),
    [
        ("youtube", [(0, 60), (70, 130)], "makes only 2"),
        ("edl", [(0, 1)] * 1000, "holds 999"),
        ("csv", [], "no clips"),
        ("csv", [(5, 5)], "Clip 1"),
        ("frames", TIMES, "No timeline format"),
    ],
)
def test_what_cannot_be_written_is_refused_with_its_cause(key, times, cause):
    with pytest.raises(BadInputError, match=cause):
        written(key, reel(times=times))


@pytest.mark.parametrize("key", TIMELINE_FORMATS)
def test_every_format_takes_sound_alone_and_no_text(key):
    assert written(key, reel(None, text=""))


def events_in(key, content):
    """Count the clips as a reader of the format would."""
    if key in ("fcpxml", "sportscode"):
        return len(fromstring(content).findall(".//asset-clip" if key == "fcpxml" else ".//instance"))
    if key == "otio":
        return len(json.loads(content)["tracks"]["children"][0]["children"])
    if key == "csv":
        header, *rows = csv.reader(io.StringIO(content, newline=""))
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)
        return sum(len(row) == len(header) for row in rows)
    event = {"edl": r"^\d", "webvtt": "-->|<", "youtube": r"\d:\d\d|<"}[key]
    return sum(len(re.findall(event, line)) for line in content.splitlines())


PIECES = [*"=@<>&\"',\r\n\0\x1b\x85\u2028\ud800\uffff%{}", "-->", "]]>", "002  X V C", " 1:23 ", "* FROM CLIP NAME: "]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_no_text_adds_or_removes_a_clip(text):
    hostile = reel(times=[(0, 20)] * 3, text=text, file_name=text)
    assert {key: events_in(key, written(key, hostile)) for key in TIMELINE_FORMATS} == dict.fromkeys(
        TIMELINE_FORMATS, 3
    )
