from typing import Any

from allauth.account.forms import ResetPasswordKeyForm
from django import forms
from django.contrib.auth.password_validation import validate_password

from apps.accounts.models import User
from apps.accounts.standing import close_ways_in


def _password_field(*, required: bool = True, help_text: str = "At least 8 characters.") -> forms.CharField:
    return forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        required=required,
        help_text=help_text,
    )


class NameForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=100, widget=forms.TextInput({"autocomplete": "name"}))


class CredentialsForm(NameForm):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "username"}))
    password = _password_field()

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        if User.objects.filter(email=email).exists():
            raise forms.ValidationError("This address already has an account. Sign in first.")
        return email


class SignUpForm(CredentialsForm):
    team_name = forms.CharField(label="Team or club", max_length=100)


class ProfileForm(CredentialsForm):
    """For an account that has only a name. It may stay that way."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["email"].required = self.fields["password"].required = any(
            map(self.data.get, ("email", "password"))
        )


class NewPasswordForm(forms.Form):
    new_password = _password_field(required=False, help_text="Leave it empty to keep the one you have.")


class OwnPasswordForm(forms.Form):
    """It asks for nothing unless it is given a user who has a password."""

    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, sent: Any, *, user: User | None) -> None:
        super().__init__(sent)
        self._user = user
        if not (user and user.has_usable_password()):
            del self.fields["password"]

    def clean_password(self) -> None:
        if not (self._user and self._user.check_password(self.cleaned_data["password"])):
            raise forms.ValidationError("This is not your password.")


class ResetForm(ResetPasswordKeyForm):  # type: ignore[misc]
    def save(self) -> None:
        super().save()
        # The address's owner may be taking the account from a stranger who signed up with it.
        if self.user.is_email_in_doubt:
            close_ways_in(self.user)
