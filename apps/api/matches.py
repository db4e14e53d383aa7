"""Matches, their parts, and what was heard in them."""

from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http import Http404
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.annotations import exporting, labelling
from apps.api import match_shapes as shapes
from apps.api.base import FILE, FILE_OR_JSON, Resource, by_id, filter_set, gone, one_of, started
from apps.api.errors import RefusalError
from apps.api.jobs import JobSerializer
from apps.detection.services import detectors_of, load_detection, moments_in_play, suggested_periods, usual_detector
from apps.jobs.models import Job, Status
from apps.matches import periods, services, uploads
from apps.matches.files import tracks_of
from apps.matches.models import DETAILS, Match, Part
from apps.matches.room import NoRoomError, check_room_for_form
from apps.matches.streaming import stream_file
from apps.operations import arranging
from apps.operations.deletion import delete_match
from sadc_platform.connections import release_while_waiting
from sadc_platform.engine.errors import BadFieldError, BadInputError
from sadc_platform.engine.formats.times import parse_kick_offs


def analysed(match: Match) -> Match:
    if not match.job.is_done:
        raise RefusalError(409, "not_ready", "The match has not been analysed yet. Wait for its job.")
    return match


def declared_bytes(request: Request) -> int:
    length = request.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() and len(length) < 19 else 0


class Matches(Resource):
    model, serializer_class, read_role = Match, shapes.MatchSerializer, Role.FAN
    roles = {"destroy": Role.ADMIN, "moments": Role.VIEWER, "labels": Role.ANALYST, "suggested_clock": Role.ANALYST}
    orderings = ("created_at", "title", "duration")
    creates_from_file = True
    filterset_class = filter_set(
        "Match",
        search=filters.CharFilter(
            method=lambda rows, _, text: rows.search(text), label="Words in its details or file name"
        ),
        season=filters.CharFilter(label="Season"),
        status=one_of("job__status", Status.choices),
        played_from=filters.DateFilter("date", "gte", label="Its date, at the earliest"),
        played_until=filters.DateFilter("date", "lte", label="Its date, at the latest"),
    )

    def rows(self, role: Role) -> Any:
        return labelling.matches_to_annotate(self.user, or_role=Role.VIEWER) if role == Role.FAN else super().rows(role)

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team", "job__team", "labelling").prefetch_related("parts", "periods")

    @extend_schema(request=shapes.NewMatchSerializer, responses=dict.fromkeys((200, 202), shapes.MatchSerializer))
    def create(self, request: Request) -> Response:
        """Upload a recording in one request.

        A file that the team already has under that name is not added again, and gets 200. Use `uploads` to resume.
        """
        check_room_for_form(self.user, declared_bytes(request))
        release_while_waiting()
        request._request.upload_handlers = [TemporaryFileUploadHandler(request._request)]
        sent = self.sent(shapes.NewMatchSerializer)
        details, file = {name: str(sent[name] or "") for name in DETAILS if name in sent}, sent["file"]
        try:
            match, is_new = uploads.add_file(
                sent["team"], Path(file.temporary_file_path()), name=file.name, details=details, by=self.user
            )
        except NoRoomError:
            raise
        except BadInputError as error:
            raise BadFieldError("file", error) from error
        finally:
            file.close()
        return self.shown(match, job=match.job if is_new else None)

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change a match's details."""
        match = self.get_object()
        services.update_details(
            match, {name: getattr(match, name) for name in DETAILS} | self.sent(shapes.MatchSerializer)
        )
        return self.shown(match)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Delete a match with its files, marks and clips."""
        delete_match(self.get_object())
        return gone()

    @extend_schema(parameters=[shapes.MomentsQuerySerializer], responses={200: shapes.MomentsSerializer, 409: None})
    @action(detail=True)
    def moments(self, request: Request, **_: Any) -> Response:
        """Read a detector's moments and scores, as `sadc detect` prints them."""
        match, asked = analysed(self.get_object()), self.sent(shapes.MomentsQuerySerializer, in_query=True)
        detection = moments_in_play(match, load_detection(match, asked_detector(match, asked) or usual_detector(match)))
        clock = periods.clock_of(match)
        events = [asdict(each) | {"clock": clock.text(each.time)} for each in detection.listed(asked["min_score"])]
        heard = {
            "scores": detection.scores.astype(float).round(6).tolist(),
            "whistles": detection.whistles,
            "events": events,
        }
        return Response({"duration": match.duration, "model": detection.model, **heard})

    @extend_schema(parameters=[shapes.ExportSerializer], responses={**FILE_OR_JSON, 409: None})
    @action(detail=True)
    def labels(self, request: Request, **_: Any) -> Any:
        """Export its agreed events, or a detector's moments."""
        match, asked = analysed(self.get_object()), self.sent(shapes.ExportSerializer, in_query=True)
        kick_offs = parse_kick_offs(asked["kick_offs"]) if "kick_offs" in asked else periods.kick_offs(match)
        return exporting.send_match_labels(match, asked["format"], asked_detector(match, asked), kick_offs)

    @extend_schema(responses=FILE)
    @action(detail=True)
    def thumbnail(self, request: Request, **_: Any) -> Any:
        """Download a picture of it."""
        if not (match := self.get_object()).thumbnail:
            raise Http404
        return stream_file(request._request, match.thumbnail.name, "image/jpeg")

    @extend_schema(request=shapes.ClockSerializer)
    @action(detail=True, methods=["put"])
    def clock(self, request: Request, **_: Any) -> Response:
        """Set its periods. With none, the clock is cleared."""
        match, sent = analysed(self.get_object()), self.sent(shapes.ClockSerializer)
        if sent["periods"]:
            periods.set_periods(
                match, [(start, end) for start, end in sent["periods"]], half_minutes=sent["half_minutes"]
            )
        else:
            periods.clear_periods(match)
        return self.shown(match)

    @extend_schema(parameters=[shapes.HalfSerializer], responses={200: shapes.ClockSerializer, 409: None})
    @action(detail=True, url_path="suggested-clock")
    def suggested_clock(self, request: Request, **_: Any) -> Response:
        """Suggest two halves from the whistles. There are no periods if the sound shows none."""
        match, asked = analysed(self.get_object()), self.sent(shapes.HalfSerializer, in_query=True)
        return Response(asked | {"periods": suggested_periods(match, **asked)})

    @extend_schema(request=shapes.JoinSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def join(self, request: Request, **_: Any) -> Response:
        """Make other matches' files parts of this one, in a guessed order."""
        arranging.join_matches(match := self.get_object(), self.sent(shapes.JoinSerializer)["matches"])
        return _refreshing(match.id)

    @extend_schema(request=shapes.OrderSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["put"])
    def order(self, request: Request, **_: Any) -> Response:
        """Put its parts in another order."""
        arranging.reorder_parts(match := self.get_object(), self.sent(shapes.OrderSerializer)["parts"])
        return _refreshing(match.id)

    @extend_schema(request=shapes.FansSerializer)
    @action(detail=True, methods=["put"])
    def fans(self, request: Request, **_: Any) -> Response:
        """Open it to fans, or close it."""
        match, sent = analysed(self.get_object()), self.sent(shapes.FansSerializer)
        if sent["is_open"]:
            wanted = sent.get("viewers_wanted", labelling.labelling_of(match).viewers_wanted)
            labelling.open_to_fans(match, viewers_wanted=wanted)
        else:
            labelling.close_to_fans(match)
        return self.shown(match)


def _refreshing(match_id: UUID) -> Response:
    job = Job.objects.get(refreshed_match=match_id)
    return started(JobSerializer(job).data, job)


def asked_detector(match: Match, asked: dict[str, Any]) -> str:
    if (detector := str(asked.get("detector", ""))) and detector not in detectors_of(match):
        raise BadFieldError("detector", "It has no predictions for this match.")
    return detector


class Parts(Resource):
    model, serializer_class, read_role = Part, shapes.PartSerializer, Role.FAN
    roles = {"tracks": Role.ANALYST}
    orderings, ordering = ("position",), "position"
    filterset_class = filter_set("Part", "match__team", match=by_id("match", "The match's id"))

    def rows(self, role: Role) -> Any:
        playable = labelling.matches_to_annotate(self.user, or_role=Role.VIEWER)
        return Part.objects.filter(match__in=playable) if role == Role.FAN else super().rows(role)

    @extend_schema(responses=FILE)
    @action(detail=True)
    def playback(self, request: Request, **_: Any) -> Any:
        """Download it in a form that browsers play. Range requests work."""
        if not (part := self.get_object()).playback:
            raise Http404
        return stream_file(request._request, part.playback.name, part.playback_type)

    @extend_schema(responses=shapes.TrackSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def tracks(self, request: Request, **_: Any) -> Response:
        """List its audio tracks."""
        return Response(list(map(asdict, tracks_of(self.get_object()))))

    @extend_schema(request=shapes.TrackChoiceSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["put"])
    def track(self, request: Request, **_: Any) -> Response:
        """Switch to another audio track, once it has been analysed."""
        services.choose_track(part := self.get_object(), self.sent(shapes.TrackChoiceSerializer)["track"])
        return _refreshing(part.match_id)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def separate(self, request: Request, **_: Any) -> Response:
        """Make it a match of its own, with its marks and events."""
        match, _has_kept_clock = arranging.separate_part(self.get_object())
        return _refreshing(match.id)
