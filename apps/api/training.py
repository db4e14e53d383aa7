"""Datasets, training runs, models and their predictions."""

from typing import Any

from django.db.models import Q
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.api.base import FILE, Listing, Resource, by_id, filter_set, gone, one_of, started
from apps.api.fields import Reference, TeamField, team_in, team_slug
from apps.api.jobs import JobSerializer
from apps.api.match_shapes import match_reference
from apps.api.matches import analysed
from apps.detection.activation import set_offered
from apps.detection.inference import request_inference
from apps.detection.models import Prediction, TrainedModel
from apps.matches.models import Part
from apps.matches.streaming import stream_file
from apps.training import datasets, runs
from apps.training.downloads import request_download
from apps.training.models import Dataset, DatasetMatch, Download, Run
from sadc_platform.engine.detectors.kinds import EPOCHS, KINDS, RECIPES, SEEDS, WINDOW_SECONDS, Settings
from sadc_platform.engine.detectors.model_file import SUFFIX
from sadc_platform.engine.errors import BadInputError


def whole_number(allowed: range, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=allowed[0], max_value=allowed[-1], required=False, **options)


def model_reference(**options: Any) -> Reference:
    return Reference(TrainedModel.objects.for_any_team_of, **options)


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    team, name = team_slug(), serializers.CharField(read_only=True)

    class Meta:
        model = Dataset
        fields = read_only_fields = ("id", "team", "name", "is_shared", "summary", "created_at")


class DatasetMatchSerializer(serializers.ModelSerializer[DatasetMatch]):
    class Meta:
        model = DatasetMatch
        fields = read_only_fields = ("match", "title", "side", "labels")


class NewDatasetSerializer(serializers.Serializer[Any]):
    team = TeamField(Role.ADMIN)
    is_shared = serializers.BooleanField(default=False, help_text="From all shared matches. For site admins.")


class PicturesSerializer(serializers.Serializer[Any]):
    window_seconds = whole_number(WINDOW_SECONDS, help_text="60, unless the recordings are short.")
    recipe = serializers.ChoiceField(list(RECIPES), required=False)


class Datasets(Resource):
    model, serializer_class, filterset_class = Dataset, DatasetSerializer, filter_set("Dataset")
    read_role = write_role = Role.ADMIN

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team")

    @extend_schema(request=NewDatasetSerializer)
    def create(self, request: Request) -> Response:
        """Freeze the labels as they stand. If a dataset holds just the same, that one is given."""
        sent = self.sent(NewDatasetSerializer)
        if is_shared := sent["is_shared"]:
            self.require_site_admin()
        members = datasets.draft_members(sent["team"], is_shared=is_shared)
        return self.shown(datasets.freeze(sent["team"], members, is_shared=is_shared), 201)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Delete a dataset from which no model or report was made."""
        datasets.delete_dataset(self.get_object())
        return gone()

    @extend_schema(responses=DatasetMatchSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def matches(self, request: Request, **_: Any) -> Response:
        """List its matches, with their sides and frozen labels."""
        return Response(DatasetMatchSerializer(self.get_object().members.all(), many=True).data)

    @extend_schema(responses=FILE)
    @action(detail=True)
    def file(self, request: Request, **_: Any) -> Any:
        """Download it as the paper has it, once it has been packed."""
        download = Download.objects.exclude(file="").get(dataset=self.get_object())
        return stream_file(request._request, download.file.name, "application/zip", download_name="dataset.zip")

    @extend_schema(request=PicturesSerializer, responses={202: JobSerializer})
    @file.mapping.post
    def pack(self, request: Request, **_: Any) -> Response:
        """Pack it as label tables, mp3 files and pictures."""
        dataset, chosen = self.get_object(), {"recipe": "mfcc"} | self.sent(PicturesSerializer)
        job = request_download(dataset, runs.settings_for(list(dataset.members.only("layout", "dataset")), chosen)).job
        return started(JobSerializer(job).data, job)


class RunSerializer(serializers.ModelSerializer[Run]):
    team, job = team_slug("dataset.team"), JobSerializer(read_only=True)
    settings = serializers.JSONField(source="chosen", read_only=True)
    report = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = read_only_fields = (
            *(
                "id",
                "team",
                "name",
                "dataset",
                "settings",
                "job",
                "history",
                "kept_epoch",
                "model",
                "report",
                "created_at",
            ),
        )

    def get_report(self, run: Run) -> str | None:
        return str(run.job.report.id) if hasattr(run.job, "report") else None


@extend_schema_serializer(examples=[OpenApiExample("The paper's model", {"team": "first-team", "kind": "resnet50"})])
class NewRunSerializer(NewDatasetSerializer, PicturesSerializer):
    team = TeamField(Role.ADMIN, settled_by="dataset")
    kind = serializers.ChoiceField(list(KINDS), default=Settings.kind)
    epochs, seed = whole_number(EPOCHS), whole_number(SEEDS)
    name = serializers.CharField(max_length=runs.LONGEST_NAME, default="", allow_blank=True)
    dataset = Reference(
        lambda user: Dataset.objects.for_user(user, Role.ADMIN),
        required=False,
        help_text="By default, the labels as they stand.",
    )


class Runs(Resource):
    model, serializer_class, write_role = Run, RunSerializer, Role.ADMIN
    filterset_class = filter_set("Run", "dataset__team", dataset=by_id("dataset", "The dataset's id"))

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("dataset__team", "job__team", "job__report").defer("job__report__timed")

    @extend_schema(request=NewRunSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Train a model."""
        sent = self.sent(NewRunSerializer)
        team, kind, options = (
            sent.pop("team"),
            sent.pop("kind"),
            {each: sent.pop(each, None) for each in ("name", "dataset", "is_shared")},
        )
        if options["is_shared"]:
            self.require_site_admin()
        [run] = runs.start_runs(team, [kind], sent, **options)
        return self.shown(run, job=run.job)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Discard a run that has made no model, stopping it if need be."""
        if (run := self.get_object()).model_id:
            raise BadInputError("This run has made a model, and goes when that is deleted.")
        runs.discard_run(run)
        return gone()


class TrainedModelSerializer(serializers.ModelSerializer[TrainedModel]):
    team = serializers.SerializerMethodField(help_text="Null for one that learnt from shared matches.")
    detector = serializers.CharField(read_only=True, help_text="What its predictions are listed under.")

    class Meta:
        model = TrainedModel
        fields = ("id", "team", "name", "kind", "detector", "is_shared", "is_offered", "created_at")
        read_only_fields = ("id", "name", "kind", "is_shared")

    def get_team(self, model: TrainedModel) -> str | None:
        return None if model.is_shared else model.team.slug


class Models(Resource):
    model, serializer_class, write_role = TrainedModel, TrainedModelSerializer, Role.ADMIN
    roles, orderings = {"file": Role.ANALYST}, ("created_at", "name")
    filterset_class = filter_set(
        "Model",
        None,
        kind=one_of("kind", list(KINDS.items())),
        usable_by=filters.CharFilter(
            method=lambda rows, _, slug: rows.filter(Q(team__slug=slug, is_shared=False) | Q(is_offered=True)),
            label="A team's slug",
        ),
    )

    def rows(self, role: Role) -> Any:
        return TrainedModel.objects.for_any_team_of(self.user, role)

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team")

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Offer a shared model to all teams, or withdraw it. For site admins."""
        model = self.get_object()
        self.require_site_admin()
        if "is_offered" in (sent := self.sent(TrainedModelSerializer)):
            set_offered(model, sent["is_offered"])
        return self.shown(model)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Delete a model with its reports and predictions."""
        if (model := self.get_object()).is_shared:
            self.require_site_admin()
        runs.delete_model(model)
        return gone()

    @extend_schema(responses=FILE)
    @action(detail=True)
    def file(self, request: Request, **_: Any) -> Any:
        """Download it, for `sadc detect --model`."""
        return stream_file(
            request._request, self.get_object().file.name, "application/octet-stream", download_name=f"model{SUFFIX}"
        )


class PredictionSerializer(serializers.ModelSerializer[Prediction]):
    match = serializers.UUIDField(source="part.match_id", read_only=True)

    class Meta:
        model = Prediction
        fields = read_only_fields = ("match", "part", "detector", "title", "created_at")


class InferenceSerializer(serializers.Serializer[Any]):
    model = model_reference()
    match = match_reference(
        required=False, help_text="Without it, every match of the team that the model has not heard."
    )
    team = serializers.SlugField(required=False, help_text="For all matches, which an admin can ask for.")


class Predictions(Listing):
    model, serializer_class = Prediction, PredictionSerializer
    filterset_class = filter_set(
        "Prediction",
        "part__match__team",
        match=by_id("part__match", "The match's id"),
        detector=filters.CharFilter(label="Detector"),
    )

    def rows(self, role: Role) -> Any:
        return Prediction.objects.filter(part__in=Part.objects.for_user(self.user, role).values("id"))

    def prepared(self, rows: Any) -> Any:
        return rows.defer("scores", "whistles").prefetch_related("part")

    @extend_schema(request=InferenceSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Run a model over one match or all. Read the result from a match's `moments`."""
        sent = self.sent(InferenceSerializer)
        match = analysed(sent["match"]) if "match" in sent else None
        team = team_in(self.user, sent, Role.ANALYST if match else Role.ADMIN, settled_by="match")
        job = request_inference(sent["model"], team, match)
        return started(JobSerializer(job).data, job)
