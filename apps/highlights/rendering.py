"""Ask for a reel or a single clip as a file, and keep only the files that are still wanted."""

from collections.abc import Iterable

from django.db import transaction

from apps.highlights.clips import clips_of
from apps.highlights.models import Reel, Render
from apps.highlights.plans import Plan, plan_of
from apps.jobs.models import STOPPED, Job, JobKind, Queue, WebhookEvent
from apps.jobs.services import enqueue
from apps.jobs.spare_files import discard_file
from apps.jobs.webhooks import announce
from sadc_platform.engine.clips import LONGEST_REEL_SECONDS
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.lettering import check_drawable
from sadc_platform.engine.media.plan import Rendered
from sadc_platform.engine.timeline import format_time
from sadc_platform.locks import take_turn

RENDER = JobKind("render", Queue.REELS, time_limit_seconds=6 * 3600)
SINGLE_CLIPS_KEPT = 10


def check_plan(plan: Plan) -> None:
    if not plan["clips"]:
        raise BadInputError("The reel has no clips. Add one first.")
    seconds = sum(end - start for clip in plan["clips"] for *_, start, end in clip["pieces"])
    if seconds > LONGEST_REEL_SECONDS + 0.01:
        limit = format_time(LONGEST_REEL_SECONDS)
        raise BadInputError(
            f"The reel lasts {format_time(seconds)}, and the limit is {limit}. Remove or trim some clips."
        )
    for text in (plan["style"]["title_card"], *(clip["caption"] for clip in plan["clips"])):
        check_drawable(text)


def request_render(reel: Reel, *, only_clip: int | None = None) -> Render:
    """Return the render of the reel as it is now, or of the clip at one place in it, starting it if there is none."""
    plan, is_single_clip = plan_of(reel, clips_of(reel)), only_clip is not None
    if only_clip is not None:
        if not 0 <= only_clip < len(plan["clips"]):
            raise BadInputError("The reel has no such clip.")
        plan = {"style": plan["style"] | {"title_card": ""}, "clips": [plan["clips"][only_clip]]}
    check_plan(plan)
    with transaction.atomic():
        take_turn(reel.team_id)
        reel.refresh_from_db(fields=["version"])
        earlier = list(Render.objects.filter(reel=reel, is_single_clip=is_single_clip).select_related("job"))
        render = next((each for each in earlier if each.plan == plan and each.job.status not in STOPPED), None)
        others = [each for each in earlier if each != render]
        remove_renders(
            others[SINGLE_CLIPS_KEPT - 1 :] if is_single_clip else [each for each in others if not each.file]
        )
        if render is None:
            job = enqueue(RENDER, reel.team, reel.id)
            render = Render.objects.create(job=job, reel=reel, plan=plan, is_single_clip=is_single_clip)
    return render


def record_render(render: Render, rendered: Rendered, *, name: str, size: int) -> None:
    render.file, render.size, render.duration, render.has_picture = name, size, rendered.duration, rendered.has_picture
    render.why_reencoded, render.starts = rendered.why_reencoded or "", [clip.start for clip in rendered.clips]
    render.save()
    if not render.is_single_clip:
        remove_renders(Render.objects.filter(reel=render.reel, is_single_clip=False).exclude(pk=render.pk))
        announce(render.reel.team, WebhookEvent.REEL_READY, reel=render.reel_id)


def remove_renders(renders: Iterable[Render]) -> None:
    renders = list(renders)
    for render in renders:
        discard_file(render.file.name)
    Job.objects.filter(id__in=[render.job_id for render in renders]).delete()
