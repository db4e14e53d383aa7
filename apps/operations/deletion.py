"""Delete things together with all that hangs on them."""

from django.db import transaction

from apps.highlights.editing import remove_match_from_reels
from apps.jobs.models import Job
from apps.jobs.spare_files import discard_folder
from apps.matches.models import Match, part_folder
from apps.training.downloads import remove_downloads_holding
from sadc_platform.locks import take_turn


@transaction.atomic
def delete_match(match: Match) -> None:
    """Delete a match, its clips and its files. Work on it stops. Models and reports keep their figures."""
    take_turn(match.team_id)
    remove_match_from_reels(match)
    remove_downloads_holding(match)
    Job.objects.filter(inference__match=match).delete()
    parts = list(match.parts.all())
    for part in parts:
        discard_folder(part_folder(part.id))
    match.delete()
    jobs = [match.job_id, match.refresh_job_id, *(part.playback_job_id for part in parts)]
    Job.objects.filter(id__in=[job for job in jobs if job]).delete()
