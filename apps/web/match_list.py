from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.accounts.models import Role
from apps.detection.services import count_moments
from apps.jobs.models import STOPPED, UNFINISHED, Status
from apps.matches.models import Match, Upload
from apps.operations.demo import pending_demo_jobs
from apps.web.access import Request, team_for
from apps.web.teams import remember_team

PAGE_SIZE = 24
_STATUSES = {"ready": [Status.DONE], "analysing": UNFINISHED, "stopped": STOPPED}


@require_safe
@never_cache
def match_list(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.FAN)
    if not team.allows(request.user, Role.VIEWER):
        return redirect("fan_home", team.slug)
    remember_team(request, team)
    search, status = request.GET.get("q", "")[:200].replace("\0", "").strip(), request.GET.get("status", "")
    matches = Match.objects.for_user(request.user).filter(team=team).search(search).select_related("job")
    if status in _STATUSES:
        matches = matches.filter(job__status__in=_STATUSES[status])
    page = Paginator(matches, PAGE_SIZE).get_page(request.GET.get("page"))
    counts = count_moments(list(page))
    demo_jobs = list(pending_demo_jobs(team))
    context = {
        "team": team,
        "page": page,
        "cards": [(match, counts[match.id]) for match in page],
        "demo_jobs": demo_jobs,
        "is_busy": any(job.is_unfinished for job in [*demo_jobs, *(match.job for match in page)]),
        "search": search,
        "status": status,
        "statuses": list(_STATUSES),
        "can_edit": team.allows(request.user, Role.ANALYST),
        "paused_uploads": Upload.objects.unfinished().filter(team=team, user=request.user),
    }
    return render(request, "matches/_cards.html" if request.htmx else "matches/list.html", context)
