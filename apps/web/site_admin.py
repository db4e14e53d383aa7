"""The Django admin, cut down to what only site admins do. It adds and deletes nothing, and links to pages that do."""

import logging
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html, format_html_join

from apps.accounts.models import Team, User
from apps.accounts.standing import check_standing, set_standing
from apps.matches.room import quota_bytes, with_used_bytes
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.sizes import format_size

logger = logging.getLogger(__name__)


class Site(admin.AdminSite):
    site_header = site_title = "SADC"
    index_title = "Users and teams"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Django's own form would take any number of guesses."""
        if not request.user.is_authenticated:
            return redirect_to_login(request.GET.get("next", reverse("admin:index")), settings.LOGIN_URL)
        if not self.has_permission(request):
            raise Http404
        return redirect("admin:index")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")


site = Site()


class _ChangeOnly(admin.ModelAdmin[Any]):
    actions = None
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": str(self.opts.verbose_name_plural).capitalize()})

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        """To the server's log and by id, since Django's table would keep the name of a deleted account."""
        logger.warning("Site admin %s changed %s %s: %s", request.user.pk, self.opts.model_name, obj.pk, message)


class _UserForm(forms.ModelForm[User]):
    class Meta:
        labels = {"is_active": "Switched on", "is_superuser": "Site admin", "is_email_in_doubt": "Address unconfirmed"}
        help_texts = {
            "is_active": "While this is off, they cannot sign in and their tokens do not work. Nothing is deleted.",
            "is_superuser": "Runs this site, and is an admin of every team.",
            "is_email_in_doubt": "They typed it while sign-up was open. Clear this once you know that it is theirs.",
        }

    def clean(self) -> None:
        sent = self.cleaned_data
        try:
            check_standing(self.instance, is_active=sent["is_active"], is_superuser=sent["is_superuser"])
        except BadInputError as error:
            raise forms.ValidationError(str(error)) from error
        if sent["is_superuser"] and sent["is_email_in_doubt"]:
            raise forms.ValidationError("Make sure that the address is theirs before you make them a site admin.")


@admin.register(User, site=site)
class Users(_ChangeOnly):
    form = _UserForm
    list_display = ("person", "email", "switched_on", "site_admin", "date_joined")
    search_fields, ordering = ("name", "email"), ("-date_joined",)
    fields = ("email", "teams", "last_login", "is_active", "is_superuser", "is_email_in_doubt", "deletion")
    readonly_fields = ("email", "teams", "last_login", "deletion")

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).filter(is_deleted=False)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        set_standing(obj, **form.cleaned_data)

    @admin.display(ordering="name")
    def person(self, user: User) -> str:
        return str(user)

    @admin.display(boolean=True, ordering="is_active")
    def switched_on(self, user: User) -> bool:
        return user.is_active

    @admin.display(ordering="-is_superuser")
    def site_admin(self, user: User) -> str:
        return "Yes" if user.is_superuser else ""

    def teams(self, user: User) -> str:
        memberships = user.memberships.select_related("team")
        rows = [(reverse("members", args=[each.team.slug]), each.team.name, each.role) for each in memberships]
        return format_html_join(", ", '<a href="{}">{}</a> ({})', rows) or "None"

    def deletion(self, user: User) -> str:
        return format_html('<a href="{}">Delete this account…</a>', reverse("delete_user", args=[user.id]))


@admin.register(Team, site=site)
class Teams(_ChangeOnly):
    list_display = ("name", "slug", "used", "quota", "created_at")
    search_fields = ("name", "slug")
    fields = ("name", "slug", "used", "quota_gb", "deletion")
    readonly_fields = ("slug", "used", "deletion")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        return with_used_bytes(super().get_queryset(request))

    def view_on_site(self, team: Team) -> str:
        return team.get_absolute_url()

    def save_model(self, request: HttpRequest, obj: Team, form: Any, change: bool) -> None:
        # A plain save would bring back a team that has just been deleted.
        Team.objects.filter(id=obj.id).update(**form.cleaned_data)

    @admin.display(ordering="used_bytes")
    def used(self, team: Any) -> str:
        return format_size(team.used_bytes)

    def quota(self, team: Team) -> str:
        return "None" if (quota := quota_bytes(team)) is None else format_size(quota)

    def deletion(self, team: Team) -> str:
        return format_html('<a href="{}">Delete this team…</a>', reverse("delete_team", args=[team.slug]))
