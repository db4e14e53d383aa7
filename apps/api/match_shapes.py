"""What is sent and answered about matches and their parts."""

from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from apps.accounts.models import Role
from apps.annotations import exporting
from apps.annotations.labelling import MOST_VIEWERS_WANTED
from apps.api.fields import Number, Reference, TeamField, span_list, team_slug
from apps.api.jobs import JobSerializer
from apps.matches.models import DETAILS, Match, Part
from apps.matches.periods import HALF_LENGTHS_MINUTES, clock_of
from apps.operations.arranging import MOST_PARTS
from sadc_platform.engine.clock import HALF_MINUTES, MOST_PERIODS
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE


def match_reference(role: Role = Role.ANALYST, **options: Any) -> Reference:
    return Reference(lambda user: Match.objects.for_user(user, role), **options)


class PartSerializer(serializers.ModelSerializer[Part]):
    is_playable = serializers.SerializerMethodField(help_text="False while a copy for browsers is being made.")

    class Meta:
        model = Part
        fields = read_only_fields = (
            *("id", "match", "position", "file_name", "size", "duration", "has_picture", "ends_early"),
            *("track", "is_playable", "playback_job"),
        )

    def get_is_playable(self, part: Part) -> bool:
        return bool(part.playback)


class HalfSerializer(serializers.Serializer[Any]):
    half_minutes = serializers.IntegerField(min_value=1, max_value=HALF_LENGTHS_MINUTES[-1], default=HALF_MINUTES)


@extend_schema_serializer(
    examples=[OpenApiExample("Two halves", {"periods": [[95, 2910], [3840, 6690]], "half_minutes": 45})]
)
class ClockSerializer(HalfSerializer):
    periods = span_list(max_length=MOST_PERIODS, help_text="Each period's kick-off and end.")


class MatchSerializer(serializers.ModelSerializer[Match]):
    team, parts = team_slug(), PartSerializer(many=True, read_only=True)
    job = JobSerializer(read_only=True, help_text="Its first analysis.")
    clock = serializers.SerializerMethodField()
    is_open_to_fans = serializers.SerializerMethodField()

    class Meta:
        model = Match
        fields = (
            "id",
            "team",
            *DETAILS,
            "duration",
            "is_generated",
            "parts",
            "clock",
            "is_open_to_fans",
            "job",
            "created_at",
        )
        read_only_fields = ("id", "duration", "is_generated")

    @extend_schema_field(ClockSerializer(allow_null=True))
    def get_clock(self, match: Match) -> dict[str, Any] | None:
        return {"periods": clock_of(match).periods, "half_minutes": match.half_minutes} if match.half_minutes else None

    def get_is_open_to_fans(self, match: Match) -> bool:
        return hasattr(match, "labelling") and match.labelling.is_open


class NewMatchSerializer(serializers.ModelSerializer[Match]):
    team, file = TeamField(Role.ANALYST), serializers.FileField()

    class Meta:
        model = Match
        fields = ("team", "file", *DETAILS)


class MomentsQuerySerializer(serializers.Serializer[Any]):
    detector = serializers.CharField(
        required=False, help_text="From `predictions`. By default, the one that its page shows."
    )
    min_score = Number(min_value=0, max_value=1, default=DEFAULT_MIN_SCORE)


class MomentSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    time, start, end, score = (serializers.FloatField() for _ in range(4))
    clock = serializers.CharField(allow_blank=True, help_text="Such as 67', once the clock is set.")


@extend_schema_serializer(
    examples=[
        OpenApiExample(
            "One moment",
            {
                "duration": 5400.0,
                "model": "excitement",
                "scores": [0.18, 0.21],
                "whistles": [12.4],
                "events": [
                    {"label": "Event", "time": 1682.2, "start": 1672.2, "end": 1695.0, "score": 0.83, "clock": "27'"}
                ],
            },
        )
    ]
)
class MomentsSerializer(serializers.Serializer[Any]):
    duration, model = serializers.FloatField(), serializers.CharField()
    scores = serializers.ListField(child=serializers.FloatField(), help_text="One for each second.")
    whistles = serializers.ListField(child=serializers.FloatField())
    events = MomentSerializer(many=True, help_text="Best first.")


class ExportSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(exporting.MATCH_FORMATS), default="csv")
    detector = serializers.CharField(required=False, help_text="Export its moments, and not the agreed events.")
    kick_offs = serializers.CharField(required=False, help_text="For SoccerNet: `0:00,48:30`. By default, the clock's.")


class JoinSerializer(serializers.Serializer[Any]):
    matches = serializers.ListField(child=match_reference(), min_length=1, max_length=MOST_PARTS)


class OrderSerializer(serializers.Serializer[Any]):
    parts = serializers.ListField(child=serializers.UUIDField(), max_length=MOST_PARTS)


class FansSerializer(serializers.Serializer[Any]):
    is_open = serializers.BooleanField()
    viewers_wanted = serializers.IntegerField(
        min_value=1, max_value=MOST_VIEWERS_WANTED, required=False, help_text="For each stretch. By default, as before."
    )


class TrackSerializer(serializers.Serializer[Any]):
    number, channels, is_decodable = serializers.IntegerField(), serializers.IntegerField(), serializers.BooleanField()
    codec, language, title = (serializers.CharField(allow_blank=True) for _ in range(3))


class TrackChoiceSerializer(serializers.Serializer[Any]):
    track = serializers.IntegerField(min_value=0, max_value=1000)
