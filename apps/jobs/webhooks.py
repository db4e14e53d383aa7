"""Tell a team's other systems what has happened. As with jobs, the row is the truth: it is written with the result."""

import json
import uuid
from datetime import timedelta
from typing import Any

from django import forms
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from apps.accounts.models import Team
from apps.jobs.models import Delivery, Webhook, WebhookEvent
from apps.jobs.posting import NotSentError, check_url, post
from sadc_platform.engine.errors import BadInputError
from sadc_platform.locks import take_turn

MOST_WEBHOOKS = 20
WAITS = tuple(timedelta(seconds=each) for each in (5, 60, 300, 1800, 7200, 18_000, 36_000, 36_000))
KEEP_DELIVERIES = timedelta(days=30)
PING = "webhook.ping"

# A sender that dies leaves its delivery to be claimed again after this.
_LEASE = timedelta(minutes=2)
_GONE = 410


class WebhookForm(forms.ModelForm[Webhook]):
    url = forms.CharField(label="Address", max_length=2000)
    events = forms.MultipleChoiceField(choices=WebhookEvent, initial=WebhookEvent.values)

    class Meta:
        model = Webhook
        fields = ("url", "events")

    def clean_url(self) -> str:
        try:
            check_url(url := str(self.cleaned_data["url"]))
        except NotSentError as error:
            raise forms.ValidationError(str(error)) from error
        return url


@transaction.atomic
def save_webhook(webhook: Webhook) -> Webhook:
    take_turn(webhook.team_id)
    if Webhook.objects.filter(team=webhook.team).exclude(id=webhook.id).count() >= MOST_WEBHOOKS:
        raise BadInputError(f"A team can have {MOST_WEBHOOKS} webhooks.")
    webhook.save()
    return webhook


def announce(team: Team, event: WebhookEvent, **data: Any) -> None:
    """Call this in the transaction that stores what it announces."""
    for webhook in Webhook.objects.filter(team=team, is_active=True):
        if event in webhook.events:
            _add_delivery(webhook, event, data)


def ping(webhook: Webhook) -> Delivery:
    return _add_delivery(webhook, PING, {})


def _add_delivery(webhook: Webhook, event: str, data: dict[str, Any]) -> Delivery:
    message = {"type": event, "timestamp": timezone.now(), "data": {"team": webhook.team.slug, **data}}
    return Delivery.objects.create(webhook=webhook, event=event, body=json.dumps(message, cls=DjangoJSONEncoder))


def claim_due(most: int) -> list[uuid.UUID]:
    now, claimed = timezone.now(), []
    for delivery_id, due_at in (
        Delivery.objects.filter(due_at__lte=now).order_by("due_at").values_list("id", "due_at")[:most]
    ):
        if Delivery.objects.filter(id=delivery_id, due_at=due_at).update(due_at=now + _LEASE):
            claimed.append(delivery_id)
    return claimed


def deliver(delivery_id: uuid.UUID) -> None:
    """Make one attempt, log it, and set the next if it failed."""
    if not (delivery := Delivery.objects.select_related("webhook").filter(id=delivery_id).first()):
        return
    webhook, now, status, error = delivery.webhook, timezone.now(), None, ""
    headers = {
        "Content-Type": "application/json",
        "webhook-id": str(delivery.id),
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(str(delivery.id), now, delivery.body),
    }
    try:
        if not webhook.is_active and delivery.event != PING:
            raise NotSentError("The webhook is switched off.")
        status = post(webhook.url, delivery.body.encode(), headers)
    except NotSentError as cause:
        error = str(cause)
    attempts = [*delivery.attempts, {"at": now.isoformat(), "status": status, "error": error}]
    is_delivered = status is not None and 200 <= status < 300
    is_over = (
        is_delivered or status == _GONE or len(attempts) > len(WAITS) or delivery.event == PING or not webhook.is_active
    )
    due_at = None if is_over else timezone.now() + WAITS[len(attempts) - 1]
    Delivery.objects.filter(id=delivery.id).update(attempts=attempts, is_delivered=is_delivered, due_at=due_at)
    if status == _GONE:
        Webhook.objects.filter(id=webhook.id).update(is_active=False)


def forget_old_deliveries() -> None:
    if (old := Delivery.objects.filter(created_at__lt=timezone.now() - KEEP_DELIVERIES)).exists():
        old.delete()
