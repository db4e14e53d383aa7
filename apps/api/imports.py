"""Label files in."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.annotations.importing import services
from apps.annotations.importing.plan import BAD_ROWS_SHOWN, COVERS_MATCH, COVERS_ROWS, LEAVE_OUT, NEW_TYPE, Plan
from apps.annotations.models import LabelImport
from apps.api.base import Resource, filter_set, gone
from apps.api.errors import RefusalError
from apps.api.fields import TeamField, team_slug
from apps.api.jobs import JobSerializer
from apps.api.match_shapes import match_reference
from apps.api.matches import declared_bytes
from apps.matches.event_types import event_types
from sadc_platform.engine.errors import BadFieldError, BadInputError
from sadc_platform.engine.event_names import plain_name
from sadc_platform.engine.formats.labels import LARGEST_FILE_BYTES
from sadc_platform.engine.formats.times import parse_kick_offs
from sadc_platform.engine.sizes import format_size


class ImportSerializer(serializers.ModelSerializer[LabelImport]):
    team, job = team_slug(), JobSerializer(read_only=True, allow_null=True, help_text="Null until it is confirmed.")

    class Meta:
        model = LabelImport
        fields = read_only_fields = (
            "id",
            "team",
            "file_name",
            "is_applied",
            "added",
            "already_there",
            "job",
            "created_at",
        )


class OptionsSerializer(serializers.Serializer[Any]):
    covers = serializers.ChoiceField([COVERS_MATCH, COVERS_ROWS], required=False, help_text="What counts as watched.")
    skips_bad_rows = serializers.BooleanField(required=False)
    skips_unmatched = serializers.BooleanField(
        required=False, help_text="Leave out rows that name no match of the team."
    )


class NewImportSerializer(OptionsSerializer):
    team, file = TeamField(Role.ANALYST, settled_by="match"), serializers.FileField()
    match = match_reference(required=False, help_text="The match that rows with no file name are about.")
    kick_offs = serializers.CharField(required=False, help_text="For SoccerNet: `0:00,48:30`.")
    only_preview = serializers.BooleanField(default=False, help_text="Keep it as a draft, to preview and confirm.")


def _texts(about: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.CharField(allow_blank=True), required=False, help_text=about)


class ChoicesSerializer(OptionsSerializer):
    matches = _texts("For each group of rows, a match's id or `out`.")
    offsets = _texts("For each group of rows, where its zero lies in the match.")
    types = _texts("For each event name, a type's id, `new` or `out`.")


class PreviewSerializer(serializers.Serializer[Any]):
    format, obstacle = serializers.CharField(), serializers.CharField(allow_blank=True)
    rows, bad_rows = serializers.IntegerField(), serializers.ListField(child=serializers.CharField())
    choices = ChoicesSerializer(help_text="What would be done. Send any of it changed to `confirm`.")


class Imports(Resource):
    model, serializer_class = LabelImport, ImportSerializer
    read_role, filterset_class = Role.ANALYST, filter_set("Import")
    creates_from_file = True

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team", "job__team").defer("plan")

    @extend_schema(request=NewImportSerializer, responses=dict.fromkeys((201, 202), ImportSerializer))
    def create(self, request: Request) -> Response:
        """Import a label file in any format, all or nothing."""
        if declared_bytes(request) > LARGEST_FILE_BYTES + 10_000:
            raise RefusalError(413, "too_large", f"A label file can have {format_size(LARGEST_FILE_BYTES)}.")
        sent = self.sent(NewImportSerializer)
        team, near = sent.pop("team"), [sent.pop("match")] if "match" in sent else []
        choices = {name: sent[name] for name in OptionsSerializer().get_fields() if name in sent}
        choices["kick_offs"] = parse_kick_offs(sent.get("kick_offs", ""))
        # With no preview, nobody would see a guess at the match, so the draft has no author to show one to.
        draft = services.draft_import(team, sent["file"], by=self.user if sent["only_preview"] else None, near=near)
        try:
            plan = services.preview(draft, choices)
            return (
                self.shown(draft, 201) if sent["only_preview"] else self.shown(draft, job=services.confirm(draft, plan))
            )
        except BadInputError as error:
            services.remove_import(draft)
            raise BadFieldError("file", error) from error

    @extend_schema(responses=PreviewSerializer)
    @action(detail=True)
    def preview(self, request: Request, **_: Any) -> Response:
        """See what a draft would do."""
        return _described(services.current_plan(self.get_object()))

    @extend_schema(request=ChoicesSerializer, responses=PreviewSerializer)
    @preview.mapping.post
    def choose(self, request: Request, **_: Any) -> Response:
        """Change a draft's choices, and see what it would then do."""
        return _described(self._with_choices(self.get_object()))

    def _with_choices(self, draft: LabelImport) -> Plan:
        sent = self.sent(ChoicesSerializer)
        if "types" in sent:
            sent["types"] = {plain_name(name): choice for name, choice in sent["types"].items()}
        if tables := [table for table in ("matches", "offsets", "types") if table in sent]:
            _check_choices(sent, services.current_plan(draft), draft)
        return services.preview(draft, sent | {table: draft.choices.get(table, {}) | sent[table] for table in tables})

    @extend_schema(request=ChoicesSerializer, responses={202: ImportSerializer})
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, **_: Any) -> Response:
        """Import a draft, with any choices changed."""
        draft = self.get_object()
        return self.shown(draft, job=draft.job or services.confirm(draft, self._with_choices(draft)))

    def destroy(self, request: Request, **_: Any) -> Response:
        """Take back all that an import added."""
        services.remove_import(self.get_object())
        return gone()


def _described(plan: Plan) -> Response:
    bad_rows = [f"{row.place}: {row.cause}" for row in plan.bad_rows[:BAD_ROWS_SHOWN]]
    counts = {"rows": sum(group.rows for group in plan.groups), "bad_rows": bad_rows}
    return Response({"format": plan.format, "obstacle": plan.obstacle, **counts, "choices": plan.as_choices()})


def _check_choices(sent: dict[str, Any], plan: Plan, draft: LabelImport) -> None:
    offered = {
        "matches": {LEAVE_OUT, *(str(match.id) for match in plan.matches)},
        "types": {LEAVE_OUT, NEW_TYPE, *(str(each.id) for each in event_types(draft.team))},
    }
    for table in ("matches", "offsets", "types"):
        keys = plan.names if table == "types" else {group.key for group in plan.groups}
        for key, choice in sent.get(table, {}).items():
            if key not in keys:
                raise BadFieldError(f"{table}.{key}", "The preview's `choices` has no such entry.")
            if table in offered and choice not in offered[table]:
                raise BadFieldError(f"{table}.{key}", f"Give the id of one of the team's {table}, or `{LEAVE_OUT}`.")
