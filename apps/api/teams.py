from dataclasses import asdict, fields
from typing import Any

from allauth.core import ratelimit
from django.db.models import OuterRef, Subquery
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Membership, Role, Team
from apps.accounts.services import create_team, may_create_team, rename_team
from apps.annotations import exporting
from apps.annotations.leaderboard import leaderboard
from apps.api.base import FILE_OR_JSON, Resource, filter_set, gone
from apps.api.fields import Reference, TeamField, team_slug
from apps.api.jobs import JobSerializer
from apps.detection.activation import activate, active_model
from apps.detection.models import TrainedModel
from apps.forms import valid
from apps.matches.event_types import EventTypeForm, event_types, new_event_type, save_event_type
from apps.matches.models import EventType
from apps.matches.room import quota_bytes, with_used_bytes
from apps.operations.deletion import TeamLosses, delete_team, team_losses
from apps.operations.demo import request_demo
from apps.training import datasets, runs
from apps.training.models import Side
from sadc_platform.engine.errors import BadFieldError


class TeamSerializer(serializers.ModelSerializer[Team]):
    role = serializers.SerializerMethodField(help_text="Yours.")
    used_bytes = serializers.SerializerMethodField(help_text="Recordings and unfinished uploads. Null for fans.")
    quota_bytes = serializers.SerializerMethodField(help_text="Null if there is no quota, and for fans.")

    class Meta:
        model = Team
        fields = ("id", "slug", "name", "role", "used_bytes", "quota_bytes", "created_at")
        read_only_fields = ("id", "slug")

    def get_role(self, team: Any) -> str:
        return Role.ADMIN if self.context["request"].user.is_superuser else str(team.role)

    def get_used_bytes(self, team: Any) -> int | None:
        return None if self.get_role(team) == Role.FAN else int(team.used_bytes)

    def get_quota_bytes(self, team: Team) -> int | None:
        return None if self.get_role(team) == Role.FAN else quota_bytes(team)


class ConfirmationSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="The team's name, to confirm.")


_LOSSES = inline_serializer("TeamLosses", {each.name: serializers.IntegerField() for each in fields(TeamLosses)})


class TrainingSettingsSerializer(serializers.Serializer[Any]):
    active_model = Reference(
        TrainedModel.objects.for_any_team_of, allow_null=True, help_text="Null for the built-in detector."
    )
    is_sharing = serializers.BooleanField(help_text="Whether site admins may train shared models on its matches.")


class PlacementSerializer(serializers.Serializer[Any]):
    match = serializers.UUIDField()
    side = serializers.ChoiceField(Side.choices)


class SplitSerializer(serializers.Serializer[Any]):
    matches = PlacementSerializer(many=True)
    obstacle = serializers.CharField(read_only=True, help_text="What to label before training can start, if anything.")


class SharedSerializer(serializers.Serializer[Any]):
    is_shared = serializers.BooleanField(default=False, help_text="Of all shared matches. For site admins.")


class LeaderSerializer(serializers.Serializer[Any]):
    name, points, marks = serializers.CharField(), serializers.IntegerField(), serializers.IntegerField()
    watched_seconds, percent = serializers.FloatField(), serializers.IntegerField(allow_null=True)


class TeamExportSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(exporting.TEAM_FORMATS), default="csv")


class Teams(Resource):
    model, serializer_class = Team, TeamSerializer
    read_role, write_role = Role.FAN, Role.ADMIN
    roles = {"labels": Role.ANALYST, "demo": Role.ANALYST, "training": Role.VIEWER}
    roles |= {"split": Role.ADMIN, "deletion": Role.ADMIN}
    orderings, ordering = ("name", "created_at"), "name"
    lookup_field = lookup_url_kwarg = "slug"
    lookup_value_regex = "[-a-zA-Z0-9_]+"

    def prepared(self, rows: Any) -> Any:
        return with_used_bytes(rows).annotate(
            role=Subquery(Membership.objects.filter(team=OuterRef("id"), user=self.user).values("role"))
        )

    def create(self, request: Request) -> Response:
        """Make a team.

        For site admins and, where sign-up is open, for anyone who runs none yet."""
        if not may_create_team(self.user):
            self.require_site_admin()
        name = self.sent(TeamSerializer)["name"]
        if not self.user.is_superuser and not ratelimit.consume(request._request, action="new_team"):
            raise exceptions.Throttled(3600)
        return self.shown(create_team(name, admin=self.user), 201)

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Rename a team. Its slug stays."""
        team = self.get_object()
        rename_team(team, self.sent(TeamSerializer).get("name", team.name))
        return self.shown(team)

    @extend_schema(responses=_LOSSES)
    @action(detail=True)
    def deletion(self, request: Request, **_: Any) -> Response:
        """Count what deleting the team would remove."""
        return Response(asdict(team_losses(self.get_object())))

    @extend_schema(parameters=[ConfirmationSerializer])
    def destroy(self, request: Request, **_: Any) -> Response:
        """Delete a team with all that it holds."""
        delete_team(self.get_object(), confirmed_name=self.sent(ConfirmationSerializer, in_query=True)["name"])
        return gone()

    @extend_schema(responses=TrainingSettingsSerializer)
    @action(detail=True)
    def training(self, request: Request, **_: Any) -> Response:
        """Read which model is active, and whether the team shares its matches."""
        return self._training(self.get_object())

    @extend_schema(request=TrainingSettingsSerializer, responses=TrainingSettingsSerializer)
    @training.mapping.patch
    def change_training(self, request: Request, **_: Any) -> Response:
        """Choose the active model, or start or stop sharing."""
        team, sent = self.get_object(), self.sent(TrainingSettingsSerializer)
        if "active_model" in sent:
            activate(team, sent["active_model"])
        if "is_sharing" in sent:
            datasets.set_sharing(team, sent["is_sharing"])
        return self._training(Team.objects.get(id=team.id))

    def _training(self, team: Team) -> Response:
        model = active_model(team)
        return Response({"active_model": model and model.id, "is_sharing": hasattr(team, "sharing")})

    @extend_schema(parameters=[SharedSerializer], responses=SplitSerializer)
    @action(detail=True)
    def split(self, request: Request, **_: Any) -> Response:
        """Read the side that each labelled match would be on in a dataset made now."""
        return self._split(self.get_object())

    def _wants_shared(self) -> bool:
        if is_shared := self.sent(SharedSerializer, in_query=True)["is_shared"]:
            self.require_site_admin()
        return bool(is_shared)

    def _split(self, team: Team) -> Response:
        members = datasets.draft_members(team, is_shared=self._wants_shared())
        sides = [{"match": member.match_id, "side": member.side} for member in members]
        return Response({"matches": sides, "obstacle": runs.obstacle(members, runs.settings_for(members, {}))})

    @extend_schema(parameters=[SharedSerializer], request=SplitSerializer, responses=SplitSerializer)
    @split.mapping.post
    def change_split(self, request: Request, **_: Any) -> Response:
        """Move some matches to other sides."""
        team, moves, is_shared = self.get_object(), self.sent(SplitSerializer)["matches"], self._wants_shared()
        labelled = {member.match_id for member in datasets.draft_members(team, is_shared=is_shared)}
        for at, move in enumerate(moves):
            if move["match"] not in labelled:
                raise BadFieldError(f"matches.{at}.match", "It is not one of the labelled matches.")
        datasets.set_sides(team, {str(move["match"]): move["side"] for move in moves}, is_shared=is_shared)
        return self._split(team)

    @extend_schema(responses=LeaderSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def leaderboard(self, request: Request, **_: Any) -> Response:
        """Rank the team's fans."""
        return Response(LeaderSerializer(leaderboard(self.get_object()), many=True).data)

    @extend_schema(parameters=[TeamExportSerializer], responses=FILE_OR_JSON)
    @action(detail=True)
    def labels(self, request: Request, **_: Any) -> Any:
        """Export every match's agreed events."""
        team, form = self.get_object(), self.sent(TeamExportSerializer, in_query=True)["format"]
        return exporting.send_labels(exporting.team_labels(team, form), f"{team.name} labels", form)

    @extend_schema(request=None, responses={202: JobSerializer(many=True)})
    @action(detail=True, methods=["post"], pagination_class=None)
    def demo(self, request: Request, **_: Any) -> Response:
        """Generate a few short matches to try things on."""
        return Response(JobSerializer(request_demo(self.get_object()), many=True).data, 202)


class EventTypeSerializer(serializers.ModelSerializer[EventType]):
    team = team_slug()

    class Meta:
        model = EventType
        fields = ("id", "team", "position", *EventTypeForm.Meta.fields)
        read_only_fields = ("id", "position")
        validators: list[Any] = []


class NewEventTypeSerializer(EventTypeSerializer):
    team = TeamField(Role.ANALYST)


class EventTypes(Resource):
    model, serializer_class, read_role = EventType, EventTypeSerializer, Role.FAN
    orderings, ordering = ("position", "name"), "position"
    filterset_class = filter_set("EventType")

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team")

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        # A team gets its default types when they are first wanted.
        for team in Team.objects.for_user(self.user, Role.FAN).filter(event_types=None):
            event_types(team)
        return super().list(request, *args, **kwargs)

    @extend_schema(request=NewEventTypeSerializer)
    def create(self, request: Request) -> Response:
        """Add a type of event."""
        sent = self.sent(NewEventTypeSerializer)
        return self._save(new_event_type(sent["team"]), sent, 201)

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change or retire a type of event."""
        return self._save(self.get_object(), self.sent(EventTypeSerializer), 200)

    def _save(self, row: EventType, sent: dict[str, Any], status: int) -> Response:
        form = EventTypeForm({name: getattr(row, name) for name in EventTypeForm.Meta.fields} | sent, instance=row)
        save_event_type(form)
        valid(form)
        return self.shown(row, status)
