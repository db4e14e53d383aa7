import time
import uuid
from typing import Any

from django.db import transaction
from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_serializer
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.annotations.coverage import COUNTS
from apps.annotations.labelling import labelling_of
from apps.annotations.marks import save_work
from apps.annotations.models import Assignment, Mark, Source
from apps.annotations.occurrences import MOST_AT_ONCE, as_sent
from apps.api.base import by_id, filter_set, gone, one_of
from apps.api.fields import Reference, span_list
from apps.api.match_shapes import match_reference
from apps.api.matches import analysed
from apps.api.occurrences import (
    Occurrences,
    OccurrenceSerializer,
    SentOccurrenceSerializer,
    changed,
    completed,
    types_of,
)
from apps.matches.models import Match, Part
from sadc_platform.engine.errors import BadFieldError


class MarkSerializer(OccurrenceSerializer):
    user = serializers.UUIDField(source="user_id", allow_null=True, help_text="Null for an imported one.")
    source = serializers.ChoiceField(Source.choices)  # type: ignore[assignment]


class SentMarkSerializer(SentOccurrenceSerializer):
    id = serializers.UUIDField(required=False, help_text="Your own id for it. Sending it again replaces the mark.")


@extend_schema_serializer(
    examples=[
        OpenApiExample(
            "A watched half with one goal",
            {
                "match": "8d9b6c1e-52f4-4f0b-a3a7-6e1d2c9f7b40",
                "marks": [{"type": "Goal", "time": 1682.2, "player": "9"}],
                "watched": [[0, 2820]],
            },
        )
    ]
)
class WorkSerializer(serializers.Serializer[Any]):
    match = match_reference(Role.FAN)
    stretch = Reference(
        lambda user: Assignment.objects.for_user(user, Role.FAN).filter(user=user),
        required=False,
        help_text="The stretch that you hold. Fans must give it.",
    )
    marks = serializers.ListField(child=SentMarkSerializer(), max_length=MOST_AT_ONCE, default=list)
    watched = span_list(max_length=MOST_AT_ONCE, default=list, help_text="Time that nobody watched counts as unknown.")

    def validate(self, sent: dict[str, Any]) -> dict[str, Any]:
        if not sent["marks"] and not sent["watched"]:
            raise serializers.ValidationError({"marks": "Send some marks, or what was watched."}, "required")
        ids = [each.get("id") for each in sent["marks"]]
        for at, each in enumerate(ids):
            if each and each in ids[:at]:
                raise serializers.ValidationError({f"marks.{at}.id": "An earlier mark has this id."})
        for at, (start, end) in enumerate(sent["watched"]):
            if start > end or (start > sent["match"].duration and sent["match"].job.is_done):
                raise serializers.ValidationError({f"watched.{at}": "It must start before its end and the match's."})
        return sent


class Marks(Occurrences):
    model, serializer_class = Mark, MarkSerializer
    read_role = write_role = Role.FAN
    filterset_class = filter_set(
        "Mark",
        "part__match__team",
        match=by_id("part__match", "The match's id"),
        type=by_id("event_type", "The event type's id"),
        user=by_id("user", "The id of whoever made it"),
        source=one_of("source", Source.choices),
    )

    def rows(self, role: Role) -> Any:
        """Analysts see everyone's marks, and anyone else their own."""
        live = Mark.objects.filter(COUNTS, is_deleted=False)
        own, all_of = (Part.objects.for_user(self.user, each).values("id") for each in (Role.FAN, Role.ANALYST))
        if self.user.is_superuser or not self.user.memberships.filter(role__in=[Role.VIEWER, Role.FAN]).exists():
            return live.filter(part__in=all_of)
        return live.filter(part__in=own) & (live.filter(part__in=all_of) | live.filter(user=self.user))

    @extend_schema(request=WorkSerializer, responses={201: MarkSerializer(many=True)})
    def create(self, request: Request) -> Response:
        """Add up to 200 marks to a match, and say what was watched. Either all are stored or none."""
        sent = self.sent(WorkSerializer)
        match, types = analysed(sent["match"]), types_of(sent["match"])
        marks = [
            {"id": uuid.uuid4()} | completed(each, types, f"marks.{at}.type") for at, each in enumerate(sent["marks"])
        ]
        self._save(match, sent.get("stretch"), marks, sent["watched"], field="marks.{}")
        stored = self.get_queryset().in_bulk([mark["id"] for mark in marks])
        return Response(self.get_serializer([stored[mark["id"]] for mark in marks], many=True).data, 201)

    @extend_schema(request=SentOccurrenceSerializer)
    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change a mark of your own."""
        mark, match, before = self._own()
        self._save(match, mark.assignment, [changed(before, self.sent(SentOccurrenceSerializer), match)])
        return self.shown(mark)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Delete a mark of your own."""
        mark, match, before = self._own()
        self._save(match, mark.assignment, [before | {"deleted": True}])
        return gone()

    def _own(self) -> tuple[Mark, Match, dict[str, Any]]:
        mark = self.get_object()
        if mark.user != self.user or mark.source != Source.WATCHING:
            raise exceptions.PermissionDenied(
                "Only marks that you made while watching can be changed. Decide on the event instead."
            )
        return mark, mark.part.match, as_sent(mark, mark.part.match.part_starts())

    def _save(
        self,
        match: Match,
        stretch: Assignment | None,
        marks: list[dict[str, Any]],
        watched: Any = (),
        *,
        field: str = "",
    ) -> None:
        if stretch and stretch.stretch.part.match_id != match.id:
            raise BadFieldError("stretch", "It belongs to another match.")
        if not stretch and not match.team.allows(self.user, Role.ANALYST):
            raise exceptions.PermissionDenied("Fans mark within a stretch. Ask for one, and give its id as `stretch`.")
        labelling_of(match)
        versions = dict(Mark.objects.filter(id__in=[each["id"] for each in marks]).values_list("id", "version"))
        now = time.time_ns() // 10**6
        marks = [each | {"version": max(now, versions.get(each["id"], 0) + 1)} for each in marks]
        with transaction.atomic():
            if refused := save_work(match, self.user, stretch, marks=marks, watched=list(watched)):
                at, error = next(
                    (at, refused[str(each["id"])]) for at, each in enumerate(marks) if str(each["id"]) in refused
                )
                name, cause = (error.field, error.cause) if isinstance(error, BadFieldError) else ("", error)
                raise BadFieldError(".".join(filter(None, [field.format(at), name])) or "id", cause)
