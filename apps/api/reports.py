"""Reports, their windows, corrections made from them, and comparisons."""

from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.api.base import FILE, Resource, by_id, filter_set, gone
from apps.api.errors import RefusalError
from apps.api.fields import Number, TeamField, seconds
from apps.api.jobs import JobSerializer
from apps.api.training import model_reference, whole_number
from apps.detection.models import TrainedModel
from apps.matches.streaming import send_bytes
from apps.training import corrections, reports
from apps.training.comparison import MOST_REPORTS, Comparison
from apps.training.models import Report
from apps.training.overview import may_see_matches
from apps.training.reading import Reading
from sadc_platform.engine.detectors.kinds import WINDOW_SECONDS
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.errors import BadFieldError
from sadc_platform.engine.metrics.confusion import CELLS


class ReportSerializer(serializers.ModelSerializer[Report]):
    title = serializers.CharField(read_only=True)
    team = serializers.SerializerMethodField(help_text="Null for a shared model's own report.")
    job = JobSerializer(source="own_job", read_only=True, allow_null=True)

    class Meta:
        model = Report
        fields = read_only_fields = (
            "id",
            "team",
            "title",
            "model",
            "dataset",
            "window_seconds",
            "headline",
            "job",
            "created_at",
        )

    def get_team(self, report: Report) -> str | None:
        return None if report.dataset.is_shared else report.dataset.team.slug


class NewReportSerializer(serializers.Serializer[Any]):
    team = TeamField(Role.ADMIN)
    model = model_reference(default=None, allow_null=True, help_text="Null for the built-in detector.")
    window_seconds = whole_number(WINDOW_SECONDS)


class ScopeSerializer(serializers.Serializer[Any]):
    threshold = Number(min_value=0, max_value=1, default=DEFAULT_MIN_SCORE)
    match = serializers.UUIDField(required=False, help_text="One test match's `id` in this report.")


class WindowScopeSerializer(ScopeSerializer):
    cell = serializers.ChoiceField(CELLS, required=False)


class CountsSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    tp, fp, fn, tn = (serializers.IntegerField() for _ in CELLS)
    accuracy, precision, recall, f1 = (serializers.FloatField() for _ in range(4))


class ResultSerializer(CountsSerializer):
    auc = serializers.FloatField(allow_null=True)
    intervals = serializers.DictField(child=serializers.ListField(child=serializers.FloatField()))


class TestMatchSerializer(CountsSerializer):
    id, match = serializers.UUIDField(), serializers.UUIDField(allow_null=True)


class FiguresSerializer(serializers.Serializer[Any]):
    verdict, windows = serializers.CharField(), ResultSerializer()
    corrected = ResultSerializer(allow_null=True, help_text="Against today's labels, if they differ.")
    baselines, epochs = (serializers.DictField(child=ResultSerializer()) for _ in range(2))
    matches, timed = TestMatchSerializer(many=True), serializers.JSONField()


class CorrectionSerializer(serializers.Serializer[Any]):
    match = serializers.UUIDField(help_text="The test match's `id` in this report.")
    window = serializers.IntegerField(min_value=0, max_value=10**6, help_text="Counted from 0.")
    type = serializers.UUIDField(allow_null=True, help_text="What happened, or null if nothing did.")
    time = seconds(default=0)


class ComparedSerializer(serializers.Serializer[Any]):
    report = serializers.ListField(child=serializers.UUIDField(), min_length=1, max_length=MOST_REPORTS)


class Reports(Resource):
    model, serializer_class, write_role = Report, ReportSerializer, Role.ADMIN
    roles = {"correct": Role.ANALYST}
    filterset_class = filter_set(
        "Report",
        None,
        model=by_id("model", "The model's id"),
        team=filters.CharFilter(
            method=lambda rows, _, slug: rows.filter(dataset__team__slug=slug, dataset__is_shared=False),
            label="The team's slug",
        ),
    )

    def rows(self, role: Role) -> Any:
        """A shared model's own report can be read by the teams that it is offered to, and changed by none of them."""
        offered = Report.objects.filter(
            dataset__is_shared=True, model__in=TrainedModel.objects.for_any_team_of(self.user)
        )
        return super().rows(role) | offered if role == Role.VIEWER else super().rows(role)

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("dataset__team", "model", "job__team")

    @extend_schema(request=NewReportSerializer, responses={202: ReportSerializer})
    def create(self, request: Request) -> Response:
        """Test a model, or the built-in detector, on the team's labels as they stand."""
        report = reports.request_report(**self.sent(NewReportSerializer))
        return self.shown(report, job=report.job)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Delete a report, unless it is from a model's training."""
        reports.delete_report(self.get_object())
        return gone()

    def _read(self, report: Report, asked: dict[str, Any]) -> Reading:
        if not report.job.is_done:
            raise RefusalError(409, "not_ready", "The report is not finished. Wait for its job.")
        reading = Reading(
            report,
            only=asked.get("match") if may_see_matches(self.user, report) else None,
            threshold=asked["threshold"],
        )
        if "match" in asked and not reading.only:
            raise BadFieldError("match", "The report has no such test match.")
        return reading

    @extend_schema(parameters=[ScopeSerializer], responses={200: FiguresSerializer, 409: None})
    @action(detail=True)
    def figures(self, request: Request, **_: Any) -> Response:
        """Read its confusion matrix and all else, beside the baselines."""
        reading = self._read(self.get_object(), self.sent(ScopeSerializer, in_query=True))
        return Response(reading.as_data(with_matches=may_see_matches(self.user, reading.report)))

    @extend_schema(parameters=[WindowScopeSerializer], responses={**FILE, 409: None})
    @action(detail=True)
    def windows(self, request: Request, **_: Any) -> Any:
        """Download the paper's table of windows, as CSV."""
        report, asked = self.get_object(), self.sent(WindowScopeSerializer, in_query=True)
        if not may_see_matches(self.user, report):
            raise exceptions.PermissionDenied("A shared model shows only its overall figures.")
        return send_bytes(
            self._read(report, asked).window_table(asked.get("cell", "")), "text/csv; charset=utf-8", "windows.csv"
        )

    @extend_schema(request=CorrectionSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def correct(self, request: Request, **_: Any) -> Response:
        """Correct one window's label, as an analyst's decision on its match."""
        report, sent = self.get_object(), self.sent(CorrectionSerializer)
        if not (row := report.rows.filter(id=sent["match"]).first()):
            raise BadFieldError("match", "The report has no such test match.")
        corrections.correct_window(row, sent["window"], sent["type"], sent["time"], by=self.user)
        return gone()

    @extend_schema(parameters=[ComparedSerializer], responses=ResultSerializer(many=True))
    @action(detail=False, pagination_class=None, filter_backends=[])
    def comparison(self, request: Request) -> Response:
        """Compare reports on the windows that all of them were tested on."""
        ids = set(self.sent(ComparedSerializer, in_query=True)["report"])
        found = list(self.prepared(Report.objects.for_user(self.user)).filter(id__in=ids, job__status="done"))
        if len(found) < len(ids):
            raise BadFieldError("report", "One of them is not a finished report of yours.")
        comparison = Comparison(found)
        return Response([result.as_data() for result in (*comparison.models, *comparison.baselines)])
