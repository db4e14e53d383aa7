"""API tokens and webhooks."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from apps.accounts import tokens
from apps.accounts.models import Role
from apps.jobs import webhooks
from apps.jobs.models import Delivery, Webhook
from apps.web.access import Request, team_for
from apps.web.replies import showing_errors

DELIVERIES_SHOWN = 30


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def token_list(request: Request) -> HttpResponse:
    form, secret = tokens.TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        form, secret = tokens.TokenForm(), tokens.issue_token(request.user, **form.cleaned_data)
    return render(
        request, "developers/tokens.html", {"form": form, "secret": secret, "tokens": request.user.tokens.all()}
    )


@require_POST
def revoke_token(request: Request, token_id: UUID) -> HttpResponse:
    tokens.revoke_token(get_object_or_404(request.user.tokens, id=token_id))
    messages.success(request, "That token no longer works.")
    return redirect("tokens")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def webhook_list(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    form = webhooks.WebhookForm(request.POST if request.method == "POST" else None, instance=Webhook(team=team))
    with showing_errors(request):
        if form.is_valid():
            webhooks.save_webhook(form.instance)
            return redirect("webhooks", slug)
    deliveries = Delivery.objects.filter(webhook__team=team).select_related("webhook")[:DELIVERIES_SHOWN]
    context = {"team": team, "form": form, "webhooks": team.webhooks.all(), "deliveries": deliveries}
    return render(request, "developers/_deliveries.html" if request.htmx else "developers/webhooks.html", context)


@require_POST
def change_webhook(request: Request, webhook_id: UUID) -> HttpResponse:
    webhook = get_object_or_404(Webhook.objects.for_user(request.user, Role.ADMIN), id=webhook_id)
    if "delete" in request.POST:
        webhook.delete()
    elif "switch" in request.POST:
        webhook.is_active = not webhook.is_active
        webhooks.save_webhook(webhook)
    else:
        webhooks.ping(webhook)
    return redirect("webhooks", webhook.team.slug)
