"""The site admins' view of queues, machines, failed jobs and storage."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.jobs import services
from apps.jobs.models import Job, Status
from apps.operations.status import site_status
from apps.web.access import Request, require_site_admin

FAILURES_ON_A_PAGE = 10
TEAMS_SHOWN = 10


@require_safe
@never_cache
def operations_page(request: Request) -> HttpResponse:
    require_site_admin(request)
    status, failed = site_status(), Job.objects.filter(status=Status.FAILED).order_by("-finished_at", "id")
    page = Paginator(failed.prefetch_related("team", "analysed_match"), FAILURES_ON_A_PAGE)
    context = {"status": status, "fullest": status.teams[:TEAMS_SHOWN], "page": page.get_page(request.GET.get("page"))}
    return render(request, "operations/page.html", context)


@require_POST
def retry_one(request: Request, job_id: UUID) -> HttpResponse:
    require_site_admin(request)
    services.retry(get_object_or_404(Job, id=job_id))
    messages.success(request, "The job is back in its queue.")
    return redirect("operations")


@require_POST
def retry_all(request: Request) -> HttpResponse:
    require_site_admin(request)
    count = services.retry_all_failed()
    messages.success(request, f"{count:,} {pluralize(count, 'job is,jobs are')} waiting again.")
    return redirect("operations")
