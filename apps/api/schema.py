"""What the OpenAPI description needs beyond what is read off the views."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from apps.api.errors import ErrorsSerializer

_REFUSALS = {
    "400": "The request is wrong. Each error names its field and cause.",
    "401": "The token is missing, wrong, expired or revoked.",
    "403": "The token is read-only, or its user lacks the role.",
    "404": "There is no such thing, or it is another team's.",
    "429": "Too many requests. Wait for the seconds in `Retry-After`.",
}
_REFUSALS_OF_CHANGES = {
    "409": "It cannot be done yet.",
    "413": "The file is past the limit.",
    "415": "The body is not of the type that this address takes.",
    "422": "The idempotency key was used for another request.",
    "507": "The server has no room for the file.",
}
_EXAMPLE = {
    "errors": [{"field": "marks.0.time", "code": "invalid", "message": "It must lie between 0:00 and 1:34:10."}]
}


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name = "apps.api.access.BearerAuthentication", "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From the API tokens page, or `sadc token EMAIL`."}


class Schema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        self.resolve_serializer(ErrorsSerializer, "response")
        if self.method != "POST" or not hasattr(self.view, "sent"):
            return []
        about = (
            "Any text of your choice. For a day, the same key gets the first answer again and nothing is done twice."
        )
        return [OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER, description=about)]

    def _get_paginator(self) -> Any:
        """Only lists come in pages. Creating many rows answers with just those."""
        return super()._get_paginator() if self.method == "GET" else None  # type: ignore[no-untyped-call]

    def get_summary(self) -> str | None:
        noun = self.get_tags()[0].replace("-", " ")
        usual = {"list": f"List {noun}", "retrieve": "Read one"}
        return self.get_description().partition("\n")[0].rstrip(".") or usual.get(getattr(self.view, "action", ""))

    def get_description(self) -> str:  # type: ignore[override]
        method = getattr(self.view, getattr(self.view, "action", None) or self.method.lower(), None)
        return (getattr(method, "__doc__", None) or "").strip().replace("\n        ", "\n")


def describe_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Errors"}}}
    result["components"]["schemas"]["Errors"]["example"] = _EXAMPLE
    for operations in result["paths"].values():
        for method, operation in operations.items():
            for status, cause in (_REFUSALS | ({} if method == "get" else _REFUSALS_OF_CHANGES)).items():
                operation["responses"].setdefault(status, {"description": cause})
            for status, response in operation["responses"].items():
                if int(status) >= 400:
                    response |= {
                        "content": content,
                        "description": _REFUSALS_OF_CHANGES.get(status, response["description"]),
                    }
    return result


_RESOURCES = {
    "matches": "Upload a recording, and read its moments",
    "uploads": "Uploads that can resume, by tus 1.0",
    "parts": "The files of a match",
    "jobs": "Poll, wait for or cancel slow work",
    "reels": "Highlights, their clips, and edit lists for other tools",
    "renders": "The files made of reels",
    "links": "Share a reel with anyone",
    "event-types": "What a team marks",
    "stretches": "The pieces of a match that fans are given",
    "marks": "What each person saw",
    "events": "What the marks agree on, and analysts' decisions",
    "imports": "Label files",
    "datasets": "Frozen labels to train on",
    "runs": "Training",
    "models": "Trained models",
    "predictions": "Run a model over matches",
    "reports": "Confusion matrices and baselines",
    "teams": "Teams and their settings",
    "members": "Who is in a team, in which role",
    "invitations": "Links that let people join",
    "me": "Who the token belongs to",
    "tokens": "Your tokens",
    "webhooks": "Be told when something is ready",
    "deliveries": "What webhooks were sent",
}


def describe_resources(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """List them in the order in which a newcomer needs them."""
    return result | {"tags": [{"name": name, "description": text} for name, text in _RESOURCES.items()]}
