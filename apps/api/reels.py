"""Reels, their files, and the links that share them."""

from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_field, extend_schema_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.api.base import FILE, FILE_OR_JSON, Resource, by_id, filter_set, gone, started
from apps.api.errors import RefusalError
from apps.api.fields import Number, Reference, seconds, team_in, team_slug
from apps.api.jobs import JobSerializer
from apps.api.match_shapes import match_reference
from apps.api.matches import analysed, asked_detector
from apps.highlights import editing, rendering, sharing
from apps.highlights.choosing import BOTH, EVENTS, MOMENTS, Wanted
from apps.highlights.clips import clips_of
from apps.highlights.files import send_render, send_timeline
from apps.highlights.models import Reel, Render, ShareLink
from apps.matches.models import EventType
from sadc_platform.engine.clips import LONGEST_REEL_SECONDS, SHORTEST_REEL_SECONDS
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.errors import BadFieldError
from sadc_platform.engine.timelines.catalogue import TIMELINE_FORMATS

_SEARCH = ("side", "player", "tag", "words")


class RenderSerializer(serializers.ModelSerializer[Render]):
    id, job = serializers.UUIDField(source="pk", read_only=True), JobSerializer(read_only=True)

    class Meta:
        model = Render
        fields = read_only_fields = (
            *("id", "reel", "is_single_clip", "job", "size", "duration", "has_picture", "why_reencoded", "created_at"),
        )


class ReelSerializer(serializers.ModelSerializer[Reel]):
    team, seconds = team_slug(), serializers.FloatField(read_only=True)
    finished = RenderSerializer(read_only=True, allow_null=True, help_text="What `file` downloads.")
    pending = RenderSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Reel
        fields = ("id", "team", "match", *editing.SETTINGS, "seconds", "version", "finished", "pending", "created_at")
        read_only_fields = fields


class ClipSerializer(serializers.Serializer[Any]):
    match = serializers.UUIDField(source="match.id")
    start, end, time = seconds(), seconds(), seconds(required=False)
    label = serializers.CharField(max_length=100, required=False, allow_blank=True)  # type: ignore[assignment]
    caption = serializers.CharField(max_length=200, required=False, allow_blank=True)
    focus = Number(
        min_value=0, max_value=1, required=False, help_text="Where a vertical reel crops, from left to right."
    )


class ReelWithClipsSerializer(ReelSerializer):
    clips = serializers.SerializerMethodField()

    class Meta(ReelSerializer.Meta):
        fields = (*ReelSerializer.Meta.fields, "clips")  # type: ignore[assignment]

    @extend_schema_field(ClipSerializer(many=True))
    def get_clips(self, reel: Reel) -> Any:
        return ClipSerializer(clips_of(reel), many=True).data


class StyleSerializer(serializers.Serializer[Any]):
    title, title_card = (serializers.CharField(max_length=200, required=False, allow_blank=True) for _ in range(2))
    fades, even_loudness, vertical = (serializers.BooleanField(required=False) for _ in range(3))


class ReelChangeSerializer(StyleSerializer):
    clips = serializers.ListField(
        child=ClipSerializer(), max_length=editing.MOST_CLIPS, help_text="All of them, in order."
    )
    version = serializers.IntegerField(
        min_value=0, max_value=2**53, help_text="Refuse the change if it is no longer this."
    )


@extend_schema_serializer(
    examples=[
        OpenApiExample("One match", {"match": "8d9b6c1e-52f4-4f0b-a3a7-6e1d2c9f7b40", "length_seconds": 120}),
        OpenApiExample("One player's season", {"season": "2026/27", "source": "events", "player": "9", "fades": True}),
    ]
)
class NewReelSerializer(StyleSerializer):
    match = match_reference(required=False, help_text="Without it, every match of the team or season.")
    team = serializers.SlugField(required=False, help_text="Needed with no match, if you are in several teams.")
    season, side, player, tag, words = (serializers.CharField(max_length=200, required=False) for _ in range(5))
    source = serializers.ChoiceField([BOTH, EVENTS, MOMENTS], default=BOTH)  # type: ignore[assignment]
    types = serializers.ListField(child=Reference(EventType.objects.for_user), max_length=100, default=list)
    length_seconds = serializers.IntegerField(
        min_value=SHORTEST_REEL_SECONDS, max_value=LONGEST_REEL_SECONDS, default=180
    )
    min_score = Number(min_value=0, max_value=1, default=DEFAULT_MIN_SCORE)
    detector = serializers.CharField(
        required=False, help_text="For one match. By default, the one that its page shows."
    )
    render = serializers.BooleanField(default=True, help_text="False leaves it as a draft.")


class RenderChoiceSerializer(serializers.Serializer[Any]):
    clip = serializers.IntegerField(
        min_value=0, max_value=editing.MOST_CLIPS, required=False, help_text="Only this one, counted from 0."
    )


class TimelineSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(TIMELINE_FORMATS))


class Reels(Resource):
    model, orderings = Reel, ("created_at", "title")
    filterset_class = filter_set(
        "Reel",
        match=filters.UUIDFilter(
            method=lambda rows, _, match_id: rows.showing(match_id), label="A match that it shows"
        ),
    )

    def get_serializer_class(self) -> Any:
        return ReelSerializer if self.action == "list" else ReelWithClipsSerializer

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team").prefetch_related("clips", "renders__job__team")

    @extend_schema(request=NewReelSerializer, responses=dict.fromkeys((201, 202), ReelWithClipsSerializer))
    def create(self, request: Request) -> Response:
        """Choose the best clips that fit a length, and render them."""
        sent = self.sent(NewReelSerializer)
        match = analysed(sent["match"]) if "match" in sent else None
        search = {name: sent.get(name, "") for name in _SEARCH}
        if "detector" in sent and not match:
            raise BadFieldError("detector", "It can be chosen only together with a match.")
        detector = asked_detector(match, sent) if match else ""
        wanted = Wanted(
            sent["source"], match, sent.get("season", ""), sent["types"], search, sent["min_score"], detector=detector
        )
        team = team_in(self.user, sent, Role.ANALYST, settled_by="match")
        style = {name: sent[name] for name in editing.SETTINGS if name in sent}
        reel = editing.begin_reel(team, wanted, length_seconds=sent["length_seconds"], by=self.user, **style)
        return self.shown(reel, 201, job=rendering.request_render(reel).job if sent["render"] else None)

    @extend_schema(request=ReelChangeSerializer)
    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change its settings or replace its clips. Render it again to get them in the file."""
        reel, sent = self.get_object(), self.sent(ReelChangeSerializer)
        clips: Any = ClipSerializer(clips_of(reel), many=True).data
        if "clips" in sent:
            clips = [each | {"match": each["match"]["id"]} for each in sent["clips"]]
            ours = set(reel.team.matches.filter(id__in=[each["match"] for each in clips]).values_list("id", flat=True))
            for at, each in enumerate(clips):
                if each["match"] not in ours:
                    raise BadFieldError(f"clips.{at}.match", "The reel's team has no such match.")
        if sent.get("version", reel.version) != reel.version:
            raise RefusalError(409, "changed", f"The reel has been changed, and its version is now {reel.version}.")
        before = {name: getattr(reel, name) for name in ("version", *editing.SETTINGS)}
        editing.save_reel(reel, before | sent | {"clips": list(clips)})
        return self.shown(reel)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Delete a reel, with its files and links."""
        editing.delete_reel(self.get_object())
        return gone()

    @extend_schema(request=RenderChoiceSerializer, responses={202: RenderSerializer})
    @action(detail=True, methods=["post"])
    def render(self, request: Request, **_: Any) -> Response:
        """Render it as it is now, or one of its clips. Nothing new is started if that has been done."""
        row = rendering.request_render(self.get_object(), only_clip=self.sent(RenderChoiceSerializer).get("clip"))
        return started(RenderSerializer(row).data, row.job)

    @extend_schema(responses={**FILE, 409: None})
    @action(detail=True)
    def file(self, request: Request, **_: Any) -> Any:
        """Download its latest render."""
        if not (finished := self.get_object().finished):
            raise RefusalError(409, "not_ready", "The reel has no file yet. Render it, and wait for the job.")
        return send_render(request._request, finished, as_download=True)

    @extend_schema(parameters=[TimelineSerializer], responses=FILE_OR_JSON)
    @action(detail=True)
    def timeline(self, request: Request, **_: Any) -> Any:
        """Download it as an edit list, subtitles or chapters."""
        return send_timeline(self.get_object(), self.sent(TimelineSerializer, in_query=True)["format"])


class Renders(Resource):
    model, serializer_class = Render, RenderSerializer
    filterset_class = filter_set("Render", "reel__team", reel=by_id("reel", "The reel's id"))

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("job__team")

    @extend_schema(responses=FILE)
    @action(detail=True)
    def file(self, request: Request, **_: Any) -> Any:
        """Download a rendered reel or clip."""
        return send_render(request._request, self.get_object(), as_download=True)


class LinkSerializer(serializers.ModelSerializer[ShareLink]):
    link = serializers.CharField(read_only=True)

    class Meta:
        model = ShareLink
        fields = read_only_fields = ("id", "reel", "link", "expires_at", "created_at")


class NewLinkSerializer(serializers.Serializer[Any]):
    reel = Reference(lambda user: Reel.objects.for_user(user, Role.ANALYST))
    days = serializers.IntegerField(
        min_value=1, max_value=sharing.LONGEST_DAYS, default=7, allow_null=True, help_text="Null for no end."
    )


class Links(Resource):
    model, serializer_class, read_role = ShareLink, LinkSerializer, Role.ANALYST
    holds_secrets = True
    filterset_class = filter_set("Link", "reel__team", reel=by_id("reel", "The reel's id"))

    @extend_schema(request=NewLinkSerializer)
    def create(self, request: Request) -> Response:
        """Make a link that shows one rendered reel to anyone."""
        return self.shown(sharing.share(**self.sent(NewLinkSerializer), by=self.user), 201)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Revoke a link."""
        sharing.revoke(self.get_object())
        return gone()
