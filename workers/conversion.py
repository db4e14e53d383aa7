from apps.jobs.attempts import Attempt
from apps.matches.files import recording_of
from apps.matches.models import Part, part_folder
from apps.matches.services import record_playback_copy
from sadc_platform.engine.media.playback import make_playback_copy


def convert_for_browsers(attempt: Attempt) -> None:
    part = Part.objects.get(id=attempt.job.subject)
    copy = attempt.scratch / "playback.mp4"
    progress = attempt.stage("Converting it for browsers", 0, 1)
    make_playback_copy(recording_of(part), copy, seconds=part.duration, progress=progress)
    name = attempt.store(copy, part_folder(part.id))
    with attempt.publishing():
        record_playback_copy(part, name)
