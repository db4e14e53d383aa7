"""Begin, change and delete reels."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django import forms
from django.db import transaction
from django.db.models import F

from apps.accounts.models import Team, User
from apps.annotations.occurrences import cleaned
from apps.highlights.choosing import MOMENTS, Wanted, best_clips, find_candidates
from apps.highlights.clips import SHORTEST_CLIP_SECONDS, MatchClip, laid_out, store_clips
from apps.highlights.models import Reel, ReelClip, Render
from apps.highlights.plans import plan_of
from apps.highlights.rendering import remove_renders, request_render
from apps.jobs.models import UNFINISHED, Job, Status
from apps.jobs.spare_files import discard_folder
from apps.matches.models import Match
from apps.matches.retiming import Retiming
from sadc_platform.engine.clips import LONGEST_REEL_SECONDS, SHORTEST_REEL_SECONDS
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.lettering import check_drawable
from sadc_platform.locks import take_turn

MOST_CLIPS = 300
SETTINGS = ("title", "title_card", "fades", "even_loudness", "vertical")


class ReelForm(forms.Form):
    version = forms.IntegerField(min_value=0, max_value=2**53)
    title = forms.CharField(max_length=200, required=False)
    title_card = forms.CharField(max_length=200, required=False)
    fades = forms.BooleanField(required=False)
    even_loudness = forms.BooleanField(required=False)
    vertical = forms.BooleanField(required=False)


class ClipForm(forms.Form):
    match = forms.UUIDField()
    # The match's layout as the editor knows it.
    layout = forms.CharField(required=False)
    start = forms.FloatField(min_value=0)
    end = forms.FloatField()
    time = forms.FloatField(required=False)
    label = forms.CharField(max_length=100, required=False)
    caption = forms.CharField(max_length=200, required=False)
    focus = forms.FloatField(min_value=0, max_value=1, required=False)


def begin_reel(
    team: Team, wanted: Wanted, *, length_seconds: int, by: User | None, title: str = "", **style: Any
) -> Reel:
    """Make a reel of the best clips that fit, ready to be edited or rendered."""
    if not SHORTEST_REEL_SECONDS <= length_seconds <= LONGEST_REEL_SECONDS:
        raise BadInputError(f"A reel lasts from {SHORTEST_REEL_SECONDS} to {LONGEST_REEL_SECONDS} seconds.")
    if wanted.match and not wanted.match.job.is_done:
        raise BadInputError("The match has not been analysed yet.")
    check_drawable(style.get("title_card", ""))
    if not (clips := best_clips(find_candidates(team, wanted), length_seconds)[:MOST_CLIPS]):
        remedy = "Raise the sensitivity to find more." if wanted.source == MOMENTS else "Widen the choice."
        raise BadInputError(f"No moments are listed, so there is nothing to cut. {remedy}")
    about = wanted.match.title if wanted.match else f"{team.name} {wanted.season}".strip()
    reel = Reel(team=team, match=wanted.match, title=title or f"{about[:189]} highlights", created_by=by, **style)
    reel.length_seconds, reel.min_score = length_seconds, wanted.min_score
    with transaction.atomic():
        take_turn(team.id)
        reel.save()
        store_clips(reel, clips)
    return reel


def quick_reel(match: Match, *, length_seconds: int, min_score: float, by: User, detector: str = "") -> Reel:
    """Begin and render a reel of a match's listed moments, unless the same is being rendered already."""
    same = match.reels.filter(length_seconds=min(length_seconds, 2**31), min_score=min_score, version=0)
    if under_way := same.filter(renders__job__status__in=UNFINISHED).first():
        return under_way
    wanted = Wanted(MOMENTS, match, min_score=min_score, detector=detector)
    request_render(reel := begin_reel(match.team, wanted, length_seconds=length_seconds, by=by))
    return reel


def save_reel(reel: Reel, sent: Mapping[str, Any]) -> None:
    """Replace a reel's settings and clips with those sent, unless someone else has changed it since `version`."""
    values, clips = cleaned(ReelForm, dict(sent)), read_clips(reel.team, sent.get("clips"))
    changes = {name: values[name] for name in SETTINGS} | {"title": values["title"] or reel.title}
    with transaction.atomic():
        take_turn(reel.team_id)
        if not Reel.objects.filter(id=reel.id, version=values["version"]).update(version=F("version") + 1, **changes):
            raise BadInputError("This reel has been changed somewhere else. Reload the page to see it as it is now.")
        store_clips(reel, clips)
    reel.refresh_from_db()


def read_clips(team: Team, sent: object) -> list[MatchClip]:
    if not isinstance(sent, list) or len(sent) > MOST_CLIPS:
        raise BadInputError(f"A reel holds {MOST_CLIPS} clips at most.")
    clips = [cleaned(ClipForm, each) for each in sent]
    ids = {each["match"] for each in clips}
    matches = laid_out(Match.objects.filter(team=team, id__in=ids, job__status=Status.DONE))
    return [_clip(number, values, matches) for number, values in enumerate(clips, 1)]


def _clip(number: int, values: Mapping[str, Any], matches: Mapping[UUID, Match]) -> MatchClip:
    if not (match := matches.get(values["match"])):
        raise BadInputError(f"The match of clip {number} has been deleted, or joined to another. Reload the page.")
    retiming = Retiming(match, values["layout"])
    shift = retiming.shift_at(values["start"])
    if abs(retiming.shift_at(values["end"] - 0.01) - shift) > 0.01:
        raise BadInputError(f"Clip {number} crosses a join between files that have since been moved. Reload the page.")
    start, end = values["start"] + shift, min(values["end"] + shift, match.duration)
    if end - start < min(SHORTEST_CLIP_SECONDS, match.duration) - 0.001:
        raise BadInputError(f"Clip {number} must lie in its match and last at least {SHORTEST_CLIP_SECONDS} s.")
    time = min(max((values["time"] or 0) + shift, start), end)
    focus = 0.5 if values["focus"] is None else values["focus"]
    return MatchClip(match, start, end, time, values["label"], values["caption"], focus)


@transaction.atomic
def delete_reel(reel: Reel) -> None:
    take_turn(reel.team_id)
    _delete_reels([reel])


def _delete_reels(reels: Sequence[Reel]) -> None:
    for reel in reels:
        discard_folder(reel.folder)
    Job.objects.filter(render__reel__in=reels).delete()
    Reel.objects.filter(id__in=[reel.id for reel in reels]).delete()


def reels_showing(match: Match) -> Sequence[Reel]:
    return list(Reel.objects.filter(clips__part__match=match).distinct())


def remove_match_from_reels(match: Match) -> None:
    """Take a match's clips out of every reel, with each file that shows them. A reel that is left empty goes too."""
    reels = Reel.objects.filter(id__in=list(Reel.objects.showing(match.id).values_list("id", flat=True)))
    for part in match.parts.all():
        remove_renders(Render.objects.filter(reel__team=match.team, plan__icontains=str(part.id)))
    ReelClip.objects.filter(part__match=match).delete()
    reels.update(version=F("version") + 1)
    _delete_reels(list(reels.filter(clips=None)))


def choose_missing_clips(render: Render) -> None:
    """The first release chose a reel's clips only as it rendered, so one that it left unfinished has none yet."""
    reel = render.reel
    if reel.match and not reel.version and not render.plan["clips"]:
        wanted = Wanted(MOMENTS, reel.match, min_score=reel.min_score)
        store_clips(reel, clips := best_clips(find_candidates(reel.team, wanted), reel.length_seconds))
        render.plan = plan_of(reel, clips)
