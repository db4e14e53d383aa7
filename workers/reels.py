from apps.highlights.editing import choose_missing_clips
from apps.highlights.models import Render
from apps.highlights.plans import planned
from apps.highlights.rendering import record_render
from apps.jobs.attempts import Attempt
from sadc_platform.engine.media.render import render_reel


def render(attempt: Attempt) -> None:
    row, out = Render.objects.select_related("reel").get(job=attempt.job), attempt.scratch / "reel.mp4"
    with attempt.saving():
        choose_missing_clips(row)
    progress = attempt.stage("Cutting the clips", 0, 1)
    rendered = render_reel(*planned(row.plan), out, scratch=attempt.scratch, progress=progress)
    size, name = out.stat().st_size, attempt.store(out, row.reel.folder)
    with attempt.publishing():
        record_render(row, rendered, name=name, size=size)
