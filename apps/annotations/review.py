"""Quick review: short clips, one answer each. It labels only the seconds that were shown."""

from django import forms
from django.db import transaction
from django.db.models import Count, Q

from apps.accounts.models import Role, User
from apps.annotations.coverage import add_coverage, stretch_spans, viewing_of
from apps.annotations.labelling import labelling_of, note_change
from apps.annotations.models import Assignment, Mark, ReviewAnswer, ReviewClip, Source
from apps.annotations.occurrences import checked_batch, cleaned, place
from apps.detection.services import load_detection, usual_detector
from apps.matches.models import Match
from apps.matches.periods import clock_of
from apps.matches.retiming import Retiming
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.review_clips import PickedClip, least_certain_clips, pick_review_clips
from sadc_platform.engine.spans import Span, seconds_in, within
from sadc_platform.locks import take_turn


class AnswerForm(forms.Form):
    id = forms.UUIDField()
    type = forms.UUIDField(required=False)
    version = forms.IntegerField(min_value=1, max_value=2**53)
    # How far into the clip they had got. The rest was not shown, so it is not labelled.
    seen_until = forms.FloatField()


def review_queue(match: Match, user: User) -> dict[ReviewClip, Span]:
    """Return the clips that still need this person's answer, with where each lies in the match."""
    wanted, detector = labelling_of(match).viewers_wanted, usual_detector(match)
    _pick_clips(match, detector)
    clips = ReviewClip.objects.filter(part__match=match).annotate(
        answered=Count("answers"), settled=Count("answers", filter=Q(answers__is_trusted=True) | Q(answers__user=user))
    )
    if not match.team.allows(user, Role.ANALYST):
        clips = clips.filter(answered__lt=wanted)
    starts, done = (
        match.part_starts(),
        [*viewing_of(match, user).watched, *stretch_spans(match, is_verified=True).values()],
    )
    spans = {
        clip: (starts[clip.part_id] + clip.start, starts[clip.part_id] + clip.end)
        for clip in sorted(
            clips.filter(settled=0), key=lambda clip: (clip.doubted_by != detector, clip.position, starts[clip.part_id])
        )
    }
    clock = clock_of(match)
    return {
        clip: span
        for clip, span in spans.items()
        if seconds_in(within(done, *span)) < (span[1] - span[0]) / 2
        and clock.is_in_play(starts[clip.part_id] + clip.time)
    }


def _pick_clips(match: Match, detector: str) -> None:
    """Pick each part's clips the first time, and those that a model is least sure of the first time it is active."""
    stored, starts = ReviewClip.objects.filter(part__match=match), match.part_starts()
    has_doubts = detector == excitement.NAME or stored.filter(doubted_by=detector).exists()
    if has_doubts and len(set(stored.values_list("part_id", flat=True))) == len(starts):
        return
    detection = load_detection(match, detector)
    with transaction.atomic():
        take_turn(match.team_id)
        rows = list(stored)
        picked_parts = {row.part_id for row in rows}
        for clip in pick_review_clips(detection.listed(), match.duration, seed=match.id.int):
            if (row := _row(match, clip, position=len(rows))).part_id not in picked_parts:
                rows.append(row)
        for clip in () if detector == excitement.NAME else least_certain_clips(detection.moments, match.duration):
            same = [row for row in rows if row.start <= clip.time - starts[row.part_id] <= row.end]
            if not same:
                rows.append(_row(match, clip, position=len(rows)))
            (same[0] if same else rows[-1]).doubted_by = detector
        ReviewClip.objects.bulk_create(rows, update_conflicts=True, update_fields=["doubted_by"], unique_fields=["id"])


def _row(match: Match, clip: PickedClip, *, position: int) -> ReviewClip:
    part, offset = match.locate(clip.time)
    time, start, end = (at - offset for at in (clip.time, clip.start, clip.end))
    return ReviewClip(part=part, position=position, time=time, start=start, end=end, is_sample=clip.is_sample)


def save_answers(match: Match, user: User, answers: object, *, layout: str = "") -> dict[str, str]:
    """Store answers, and return the cause for each one that was refused."""
    refused = {}
    for sent in checked_batch("answers", answers):
        try:
            _save_answer(match, user, sent, Retiming(match, layout))
        except BadInputError as error:
            refused[str(sent.get("id"))] = str(error)
    return refused


@transaction.atomic
def _save_answer(match: Match, user: User, sent: object, retiming: Retiming) -> None:
    """Label a clip with a type, or with nothing. A later answer from the same person replaces an earlier one."""
    take_turn(match.team_id)
    values, is_trusted = cleaned(AnswerForm, sent), match.team.allows(user, Role.ANALYST)
    clip = ReviewClip.objects.filter(part__match=match, id=values["id"]).first()
    event_type = match.team.event_types.filter(id=values["type"]).first()
    if clip is None or (values["type"] and event_type is None):
        raise BadInputError("This clip or event type does not exist.")
    answer, _ = ReviewAnswer.objects.get_or_create(clip=clip, user=user, defaults={"is_trusted": is_trusted})
    if answer.version >= values["version"]:
        return
    finished = Assignment.objects.filter(user=user, state=Assignment.State.FINISHED, stretch__part=clip.part_id)
    if not is_trusted and finished.filter(stretch__start__lte=clip.time, stretch__end__gt=clip.time):
        raise BadInputError("You have finished the stretch that holds this clip, and seen the others' marks.")
    answer.version = values["version"]
    answer.save()

    offset = match.part_starts()[clip.part_id]
    start = offset + clip.start
    seen_until = values["seen_until"] + retiming.shift_at(values["seen_until"] - 0.01)
    end = min(max(seen_until, start), offset + clip.end)
    Mark.objects.filter(id=answer.id).delete()
    if event_type:
        mark = Mark(id=answer.id, user=user, source=Source.REVIEW, is_trusted=is_trusted, event_type=event_type)
        mark.is_rough = True
        place(mark, match, min(offset + clip.time, end), start, offset + clip.end)
        mark.save(force_insert=True)
    add_coverage(match, user, [(start, end)], source=Source.REVIEW, is_trusted=is_trusted)
    note_change(match)
