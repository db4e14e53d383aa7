"""The progress box that every page uses for a job."""

from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from apps.accounts.models import Role
from apps.jobs import services
from apps.jobs.models import Job
from apps.web.access import Request


def _box(request: Request, job: Job) -> HttpResponse:
    context = {"job": job, "can_edit": job.team.allows(request.user, job.role_to_change)}
    response = render(request, "jobs/_box.html", context)
    return trigger_client_event(response, "job-done") if job.is_done else response


@require_safe
def job_box(request: Request, job_id: UUID) -> HttpResponse:
    jobs = Job.objects.for_user(request.user).select_related("team")
    if request.htmx and not jobs.filter(id=job_id).exists():
        return HttpResponseClientRefresh()
    return _box(request, get_object_or_404(jobs, id=job_id))


@require_POST
def change_job(request: Request, job_id: UUID, action: str) -> HttpResponse:
    job = get_object_or_404(Job.objects.for_user(request.user, Role.ANALYST), id=job_id)
    if not job.team.allows(request.user, job.role_to_change):
        raise Http404
    {"cancel": services.cancel, "retry": services.retry}[action](job)
    job.refresh_from_db()
    return _box(request, job)
