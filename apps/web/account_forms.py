from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password

from apps.accounts.models import User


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


class ProfileForm(CredentialsForm):
    """For an account that has only a name. It may stay that way."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["email"].required = self.fields["password"].required = any(
            map(self.data.get, ("email", "password"))
        )


class NewPasswordForm(forms.Form):
    new_password = _password_field(required=False, help_text="Leave it empty to keep the one you have.")
