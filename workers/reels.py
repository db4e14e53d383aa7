from apps.highlights.models import Reel
from apps.highlights.services import moments_for, record_render
from apps.jobs.attempts import Attempt
from apps.matches.files import local_path, recording_of
from apps.matches.models import Part
from sadc_platform.engine.media.probe import Recording, probe
from sadc_platform.engine.media.reel import make_reel


def render_reel(attempt: Attempt) -> None:
    reel = Reel.objects.select_related("match").get(id=attempt.job.subject)
    parts = list(reel.match.parts.all())
    out = attempt.scratch / ("reel.mp4" if any(part.has_picture for part in parts) else "reel.m4a")
    clips = make_reel(
        [_source(part) for part in parts],
        reel.match.timeline(),
        moments_for(reel),
        out,
        length_seconds=reel.length_seconds,
        scratch=attempt.scratch,
        progress=attempt.stage("Cutting the clips", 0, 1),
    )
    size = out.stat().st_size
    name = attempt.store(out, reel.folder)
    with attempt.publishing():
        record_render(reel, clips, name=name, size=size)


def _source(part: Part) -> Recording:
    """Cut from the original, unless it would have to be repacked first and the playback copy already is that."""
    original = recording_of(part)
    return probe(local_path(part.playback.name)) if original.length_is_a_guess and part.playback else original
