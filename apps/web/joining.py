"""Ways in that need no mail server: invitations, sign-in links and, where it is open, signing up."""

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps.accounts import members, services
from apps.accounts.models import Invitation, Role, User
from apps.annotations.labelling import matches_to_annotate
from apps.matches.models import Match
from apps.web.access import Request
from apps.web.account_forms import CredentialsForm, NameForm, NewPasswordForm, ProfileForm, SignUpForm
from apps.web.annotating import go_to_next_stretch
from apps.web.replies import showing_errors

# Someone with no password has nothing but their session.
_NAME_ONLY_SESSION_SECONDS = 365 * 24 * 3600


def _sign_in(request: HttpRequest, user: User) -> None:
    login(request, user)
    if not user.email:
        request.session.set_expiry(_NAME_ONLY_SESSION_SECONDS)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = Invitation.objects.usable().filter(token=token).select_related("team").first()
    if invitation is None:
        return render(request, "members/dead_link.html", status=404)
    invited_to = [invitation.match_id] if invitation.match_id else []
    is_for_fans, is_posted = invitation.role == Role.FAN, request.method == "POST"
    form = (NameForm if is_for_fans else CredentialsForm)(request.POST if is_posted else None)
    if is_posted and (isinstance(request.user, User) or form.is_valid()):
        if too_many := ratelimit.consume_or_429(request, action="join"):
            return too_many  # type: ignore[no-any-return]
        with showing_errors(request):
            if isinstance(user := request.user, User):
                members.accept(invitation, user)
            else:
                _sign_in(request, user := members.join_as_newcomer(invitation, **form.cleaned_data))
            match = matches_to_annotate(user).filter(id__in=invited_to).first()
            return go_to_next_stretch(request, match, user) if match else redirect(invitation.team)
    match = Match.objects.filter(id__in=invited_to, labelling__is_open=True).first()
    context = {"invitation": invitation, "is_for_fans": is_for_fans, "match": match, "form": form}
    return render(request, "members/join.html", context)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def sign_up(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("home")
    if not services.may_sign_up():
        return render(request, "account/signup_closed.html")
    form = SignUpForm(request.POST if request.method == "POST" else None)
    # Refused forms count too, since they tell which addresses have an account.
    if too_many := ratelimit.consume_or_429(request, action="signup"):
        return too_many  # type: ignore[no-any-return]
    if form.is_valid():
        if too_many := ratelimit.consume_or_429(request, action="new_team"):
            return too_many  # type: ignore[no-any-return]
        with showing_errors(request):
            _sign_in(request, services.sign_up(**form.cleaned_data))
            return redirect("home")
    return render(request, "account/signup.html", {"form": form})


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST uses the link up, since chat apps open links to preview them."""
    if not (link := members.find_sign_in_link(token)):
        return render(request, "members/dead_link.html", status=404)
    form = NewPasswordForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with showing_errors(request):
            _sign_in(request, members.use_sign_in_link(link, **form.cleaned_data))
            return redirect("home")
    return render(request, "members/sign_in_link.html", {"person": link.user, "form": form})


@require_http_methods(["GET", "HEAD", "POST"])
def profile(request: Request) -> HttpResponse:
    user = request.user
    form = (NameForm if user.email else ProfileForm)(request.POST or None, initial={"name": user.name})
    if form.is_valid():
        members.update_profile(user, **form.cleaned_data)
        update_session_auth_hash(request, user)
        messages.success(request, "Saved.")
        return redirect("home")
    return render(request, "members/profile.html", {"form": form})
