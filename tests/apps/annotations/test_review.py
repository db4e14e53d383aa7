import pytest

from apps.annotations.coverage import known_time
from apps.annotations.labelling import open_to_fans
from apps.annotations.models import Mark, ReviewClip
from tests.support.annotating import agreed_events, do_stretch, mark, page_data, send


def queue(client, match):
    return page_data(client.get(f"{match.get_absolute_url()}review/"))["clips"]


def answer(client, match, clip, name=None, **fields):
    kind = name and mark(match, name, 0)["type"]
    sent = {"id": clip["id"], "type": kind, "version": 1, "seen_until": clip["span"][1]} | fields
    return send(client, f"{match.get_absolute_url()}review/answers", answers=[sent]).json()["refused"]


def test_the_queue_mixes_moments_with_samples_and_does_not_say_which(fans, open_match):
    clips = queue(fans[0], open_match)
    assert sorted(ReviewClip.objects.values_list("is_sample", flat=True)) == [False] * 12 + [True] * 4
    assert [set(clip) for clip in clips] == [{"id", "span"}] * 16
    assert queue(fans[1], open_match) == clips


def test_it_labels_only_the_seconds_shown_and_never_passes_for_watching(admin, open_match):
    first, second, *_ = queue(admin, open_match)
    answer(admin, open_match, first, "Goal")
    answer(admin, open_match, second, seen_until=second["span"][0] + 3)
    known = known_time(open_match)
    assert (known.watched, known.is_fully_watched, known.reviewed_seconds) == ([], False, pytest.approx(15))
    assert agreed_events(open_match) == [("Goal", round(first["span"][0] + 8))]
    rows = admin.get(f"{open_match.get_absolute_url()}labels/export?format=json").json()["events"]
    assert sum(row["end"] - row["start"] for row in rows) == pytest.approx(15, abs=0.01)


def test_an_answer_can_be_changed_and_is_never_doubled(fans, open_match):
    clip = queue(fans[0], open_match)[0]
    for name, version in (("Goal", 1), ("Corner", 2), ("Goal", 1), ("Corner", 2)):
        assert answer(fans[0], open_match, clip, name, version=version) == {}
    assert [each.event_type.name for each in Mark.objects.all()] == ["Corner"]
    answer(fans[0], open_match, clip, version=3)
    assert not Mark.objects.exists()


def test_clips_leave_the_queue_once_answered_enough_or_watched(fans, open_match):
    open_to_fans(open_match, viewers_wanted=2)
    clips = queue(fans[0], open_match)
    answer(fans[0], open_match, clips[0])
    assert (queue(fans[0], open_match), queue(fans[1], open_match)) == (clips[1:], clips)
    answer(fans[1], open_match, clips[0])
    assert queue(fans[2], open_match) == clips[1:]

    do_stretch(fans[2], open_match)
    assert min(clip["span"][1] for clip in queue(fans[2], open_match)) > 180
    seen = next(clip for clip in clips if clip["span"][1] < 180)
    assert "finished" in answer(fans[2], open_match, seen, "Goal")[seen["id"]]
