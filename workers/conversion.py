from dataclasses import replace

from apps.jobs.attempts import Attempt
from apps.matches import playback
from apps.matches.cutting import keyframes_of
from apps.matches.files import recording_of
from apps.matches.models import Part, part_folder
from sadc_platform.engine.media.playback import make_playback_copy


def convert_for_browsers(attempt: Attempt) -> None:
    """A picture that needs converting takes long, so its sound is made playable first, and then this runs again."""
    part = Part.objects.get(id=attempt.job.subject)
    recording, copy = recording_of(part), attempt.scratch / "playback.mp4"
    is_slow = recording.picture is not None and not recording.picture.suits_browsers
    is_sound_first = is_slow and attempt.job.kind == playback.REPACK.name
    progress = attempt.stage(f"Converting {'its sound' if is_sound_first else 'it'} for browsers", 0, 1)
    source = replace(recording, picture=None) if is_sound_first else recording
    make_playback_copy(source, copy, seconds=part.duration, progress=progress)
    name = attempt.store(copy, part_folder(part.id))
    with attempt.publishing():
        (playback.record_sound_copy if is_sound_first else playback.record_playback_copy)(part, name)
    keyframes_of(part)
