"""Stretches that fans hold, quick review, and how far a match's labelling has got."""

import time
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.annotations import adjudication, review, sharing
from apps.annotations.consensus import refresh_events
from apps.annotations.coverage import known_time
from apps.annotations.labelling import labelling_of, matches_to_annotate
from apps.annotations.marks import span_of
from apps.annotations.models import Assignment, Decision, Stretch
from apps.annotations.occurrences import MOST_AT_ONCE
from apps.api.base import Resource, by_id, filter_set, gone, one_of
from apps.api.fields import Reference, seconds, span_list
from apps.api.matches import Matches, analysed
from apps.matches.models import Match
from sadc_platform.engine.errors import BadFieldError


class StretchSerializer(serializers.ModelSerializer[Assignment]):
    match = serializers.UUIDField(source="stretch.part.match_id", read_only=True)
    span = serializers.SerializerMethodField(help_text="Its start and end.")

    class Meta:
        model = Assignment
        fields = read_only_fields = ("id", "match", "span", "state", "active_at")

    def get_span(self, assignment: Assignment) -> list[float]:
        return list(span_of(assignment.stretch.part.match, assignment))


class NextStretchSerializer(serializers.Serializer[Any]):
    match = Reference(matches_to_annotate)


class Stretches(Resource):
    model, serializer_class = Assignment, StretchSerializer
    read_role = write_role = Role.FAN
    orderings, ordering = ("active_at",), "-active_at"
    filterset_class = filter_set(
        "Stretch",
        None,
        match=by_id("stretch__part__match", "The match's id"),
        state=one_of("state", Assignment.State.choices),
    )

    def rows(self, role: Role) -> Any:
        return super().rows(role).filter(user=self.user)

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("stretch__part__match").prefetch_related("stretch__part__match__parts")

    @extend_schema(request=NextStretchSerializer, responses={201: StretchSerializer, 204: None})
    def create(self, request: Request) -> Response:
        """Take the stretch of a match that most needs you. There is no content if none does."""
        assignment = sharing.next_assignment(analysed(self.sent(NextStretchSerializer)["match"]), self.user)
        return self.shown(assignment, 201) if assignment else gone()

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def finish(self, request: Request, **_: Any) -> Response:
        """Lock your marks in a stretch that you have watched."""
        assignment = self.get_object()
        sharing.finish(assignment.stretch.part.match, assignment)
        return self.shown(assignment)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def skip(self, request: Request, **_: Any) -> Response:
        """Give a stretch back."""
        sharing.skip(assignment := self.get_object())
        return self.shown(assignment)


class SectionSerializer(serializers.Serializer[Any]):
    id, is_verified = serializers.UUIDField(), serializers.BooleanField()
    span = serializers.ListField(child=serializers.FloatField(), read_only=True)
    viewers = serializers.IntegerField(read_only=True)


class ProgressSerializer(serializers.Serializer[Any]):
    watched, only_reviewed = span_list(), span_list()
    agreement = serializers.FloatField(allow_null=True, help_text="Krippendorff's alpha.")
    viewers_wanted, stretches = serializers.IntegerField(), SectionSerializer(many=True)


class ReviewClipSerializer(serializers.Serializer[Any]):
    id, span = serializers.UUIDField(), serializers.ListField(child=serializers.FloatField())


class AnswerSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="The clip's.")
    type = serializers.UUIDField(allow_null=True, help_text="An event type's id, or null if nothing happened.")
    seen_until = seconds(default=10**7, help_text="By default, the whole clip was seen.")


class AnswersSerializer(serializers.Serializer[Any]):
    answers = serializers.ListField(child=AnswerSerializer(), max_length=MOST_AT_ONCE)


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    class Meta:
        model = Decision
        fields = read_only_fields = ("user", "summary", "made_at")


class AnnotatedMatches(Matches):
    roles = Matches.roles | {"progress": Role.ANALYST, "answer": Role.FAN, "decisions": Role.ANALYST}

    def rows(self, role: Role) -> Any:
        # Answers that were on their way when the match closed are still taken.
        return Match.objects.for_user(self.user, role) if self.action == "answer" else super().rows(role)

    @extend_schema(responses=DecisionSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def decisions(self, request: Request, **_: Any) -> Response:
        """List what analysts have decided, latest first."""
        return Response(DecisionSerializer(self.get_object().decisions.all(), many=True).data)

    @extend_schema(responses={200: ProgressSerializer, 409: None})
    @action(detail=True)
    def progress(self, request: Request, **_: Any) -> Response:
        """Read what has been watched, and how well people agree."""
        return self._progress(analysed(self.get_object()))

    def _progress(self, match: Match) -> Response:
        refresh_events(match)
        known = known_time(match)
        stretches = [
            {
                "id": each.stretch.id,
                "is_verified": each.stretch.is_verified,
                "span": each.span,
                "viewers": len(each.viewers),
            }
            for each in sharing.progress_of(match).stretches
        ]
        labelling = labelling_of(match)
        shown = {"watched": known.watched, "only_reviewed": known.only_reviewed, "agreement": labelling.alpha}
        return Response(shown | {"viewers_wanted": labelling.viewers_wanted, "stretches": stretches})

    @extend_schema(request=SectionSerializer, responses=ProgressSerializer)
    @progress.mapping.post
    def verify(self, request: Request, **_: Any) -> Response:
        """Vouch that one stretch's events are right and complete, or take that back."""
        match, sent = analysed(self.get_object()), self.sent(SectionSerializer)
        if not (stretch := Stretch.objects.filter(part__match=match, id=sent["id"]).first()):
            raise BadFieldError("id", "The match has no such stretch.")
        adjudication.set_verified(match, stretch, sent["is_verified"], by=self.user)
        return self._progress(match)

    @extend_schema(responses={200: ReviewClipSerializer(many=True), 409: None})
    @action(detail=True, pagination_class=None, filter_backends=[])
    def review(self, request: Request, **_: Any) -> Response:
        """List the quick-review clips that still need your answer."""
        queue = review.review_queue(analysed(matches_to_annotate(self.user).get(id=self.get_object().id)), self.user)
        return Response([{"id": clip.id, "span": span} for clip, span in queue.items()])

    @extend_schema(request=AnswersSerializer, responses={204: None})
    @review.mapping.post
    def answer(self, request: Request, **_: Any) -> Response:
        """Answer quick-review clips. Those before a refused one are kept."""
        match, version = analysed(self.get_object()), time.time_ns() // 10**6
        for at, each in enumerate(self.sent(AnswersSerializer)["answers"]):
            for cause in review.save_answers(match, self.user, [each | {"version": version + at}]).values():
                raise BadFieldError(f"answers.{at}", cause)
        return gone()
