"""Delete things together with all that hangs on them."""

from functools import partial

from django.db import transaction

from apps.highlights.services import delete_reel
from apps.jobs.models import Job
from apps.matches.files import remove_folder
from apps.matches.models import Match, part_folder
from apps.training.downloads import remove_downloads_holding


@transaction.atomic
def delete_match(match: Match) -> None:
    """Delete a match, its reels and its files. Work on it stops. Models and reports keep their figures."""
    for reel in match.reels.all():
        delete_reel(reel)
    remove_downloads_holding(match)
    Job.objects.filter(inference__match=match).delete()
    parts = list(match.parts.all())
    for part in parts:
        transaction.on_commit(partial(remove_folder, part_folder(part.id)))
    match.delete()
    Job.objects.filter(
        id__in=[match.job_id, *(part.playback_job_id for part in parts if part.playback_job_id)]
    ).delete()
