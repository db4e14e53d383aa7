from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.api.base import Resource, by_id, filter_set, gone
from apps.api.fields import TeamField, team_slug
from apps.forms import valid
from apps.jobs import webhooks
from apps.jobs.models import Delivery, Webhook, WebhookEvent


class WebhookSerializer(serializers.ModelSerializer[Webhook]):
    team = team_slug()
    events = serializers.ListField(
        child=serializers.ChoiceField(WebhookEvent.choices), min_length=1, max_length=10, required=False
    )

    class Meta:
        model = Webhook
        fields = ("id", "team", "url", "events", "is_active", "secret", "created_at")
        read_only_fields = ("id", "secret")


@extend_schema_serializer(
    examples=[
        OpenApiExample("Reels only", {"url": "https://example.org/sadc", "events": ["reel.ready"]}, request_only=True)
    ]
)
class NewWebhookSerializer(WebhookSerializer):
    team = TeamField(Role.ADMIN)


class AttemptSerializer(serializers.Serializer[Any]):
    at, error = serializers.CharField(), serializers.CharField(allow_blank=True)
    status = serializers.IntegerField(allow_null=True, help_text="The receiver's HTTP status.")


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    status = serializers.ChoiceField(["waiting", "delivered", "failed"], read_only=True)
    attempts = AttemptSerializer(many=True, read_only=True)

    class Meta:
        model = Delivery
        fields = read_only_fields = ("id", "webhook", "event", "body", "status", "attempts", "due_at", "created_at")


class Webhooks(Resource):
    model, serializer_class, filterset_class = Webhook, WebhookSerializer, filter_set("Webhook")
    read_role = write_role = Role.ADMIN
    holds_secrets = True

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team")

    @extend_schema(request=NewWebhookSerializer)
    def create(self, request: Request) -> Response:
        """Have signed messages posted to an address. Without `events`, it gets all of them."""
        sent = self.sent(NewWebhookSerializer)
        return self._save(Webhook(team=sent["team"], events=WebhookEvent.values), sent, 201)

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change a webhook, or switch it off or on."""
        return self._save(self.get_object(), self.sent(WebhookSerializer), 200)

    def _save(self, webhook: Webhook, sent: dict[str, Any], status: int) -> Response:
        valid(webhooks.WebhookForm({"url": webhook.url, "events": webhook.events} | sent, instance=webhook))
        webhook.is_active = sent.get("is_active", webhook.is_active)
        return self.shown(webhooks.save_webhook(webhook), status)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Delete a webhook and its log."""
        self.get_object().delete()
        return gone()

    @extend_schema(request=None, responses={201: DeliverySerializer})
    @action(detail=True, methods=["post"])
    def ping(self, request: Request, **_: Any) -> Response:
        """Send it a test message."""
        return Response(DeliverySerializer(webhooks.ping(self.get_object())).data, 201)


class Deliveries(Resource):
    model, serializer_class, read_role = Delivery, DeliverySerializer, Role.ADMIN
    filterset_class = filter_set("Delivery", "webhook__team", webhook=by_id("webhook", "The webhook's id"))
