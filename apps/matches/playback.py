"""What browsers are given of each part: the original, a converted copy, or its sound while that is being made."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.jobs.models import Job, JobKind, Queue
from apps.jobs.services import enqueue
from apps.jobs.spare_files import discard_file
from apps.matches.models import Part
from sadc_platform.engine.media.playback import playable_type
from sadc_platform.engine.media.probe import Recording

# Copies the picture or leaves it out, which is quick, so it never waits for another match's picture to be converted.
REPACK = JobKind("repack", Queue.REELS, time_limit_seconds=6 * 3600)
CONVERT = JobKind("convert", Queue.CONVERSION, time_limit_seconds=24 * 3600)

# A page that was opened before the picture was ready may still be playing it.
KEEP_SOUND_COPY = timedelta(hours=12)


def play_original_if_possible(part: Part, recording: Recording) -> None:
    part.playback_type = playable_type(recording) or ""
    part.playback = part.original.name if part.playback_type else ""


def request_copy_if_needed(part: Part) -> None:
    if not part.playback and not part.playback_job_id:
        part.playback_job = enqueue(REPACK, part.match.team, part.id)


def discard_copies(part: Part) -> None:
    """Drop what was made for the part's present sound track. The caller saves the part."""
    for name in {part.playback.name, part.sound_copy.name} - {part.original.name}:
        discard_file(name)
    Job.objects.filter(playback_part=part).delete()
    part.playback, part.sound_copy, part.playback_job = "", "", None


def record_sound_copy(part: Part, name: str) -> None:
    Part.objects.filter(id=part.id).update(sound_copy=name, playback_job=enqueue(CONVERT, part.match.team, part.id))


def record_playback_copy(part: Part, name: str) -> None:
    part.playback, part.playback_type = name, "video/mp4"
    part.save(update_fields=["playback", "playback_type"])


def remove_old_sound_copies() -> None:
    spare = Part.objects.exclude(sound_copy="").exclude(playback="")
    for part in spare.filter(playback_job__finished_at__lt=timezone.now() - KEEP_SOUND_COPY):
        with transaction.atomic():
            if spare.filter(id=part.id).update(sound_copy=""):
                discard_file(part.sound_copy.name)
