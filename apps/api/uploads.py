"""Resumable uploads by tus 1.0."""

from typing import Any, cast
from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers, views
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role, User
from apps.api.errors import error_reply
from apps.api.fields import team_in, team_slug
from apps.matches import tus
from apps.matches.models import Upload
from apps.matches.uploads import uploads_of


def _header(name: str, about: str, *, required: bool = True, **options: Any) -> OpenApiParameter:
    return OpenApiParameter(name, str, OpenApiParameter.HEADER, description=about, required=required, **options)


_VERSION = _header("Tus-Resumable", "The protocol's version.", enum=[tus.VERSION])
_WRONG_VERSION = {412: OpenApiResponse(description="`Tus-Resumable` is missing or is not 1.0.0.")}


class UploadSerializer(serializers.ModelSerializer[Upload]):
    team = team_slug()

    class Meta:
        model = Upload
        fields = read_only_fields = ("id", "team", "file_name", "size", "received", "match")


class _TusView(views.APIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Response:
        if response.status_code >= 400 and not isinstance(response, Response):
            response = error_reply(response.status_code, "upload_refused", response.content.decode())
        response["Tus-Resumable"], response["Tus-Version"] = tus.VERSION, tus.VERSION
        return super().finalize_response(request, response, *args, **kwargs)


class Uploads(_TusView):
    @extend_schema(
        request=None,
        parameters=[
            _VERSION,
            _header("Upload-Length", "The file's size in bytes."),
            _header(
                "Upload-Metadata", "`filename`, and optionally `team` and a match's details, in Base64.", required=False
            ),
        ],
        responses={201: OpenApiResponse(description="`Location` is where to send the file."), **_WRONG_VERSION},
    )
    def post(self, request: Request) -> HttpResponse:
        """Begin a resumable upload.

        Any tus 1.0 client can do this and the rest. The finished file becomes a match.
        """
        return tus.create(
            request._request,
            self.user,
            lambda metadata: team_in(self.user, metadata, Role.ANALYST),
            upload_route="api:upload-detail",
        )

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        return self.post(request)


class OneUpload(_TusView):
    @extend_schema(responses=UploadSerializer)
    def get(self, request: Request, id: UUID) -> Response:  # noqa: A002
        """See how far an upload has got, and which match it has become."""
        return Response(UploadSerializer(get_object_or_404(uploads_of(self.user), id=id)).data)

    @extend_schema(
        request={"application/offset+octet-stream": {"type": "string", "format": "binary"}},
        parameters=[_VERSION, _header("Upload-Offset", "Where these bytes go. HEAD tells it.")],
        responses={
            204: OpenApiResponse(description="After the last byte, `SADC-Match` is the match."),
            **_WRONG_VERSION,
        },
    )
    def patch(self, request: Request, id: UUID) -> HttpResponse:  # noqa: A002
        """Send the next piece of an upload."""
        return tus.transfer(request._request, uploads_of(self.user), id, match_route="api:match-detail")

    @extend_schema(parameters=[_VERSION], responses={204: None, **_WRONG_VERSION})
    def delete(self, request: Request, id: UUID) -> HttpResponse:  # noqa: A002
        """Give up an unfinished upload."""
        return self.patch(request, id)

    @extend_schema(exclude=True)
    def head(self, request: Request, id: UUID) -> HttpResponse:  # noqa: A002
        return self.patch(request, id)
