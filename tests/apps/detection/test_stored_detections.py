import pytest

from apps.detection.services import load_detection
from apps.matches.models import Match, Part
from apps.matches.uploads import add_file
from tests.support.recordings import detect_in, listed_times
from workers.runner import run_in_foreground


def test_the_platform_stores_what_the_command_finds(match, short_clip):
    stored, direct = load_detection(match), detect_in(short_clip)
    assert (stored.moments, stored.whistles, stored.duration) == (direct.moments, direct.whistles, direct.duration)
    assert stored.scores == pytest.approx(direct.scores)
    assert list(match.periods.values_list("number", "start_seconds", "end_seconds")) == [(1, 0, direct.duration)]


def test_reordering_parts_moves_their_moments_with_them(team, short_clip, match_video):
    match, other = (add_file(team, path)[0] for path in (short_clip, match_video))
    other.parts.update(match=match, position=1)
    run_in_foreground(match.job)
    in_clip, *in_video = listed_times(load_detection(match))
    clip, video = match.parts.all()

    Part.objects.filter(id=clip.id).update(position=2)
    reordered = listed_times(load_detection(Match.objects.get(id=match.id)))
    assert len(in_video) == 4
    assert reordered == pytest.approx([*(time - clip.duration for time in in_video), in_clip + video.duration])
