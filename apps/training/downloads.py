"""A dataset as files to take away."""

from django.db import transaction

from apps.jobs.models import JobKind, Queue
from apps.jobs.services import enqueue
from apps.jobs.spare_files import discard_folder
from apps.training.models import Dataset, Download
from sadc_platform.engine.detectors.kinds import Settings
from sadc_platform.locks import take_turn

PACK = JobKind("pack-dataset", Queue.TRAINING, time_limit_seconds=48 * 3600)


@transaction.atomic
def request_download(dataset: Dataset, settings: Settings) -> Download:
    """Pack a dataset with the window and the picture recipe in `settings`, in place of any earlier packing."""
    take_turn(dataset.team_id)
    for earlier in Download.objects.filter(dataset=dataset):
        remove_download(earlier)
    job = enqueue(PACK, dataset.team, dataset.id)
    download = Download(job=job, dataset=dataset, window_seconds=settings.window_seconds, recipe=settings.recipe)
    download.save(force_insert=True)
    return download


def record_download(download: Download, name: str, size: int) -> None:
    Download.objects.filter(pk=download.pk).update(file=name, size=size)


def remove_download(download: Download) -> None:
    discard_folder(download.folder)
    download.job.delete()
