"""Delete things together with all that hangs on them."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max, Q, Sum

from apps.accounts.models import Team, User
from apps.accounts.standing import forget
from apps.annotations.models import Event, Mark
from apps.detection.models import TrainedModel
from apps.highlights.editing import remove_match_from_reels
from apps.highlights.models import ShareLink
from apps.jobs.models import Job, Status
from apps.jobs.services import hand_back
from apps.jobs.spare_files import discard_folder
from apps.matches import uploads
from apps.matches.models import Match, MatchQuerySet, Part, Upload, part_folder
from apps.training.downloads import remove_download
from apps.training.models import DatasetMatch, Download
from sadc_platform.engine.errors import BadFieldError
from sadc_platform.locks import take_turn


@dataclass(frozen=True)
class MatchLosses:
    matches: int
    recordings: int
    recording_bytes: int
    marks: int
    events: int
    packed_datasets: int


@dataclass(frozen=True)
class TeamLosses(MatchLosses):
    members: int
    uploads: int
    imports: int
    reels: int
    share_links: int
    models: int
    datasets: int
    webhooks: int
    jobs: int


def match_losses(matches: MatchQuerySet) -> MatchLosses:
    parts = Part.objects.filter(match__in=matches)
    return MatchLosses(
        matches=matches.count(),
        recordings=parts.count(),
        recording_bytes=parts.aggregate(bytes=Sum("size", default=0))["bytes"],
        marks=Mark.objects.filter(part__in=parts, is_deleted=False).count(),
        events=Event.objects.filter(match__in=matches).agreed().count(),
        packed_datasets=len(_downloads_holding(matches)),
    )


def team_losses(team: Team) -> TeamLosses:
    return TeamLosses(
        **vars(match_losses(team.matches.all())),
        members=team.memberships.count(),
        uploads=team.uploads.unfinished().count(),
        imports=team.label_imports.filter(is_applied=True).count(),
        reels=team.reels.count(),
        share_links=ShareLink.objects.usable().filter(reel__team=team).count(),
        models=team.models.filter(is_shared=False).count(),
        datasets=team.datasets.filter(is_shared=False).count(),
        webhooks=team.webhooks.count(),
        jobs=team.jobs.unfinished().exclude(_is_shared_work()).count(),
    )


def _downloads_holding(matches: MatchQuerySet) -> list[Download]:
    """By their parts, which may have been joined into other matches since a dataset was frozen."""
    part_ids = set(map(str, Part.objects.filter(match__in=matches).values_list("id", flat=True)))
    could_hold = Q(dataset__is_shared=True) | Q(dataset__team__in=matches.values("team"))
    members = DatasetMatch.objects.filter(could_hold, dataset__download__isnull=False).only("dataset", "layout")
    return list(Download.objects.filter(dataset__in={each.dataset_id for each in members if each.part_ids & part_ids}))


@transaction.atomic
def delete_match(match: Match) -> None:
    """Delete a match, its clips and its files. Work on it stops. Models and reports keep their figures."""
    take_turn(match.team_id)
    # Its parts may have gone to another match since it was read, and their files must stay.
    if not Match.objects.filter(id=match.id).exists():
        return
    match = Match.objects.get(id=match.id)
    remove_match_from_reels(match)
    for download in _downloads_holding(Match.objects.filter(id=match.id)):
        remove_download(download)
    Job.objects.filter(inference__match=match).delete()
    parts = list(match.parts.all())
    for part in parts:
        discard_folder(part_folder(part.id))
    match.delete()
    jobs = [match.job_id, match.refresh_job_id, *(part.playback_job_id for part in parts)]
    Job.objects.filter(id__in=[job for job in jobs if job]).delete()


@transaction.atomic
def delete_team(team: Team, *, confirmed_name: str) -> None:
    """Delete a team with its files. Its work stops, its members keep their accounts, and other teams lose nothing."""
    if confirmed_name.split() != team.name.split():
        raise BadFieldError("name", f"Type “{team.name}” to confirm.", "Name")
    # One deletion at a time, so that none hands what is shared to a team that is going too.
    take_turn(None)
    take_turn(team.id)
    for download in _downloads_holding(team.matches.all()):
        remove_download(download)
    DatasetMatch.objects.filter(match__team=team, dataset__is_shared=True).update(title="A deleted match", file_name="")
    _hand_over_shared_work(team)
    for folder in _folders_of(team):
        discard_folder(folder)
    # Django would otherwise load each of these, to see that nothing still needs its event type.
    Mark.objects.filter(part__match__team=team).delete()
    Event.objects.filter(match__team=team).delete()
    Team.objects.filter(id=team.id).delete()


def _folders_of(team: Team) -> list[str]:
    parts = Part.objects.filter(match__team=team).values_list("id", flat=True)
    arriving = team.uploads.unfinished().values_list("id", flat=True)
    downloads = Download.objects.filter(dataset__team=team)
    owners = (team.reels.all(), team.label_imports.all(), team.models.all(), downloads)
    return [*map(part_folder, [*parts, *arriving]), *(row.folder for rows in owners for row in rows)]


def _is_shared_work() -> Q:
    return Q(run__dataset__is_shared=True) | Q(report__dataset__is_shared=True) | Q(download__dataset__is_shared=True)


def _hand_over_shared_work(team: Team) -> None:
    """Shared datasets and models are the site admins', and only hang on the team from whose pages they were made."""
    heir = Team.objects.exclude(id=team.id).order_by("created_at").first()
    if heir is None or not (datasets := list(team.datasets.filter(is_shared=True).order_by("number"))):
        return
    take_turn(heir.id)
    jobs = team.jobs.filter(_is_shared_work())
    # A worker would go on to publish under the team that it read.
    for job in jobs.filter(status=Status.RUNNING):
        hand_back(job)
    Job.objects.filter(id__in=list(jobs.values_list("id", flat=True))).update(team=heir)
    TrainedModel.objects.filter(team=team, is_shared=True).update(team=heir)
    last = heir.datasets.filter(is_shared=True).aggregate(last=Max("number", default=0))["last"]
    for dataset in datasets:
        dataset.team, dataset.number = heir, last + dataset.number
        dataset.save(update_fields=["team", "number"])


@transaction.atomic
def delete_account(user: User) -> None:
    """Drop a person's name, address and access. What they marked, decided and made stays with their teams."""
    forget(user)
    for upload in Upload.objects.unfinished().filter(user=user):
        uploads.discard(upload)
