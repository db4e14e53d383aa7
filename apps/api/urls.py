from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from apps.api import (
    annotating,
    errors,
    events,
    imports,
    jobs,
    marks,
    matches,
    people,
    reels,
    reports,
    teams,
    training,
    uploads,
    webhooks,
)

app_name = "api"

_router = SimpleRouter()
for _prefix, _resource, _name in (
    ("teams", teams.Teams, "team"),
    ("members", people.Members, "member"),
    ("invitations", people.Invitations, "invitation"),
    ("tokens", people.Tokens, "token"),
    ("event-types", teams.EventTypes, "event-type"),
    ("matches", annotating.AnnotatedMatches, "match"),
    ("parts", matches.Parts, "part"),
    ("marks", marks.Marks, "mark"),
    ("stretches", annotating.Stretches, "stretch"),
    ("events", events.Events, "event"),
    ("imports", imports.Imports, "import"),
    ("datasets", training.Datasets, "dataset"),
    ("runs", training.Runs, "run"),
    ("models", training.Models, "model"),
    ("predictions", training.Predictions, "prediction"),
    ("reports", reports.Reports, "report"),
    ("reels", reels.Reels, "reel"),
    ("renders", reels.Renders, "render"),
    ("links", reels.Links, "link"),
    ("jobs", jobs.Jobs, "job"),
    ("webhooks", webhooks.Webhooks, "webhook"),
    ("deliveries", webhooks.Deliveries, "delivery"),
):
    _router.register(_prefix, _resource, _name)

_OPEN: dict[str, list[object]] = {"authentication_classes": [], "permission_classes": [], "throttle_classes": []}

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(**_OPEN), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema", **_OPEN), name="docs"),
    path("me/", people.Me.as_view(), name="me"),
    path("uploads/", uploads.Uploads.as_view(), name="upload-list"),
    path("uploads/<uuid:id>/", uploads.OneUpload.as_view(), name="upload-detail"),
    *_router.urls,
    re_path("", errors.unknown_address, name="unknown"),
]
