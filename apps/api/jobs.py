import time
from typing import Any

from django.db.models import Q
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_serializer
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.api.base import Resource, filter_set, one_of
from apps.api.fields import Number, team_slug
from apps.jobs import services
from apps.jobs.models import Job, Status
from sadc_platform.connections import release_while_waiting

LONGEST_WAIT_SECONDS = 30
_LOOK_EVERY_SECONDS = 0.05


@extend_schema_serializer(
    examples=[
        OpenApiExample(
            "Under way",
            {
                "id": "3f0c1a52-7b1e-4c7d-9d53-0c6f4e2b8a11",
                "team": "first-team",
                "kind": "analyse",
                "subject": "8d9b6c1e-52f4-4f0b-a3a7-6e1d2c9f7b40",
                "status": "running",
                "stage": "Listening to the match",
                "progress": 0.42,
                "seconds_left": 1.5,
                "error": "",
                "created_at": "2027-01-02T15:04:05Z",
                "finished_at": None,
            },
            response_only=True,
        )
    ]
)
class JobSerializer(serializers.ModelSerializer[Job]):
    team = team_slug()

    class Meta:
        model = Job
        fields = read_only_fields = (
            *("id", "team", "kind", "subject", "status", "stage", "progress", "seconds_left", "error"),
            *("created_at", "finished_at"),
        )


class WaitSerializer(serializers.Serializer[Any]):
    wait = Number(min_value=0, max_value=LONGEST_WAIT_SECONDS, default=0, help_text="Seconds to wait for it to end.")


class Jobs(Resource):
    model, serializer_class = Job, JobSerializer
    filterset_class = filter_set("Job", status=one_of("status", Status.choices), kind=filters.CharFilter(label="Kind"))

    def rows(self, role: Role) -> Any:
        shared = Q(run__dataset__is_shared=True) | Q(download__dataset__is_shared=True)
        return super().rows(role) if self.user.is_superuser else super().rows(role).exclude(shared)

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team")

    @extend_schema(parameters=[WaitSerializer])
    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Read a job, or wait for it to end."""
        job, deadline = self.get_object(), time.monotonic() + self.sent(WaitSerializer, in_query=True)["wait"]
        while time.monotonic() < deadline and Job.objects.filter(id=job.id).unfinished().exists():
            release_while_waiting()
            time.sleep(_LOOK_EVERY_SECONDS)
        return self.shown(job)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, **_: Any) -> Response:
        """Stop a job that has not ended."""
        services.cancel(job := self._changeable())
        return self.shown(job)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, **_: Any) -> Response:
        """Start a failed or cancelled job again."""
        services.retry(job := self._changeable())
        return self.shown(job, job=job)

    def _changeable(self) -> Job:
        job: Job = self.get_object()
        if not job.team.allows(self.user, job.role_to_change):
            raise exceptions.PermissionDenied(f"This needs the role {job.role_to_change}.")
        return job
